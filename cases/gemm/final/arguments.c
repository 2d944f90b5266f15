// What cb_gemm() refuses.
#include "gemm/final/arguments.h"

enum { OLDEST_SIZE = 120 };
_Static_assert(offsetof(cb_gemm_args, reserved) + sizeof(int32_t) == OLDEST_SIZE,
               "fields only append");

cb_status check_gemm_arguments(const cb_context *context, const cb_gemm_args *args,
                               cb_gemm_args *checked) {
    TRY(adopt_arguments(context, args, OLDEST_SIZE, checked, sizeof *checked));
    const choice_argument choices[] = {
        {"a_layout", checked->a_layout, CB_A_KM},     {"b_layout", checked->b_layout, CB_B_KN},
        {"input_type", checked->input_type, CB_BF16}, {"output_type", checked->output_type, CB_F32},
        {"activation", checked->activation, CB_RELU}, {"reserved", checked->reserved, 0},
    };
    TRY(check_choices(choices, COUNT_OF(choices)));
    const int64_t m = checked->m, n = checked->n, k = checked->k;
    const bool a_mk = checked->a_layout == CB_A_MK, b_nk = checked->b_layout == CB_B_NK;
    const int c_bytes = checked->output_type == CB_F32 ? 4 : 2;
    const matrix_argument c = {"C", checked->c, c_bytes, m, n, checked->ldc};
    const matrix_argument inputs[] = {
        {"A", checked->a, 2, a_mk ? m : k, a_mk ? k : m, checked->lda},
        {"B", checked->b, 2, b_nk ? n : k, b_nk ? k : n, checked->ldb},
        {"bias", checked->bias, c_bytes, checked->bias != NULL, n, n},
    };
    return check_operands(&c, inputs, COUNT_OF(inputs));
}
