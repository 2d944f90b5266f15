// The copies that tensor maps describe.
#include "harness/model/tensor_map.h"

#include <string.h>

typedef struct box_copy {
    tensor map;
    model_box box;
    uint8_t *shared;
    void *barrier; // null in a store
    bool adds;     // a store of fp32 values, to those that are there
} box_copy;

// The coordinates of a row of the box.
static void locate(const box_copy *copy, int row, int64_t at[MOST_AXES]) {
    const tensor *map = &copy->map;
    for (int axis = 0; axis < map->axes; axis++)
        at[axis] = copy->box.start[axis];
    int64_t carry = row;
    for (int i = 0; map->is_im2col && i < 2; i++) {
        const int64_t windows = (map->last_corner[i] - map->first_corner[i]) / map->steps[i] + 1;
        const int64_t window = (at[i + 1] - map->first_corner[i]) / map->steps[i] + carry;
        at[i + 1] = map->first_corner[i] + window % windows * map->steps[i] + copy->box.offsets[i];
        carry = window / windows;
    }
    for (int axis = 1; !map->is_im2col && axis < map->axes - 1; carry /= map->box[axis++])
        at[axis] += carry % map->box[axis] * map->steps[axis - 1];
    at[map->axes - 1] += carry;
}

// How many bytes of a box row lie inside the tensor.
static int64_t bytes_inside(const box_copy *copy, int row, uint8_t **global) {
    int64_t at[MOST_AXES] = {0};
    locate(copy, row, at);
    int64_t offset = at[0] * copy->map.element_bytes;
    *global = copy->map.base;
    for (int axis = 0; axis < copy->map.axes; axis++) {
        if (at[axis] < 0 || at[axis] >= copy->map.extents[axis])
            return 0;
        offset += at[axis] * copy->map.pitch_bytes[axis];
    }
    *global += offset;
    return lesser(copy->map.box_row_bytes,
                  (copy->map.extents[0] - at[0]) * copy->map.element_bytes);
}

static uint8_t *chunk_of(const box_copy *copy, int row, int byte) {
    return copy->shared + row * BOX_ROW_BYTES + (byte ^ row % 8 * CHUNK);
}

static void move_box(const void *closure) {
    const box_copy *copy = closure;
    for (int row = 0; row < copy->map.box_rows; row++) {
        uint8_t *global = NULL;
        const int64_t row_bytes = bytes_inside(copy, row, &global);
        for (int byte = 0; byte < copy->map.box_row_bytes; byte += CHUNK) {
            uint8_t *shared = chunk_of(copy, row, byte);
            const int64_t inside = greater(0, lesser(CHUNK, row_bytes - byte));
            if (copy->barrier)
                memcpy(memset(shared, 0, CHUNK), global + byte, inside);
            else if (copy->adds)
                for (int i = 0; i < inside; i += sizeof(float))
                    *(float *)(global + byte + i) += *(const float *)(shared + i);
            else
                memcpy(global + byte, shared, inside);
        }
    }
    if (copy->barrier)
        deliver_bytes(copy->barrier, copy->map.box_rows * copy->map.box_row_bytes);
}

static bool starts_at_a_window(const box_copy *copy) {
    const tensor *map = &copy->map;
    bool does = true;
    for (int i = 0; i < 2; i++) {
        const int corner = copy->box.start[i + 1];
        does &= corner >= map->first_corner[i] && corner <= map->last_corner[i] &&
                (corner - map->first_corner[i]) % map->steps[i] == 0 &&
                copy->box.offsets[i] <= UINT8_MAX;
    }
    return does;
}

static box_copy checked_copy(const CUtensorMap *map, model_box box, const void *shared,
                             bool is_store) {
    box_copy copy = {.box = box, .shared = (uint8_t *)shared};
    memcpy(&copy.map, map, sizeof copy.map);
    if (box.axes != copy.map.axes || (copy.map.is_im2col && !starts_at_a_window(&copy)))
        model_fault(cudaErrorIllegalInstruction, "a TMA box does not suit its tensor map");
    if (box.start[0] < 0 || (int64_t)box.start[0] * copy.map.element_bytes % CHUNK)
        model_fault(cudaErrorIllegalInstruction,
                    "a TMA box starts off a 16-byte boundary of its row");
    check_shared(shared, (size_t)copy.map.box_rows * BOX_ROW_BYTES, 8 * BOX_ROW_BYTES);
    for (int row = 0; row < copy.map.box_rows; row++) {
        uint8_t *global = NULL;
        const int64_t inside = bytes_inside(&copy, row, &global);
        if (inside > 0)
            check_global(global, inside, CHUNK, is_store);
    }
    return copy;
}

void model_tma_load(void *shared, const CUtensorMap *map, model_box box, void *barrier,
                    unsigned ranks) {
    box_copy copy = checked_copy(map, box, shared, false);
    ranks = ranks ? ranks : 1U << model_cluster_rank();
    for (int rank = 0; ranks >> rank; rank++) {
        if (!(ranks >> rank & 1))
            continue;
        block *receiver = cluster_peer(rank);
        copy.shared = peer_address(receiver, shared);
        copy.barrier = peer_address(receiver, barrier);
        for (int row = 0; row < copy.map.box_rows; row++)
            for (int byte = 0; byte < copy.map.box_row_bytes; byte += CHUNK)
                memset(chunk_of(&copy, row, byte), POISON, CHUNK);
        defer(&receiver->incoming, copy.barrier, move_box, &copy, sizeof copy);
    }
}

void model_tma_store(const CUtensorMap *map, model_box box, const void *shared, bool adds) {
    box_copy copy = checked_copy(map, box, shared, true);
    copy.adds = adds;
    defer(&model.thread->queues[STORE_QUEUE], NULL, move_box, &copy, sizeof copy);
}
