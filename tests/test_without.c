// The finals with a part left out.
#include "common/matmul/cost.h"
#include "common/study/team.h"
#include "harness/check/catalog.h"
#include "tests/trials.h"

SUITE(without);

static cb_status run_lesser(cb_context *context, const void *self, const void *args) {
    const baseline *lesser_final = self;
    void *state = NULL;
    TRY(lesser_final->open(context, args, &state, &(int){0}));
    return lesser_final->run(context, state, 0, args);
}

Test(without, a_final_is_exact_without_each_part) {
    static const char *const TRIED[][3] = {
        {"gemm/final", "baseline_without_deep_ring", "m=8 n=72 k=520"},
        {"gemm/final", "baseline_without_turns", "m=260 n=520 k=200"},
        {"gemm/final", "baseline_without_early_start", "m=8 n=8 k=4096"},
        {"gemm/final", "baseline_without_extra_blocks", "m=20000 n=136 k=16"},
        {"conv/final", "baseline_without_extra_blocks", "n=5 h=64 w=64 c=16 k=16 r=1 s=1"},
        {"conv/final", "baseline_without_halos", "n=2 h=30 w=30 c=16 k=16 r=3 s=3"},
        {"conv/final", "baseline_without_patches", "n=1 h=20 w=20 c=3 k=8 r=3 s=3"},
        {"transpose/final", "baseline_without_aligned", "rows=256 cols=160 elem=1"},
        {"transpose/final", "baseline_without_skinny", "rows=2000 cols=3"},
        {"transpose/final", "baseline_without_small", "rows=3 cols=3 batch=500"},
        {"reduce/final", "baseline_without_short_sum", "n=4096"},
        {"allgather/final", "baseline_without_packets", "ranks=2 bytes=1024"},
        {"allgather/final", "baseline_without_registered", "ranks=2 bytes=200000"},
    };
    cb_context *context = context_for(TURING);
    for (size_t i = 0; i < COUNT_OF(TRIED); i++) {
        const entry *rival =
            find_entry(trial_of(TRIED[i][0], TRIED[i][2]).entry->study, TRIED[i][1]);
        assert_forced(context, TRIED[i][0], (contender){run_lesser, rival->baseline}, "%s",
                      TRIED[i][2]);
        cr_assert_eq(context->left_out, NO_PART);
    }
}

Test(without, a_part_is_left_out_on_ranks_that_already_exist) {
    cb_context *leader = context_for(TURING), *rank = NULL;
    assert_success(enter_rank(leader, 1, &rank));
    leave_out(leader, THE_PACKETS);
    cr_assert(leader->left_out == THE_PACKETS && rank->left_out == THE_PACKETS);
}

static matmul_plan plan_without(final_part left_out, int64_t m, int64_t n) {
    const cb_context card = {
        .arch = HOPPER, .sm_count = 132, .shared_limit = 227 << 10, .left_out = left_out};
    return choose_plan(&card, &(product_size){.a = {m, true, L2_LINE_BYTES},
                                              .b = {n, true, L2_LINE_BYTES},
                                              .k = 8192,
                                              .input_bytes = 2.0 * 8192 * (double)(m + n),
                                              .output_bytes = 2});
}

Test(without, a_plan_lacks_the_part_even_if_the_whole_one_is_remembered) {
    const matmul_plan large = plan_without(NO_PART, 8192, 8192);
    cr_assert(large.turn_tiles > 0 && plan_without(THE_TURNS, 8192, 8192).turn_tiles == 0);
    cr_assert_gt(plan_without(THE_BANDS, 8192, 8192).band, large.band);
    cr_assert(plan_without(NO_PART, 16, 4096).stages > 4 &&
              plan_without(THE_DEEP_RING, 16, 4096).stages == 4);
}
