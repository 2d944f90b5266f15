#include "common/study/study.h"

#include <math.h>

cost cost_of_operands(const shape *of) {
    operand operands[MAX_OPERANDS];
    cost total = {.flops = of->study->flops ? of->study->flops(of) : 0};
    for (int i = of->study->operands(of, operands); i-- > 0;) {
        const double bytes =
            (double)operands[i].rows * (double)operands[i].columns * operands[i].element_bytes;
        total.bytes_read += operands[i].role == ROLE_WRITTEN ? 0 : bytes;
        total.bytes_written += operands[i].role == ROLE_READ ? 0 : bytes;
    }
    return total;
}

cost cost_of(const shape *of) {
    return of->study->cost ? of->study->cost(of) : cost_of_operands(of);
}

cb_status settle_pitch(shape *parsed, int key, int64_t row_length) {
    const int64_t pitch = pitch_of(parsed, key, row_length);
    if (pitch < row_length)
        return refuse(CB_INVALID_ARGUMENT, "%s=%lld is shorter than a row; give %lld or more",
                      parsed->study->keys[key].name, (long long)pitch, (long long)row_length);
    if (pitch == row_length)
        parsed->value[key] = TIGHT;
    return CB_SUCCESS;
}

int64_t draw_size(uint64_t *state, int64_t largest) {
    enum { STEPS = 1 << 20 };
    return llround(pow((double)largest, (double)draw_below(state, STEPS + 1) / STEPS));
}
