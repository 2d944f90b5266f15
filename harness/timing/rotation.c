#include "harness/timing/rotation.h"

enum { ALIGNMENT = 512 }; // as cudaMalloc() gives

cb_status rotation_open(rotation *opened, cb_context *context, const shape *of, uint64_t seed) {
    operand operands[MAX_OPERANDS];
    int64_t starts[MAX_OPERANDS] = {0};
    int64_t set_bytes = 0;
    const int count = of->study->operands(of, operands);
    for (int i = 0; i < count; i++) {
        starts[i] = set_bytes + of->value[KEY_OFFSET] * operands[i].element_bytes;
        set_bytes = round_up(starts[i] + (int64_t)span_bytes(&operands[i]), ALIGNMENT);
    }
    const cost touched = cost_of(of);
    const int64_t wanted =
        2 * (int64_t)context->l2_bytes / (int64_t)(touched.bytes_read + touched.bytes_written + 1) +
        1;
    *opened =
        (rotation){.count = (int)lesser(wanted, MOST_SETS), .stays_in_cache = wanted > MOST_SETS};
    TRY_CUDA(cudaMalloc((void **)&opened->memory, opened->count * set_bytes + ALIGNMENT));
    TRY_CUDA(cudaMemsetAsync(opened->memory, 0, opened->count * set_bytes, context->stream));
    for (int index = 0; index < opened->count; index++) {
        buffer_set *set = &opened->sets[index];
        set->begin = opened->memory + index * set_bytes;
        set->end = set->begin + set_bytes;
        for (int i = 0; i < count; i++)
            operands[i].data = set->begin + starts[i];
        of->study->bind(of, operands, &set->args);
        TRY(of->study->fill(context, of, operands, TIMING_INPUT, seed + index));
    }
    return status_of(cudaStreamSynchronize(context->stream), "generating the timing input");
}

void rotation_close(rotation *closed) {
    if (closed->memory)
        cudaFree(closed->memory);
    closed->memory = NULL;
}

const buffer_set *next_set(rotation *of) {
    of->next = (of->next + 1) % of->count;
    return &of->sets[of->next];
}
