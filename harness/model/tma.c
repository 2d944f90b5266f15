// Tensor maps and the copies they describe: two dimensions, with the 128-byte swizzle.
#include "harness/model/machine.h"

#include <string.h>

enum { BOX_ROW_BYTES = 128, CHUNK = 16, MAX_BOX_ROWS = 256 };

// What the model keeps in a CUtensorMap's 128 opaque bytes.
typedef struct matrix_map {
    uint8_t *base;
    int64_t rows, row_bytes, pitch_bytes;
    int element_bytes, box_rows;
} matrix_map;

static CUresult encode(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *base,
                       const cuuint64_t *extents, const cuuint64_t *pitches, const cuuint32_t *box,
                       const cuuint32_t *steps, CUtensorMapInterleave interleave,
                       CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                       CUtensorMapFloatOOBfill fill) {
    (void)promotion;
    const int element_bytes = type == CU_TENSOR_MAP_DATA_TYPE_UINT64 ? 8 : 1 << type;
    const bool modelled = rank == 2 && steps[0] == 1 && steps[1] == 1 && !interleave && !fill &&
                          swizzle == CU_TENSOR_MAP_SWIZZLE_128B &&
                          box[0] * element_bytes == BOX_ROW_BYTES;
    if (!modelled)
        return CUDA_ERROR_NOT_SUPPORTED;
    if ((uintptr_t)base % CHUNK || pitches[0] % CHUNK || pitches[0] >> 40 ||
        box[1] - 1 >= MAX_BOX_ROWS || (extents[0] - 1) >> 32 || (extents[1] - 1) >> 32)
        return CUDA_ERROR_INVALID_VALUE;
    const matrix_map encoded = {base,       extents[1],    extents[0] * element_bytes,
                                pitches[0], element_bytes, box[1]};
    memcpy(map, &encoded, sizeof encoded);
    return CUDA_SUCCESS;
}

void *tensor_map_encoder(void) {
    return (void *)encode;
}

typedef struct box_copy {
    matrix_map map;
    int64_t first_row, first_byte;
    uint8_t *shared;
    void *barrier; // null in a store
} box_copy;

// How many bytes of a box row, from `byte` on and at most `most`, lie inside the matrix.
static int64_t bytes_inside(const box_copy *copy, int row, int byte, int most, uint8_t **global) {
    const int64_t matrix_row = copy->first_row + row;
    const int64_t matrix_byte = copy->first_byte + byte;
    if (matrix_row < 0 || matrix_row >= copy->map.rows || matrix_byte < 0)
        return 0;
    *global = copy->map.base + matrix_row * copy->map.pitch_bytes + matrix_byte;
    return greater(0, lesser(most, copy->map.row_bytes - matrix_byte));
}

static void move_box(const void *closure) {
    const box_copy *copy = closure;
    for (int row = 0; row < copy->map.box_rows; row++) {
        for (int byte = 0; byte < BOX_ROW_BYTES; byte += CHUNK) {
            uint8_t *global = copy->map.base;
            uint8_t *shared = copy->shared + row * BOX_ROW_BYTES + (byte ^ row % 8 * CHUNK);
            const int64_t inside = bytes_inside(copy, row, byte, CHUNK, &global);
            if (copy->barrier)
                memcpy(memset(shared, 0, CHUNK), global, inside);
            else
                memcpy(global, shared, inside);
        }
    }
    if (copy->barrier)
        deliver_bytes(copy->barrier, copy->map.box_rows * BOX_ROW_BYTES);
}

static box_copy checked_copy(const CUtensorMap *map, int row, int column, const void *shared,
                             bool is_store) {
    box_copy copy = {.first_row = row, .shared = (uint8_t *)shared};
    memcpy(&copy.map, map, sizeof copy.map);
    copy.first_byte = (int64_t)column * copy.map.element_bytes;
    if (copy.first_byte % CHUNK)
        model_fault(cudaErrorIllegalInstruction, "a TMA box starts off a 16-byte boundary");
    check_shared(shared, (size_t)copy.map.box_rows * BOX_ROW_BYTES, 8 * BOX_ROW_BYTES);
    for (int box_row = 0; box_row < copy.map.box_rows; box_row++) {
        uint8_t *global = NULL;
        const int64_t inside = bytes_inside(&copy, box_row, 0, BOX_ROW_BYTES, &global);
        if (inside > 0)
            check_global(global, inside, CHUNK, is_store);
    }
    return copy;
}

void model_tma_load(void *shared, const CUtensorMap *map, int row, int column, void *barrier,
                    unsigned ranks) {
    box_copy copy = checked_copy(map, row, column, shared, false);
    for (int rank = 0; ranks >> rank; rank++) {
        if (!(ranks >> rank & 1))
            continue;
        block *receiver = cluster_peer(rank);
        copy.shared = peer_address(receiver, shared);
        copy.barrier = peer_address(receiver, barrier);
        memset(copy.shared, POISON, (size_t)copy.map.box_rows * BOX_ROW_BYTES);
        defer(&receiver->incoming, copy.barrier, move_box, &copy, sizeof copy);
    }
}

void model_tma_store(const CUtensorMap *map, int row, int column, const void *shared) {
    const box_copy copy = checked_copy(map, row, column, shared, true);
    defer(&model.thread->queues[STORE_QUEUE], NULL, move_box, &copy, sizeof copy);
}
