// The sum's ordering, streams and arguments. test_reduce_rounding.c has its arithmetic.
#include "harness/platform.h"
#include "tests/trials.h"

#include <criterion/parameterized.h>

SUITE(reduce);

Test(reduce, the_gpu_reference_agrees_with_the_cpu_one) {
    assert_references_agree("reduce", "n=0");
    assert_references_agree("reduce", "n=3");
    assert_references_agree("reduce", "n=2100002 offset=1");
}

Test(reduce, random_shapes_are_exact) {
    assert_exact_on_random_shapes(context_for(TURING), "reduce/final", 1, 60);
    assert_exact_on_random_shapes(context_as(TURING), "reduce/final", 2, 5);
}

Test(reduce, the_single_pass_attempts_give_the_same_bits_every_run) {
    assert_repeatable(context_for(TURING), "reduce/single_pass", "n=300000");
    assert_repeatable(context_for(TURING), "reduce/final", "n=300000 data=wide");
}

Test(reduce, the_final_is_exact_on_any_grid) {
    cb_context *context = context_for(TURING);
    for (context->sm_count = 1; context->sm_count < 40; context->sm_count *= 3)
        assert_exact(context, "reduce/final", ALL_INPUTS, "n=150001");
}

// A race ends the model's device, as a fault does, so each weakening needs a process of its own.
typedef struct weakening {
    char selector[32];
    bool acquires;
    uint64_t seed;
} weakening;

ParameterizedTestParameters(reduce, a_weakened_ticket_is_a_race_on_every_schedule) {
    static weakening all[20];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = i % 2 ? (weakening){"reduce/final"} : (weakening){"reduce/single_pass"};
        all[i].acquires = i / 2 % 2;
        all[i].seed = i;
    }
    return cr_make_param_array(weakening, all, platform_is_model() ? COUNT_OF(all) : 1);
}

ParameterizedTest(weakening *weakened, reduce, a_weakened_ticket_is_a_race_on_every_schedule) {
    skip_unless_model();
    const trial tried = trial_of(weakened->selector, "n=8192"); // two blocks
    fixture buffers = {0};
    platform_weaken(weakened->acquires, !weakened->acquires);
    const verdict found = run_trial(&tried, &buffers, context_for(TURING), weakened->seed, 1);
    cr_assert_eq(found.outcome, RACES, "%s: %s %s", weakened->selector, outcome_name(found.outcome),
                 found.text);
}

Test(reduce, calls_back_to_back_on_two_streams_share_no_counter) {
    enum { N = 100000, CALLS = 8 };
    static float ones[N];
    for (int i = 0; i < N; i++)
        ones[i] = 1;
    cb_context *contexts[] = {context_for(TURING), context_for(TURING)};
    const float *in = device_copy_of(contexts[0], ones, sizeof ones);
    float *out = device_copy_of(contexts[0], ones, CALLS * sizeof(float));
    for (int call = 0; call < CALLS; call++)
        assert_success(cb_sum(contexts[call % 2], &(cb_sum_args){sizeof(cb_sum_args),
                                                                 N - 5000 * call, in, out + call}));
    assert_cuda(cudaDeviceSynchronize());
    const float *sums = host_copy_of(contexts[0], out, CALLS * sizeof(float));
    for (int call = 0; call < CALLS; call++)
        cr_assert_eq(sums[call], N - 5000 * call, "call %d gave %g", call, sums[call]);
}

Test(reduce, bad_arguments_are_refused_by_name) {
    static const float zeros[5];
    cb_context *context = context_for(TURING);
    float *memory = device_copy_of(context, zeros, sizeof zeros);
    const cb_sum_args valid = {sizeof valid, 4, memory, memory + 4};
    assert_success(cb_sum(context, &valid));
    assert_refused(cb_sum, args.n = 5, CB_INVALID_ARGUMENT, "out overlaps in");
    assert_refused(cb_sum, args.n = -1, CB_INVALID_ARGUMENT, "negative");
    assert_refused(cb_sum, args.in = NULL, CB_INVALID_ARGUMENT, "in is null");
    assert_refused(cb_sum, args.out = NULL, CB_INVALID_ARGUMENT, "out is null");
}
