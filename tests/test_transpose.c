// The transpose final. The case's own edge_checks run in test_attempts.c.
#include "harness/platform.h"
#include "tests/trials.h"

SUITE(transpose);

Test(transpose, the_gpu_reference_agrees_with_the_cpu_one) {
    assert_references_agree("transpose", "rows=33 cols=65");
    assert_references_agree("transpose", "rows=7 cols=9 elem=1 batch=3 ldin=11 ldout=8 offset=1");
    assert_references_agree("transpose", "rows=7 cols=9 elem=8 batch=2");
}

Test(transpose, random_shapes_are_exact) {
    assert_exact_on_random_shapes(context_for(TURING), "transpose/final", 1,
                                  platform_is_model() ? 150 : 400);
}

Test(transpose, the_paths_fit_in_the_shared_memory_of_sm_75) {
    cb_context *context = context_as(TURING);
    for (int bytes = 1; bytes <= 8; bytes *= 2)
        assert_exact(context, "transpose/final", 1, "rows=144 cols=160 elem=%d", bytes);
    assert_exact_on_random_shapes(context, "transpose/final", 2, 20);
}

// An output row can start anywhere in a sector, and a matrix end anywhere in a tile.
Test(transpose, every_misalignment_is_exact_around_a_tiles_edge) {
    cb_context *context = context_for(TURING);
    for (int bytes = 1; bytes <= 8; bytes *= 2)
        for (int shift = 0; shift < 32 / bytes; shift++)
            assert_exact(context, "transpose/final", 1, "rows=%d cols=131 elem=%d offset=%d",
                         256 - shift, bytes, shift);
}

Test(transpose, every_count_of_planes_is_exact_both_ways) {
    cb_context *context = context_for(TURING);
    for (int bytes = 1; bytes <= 8; bytes *= 2) {
        for (int planes = 1; planes <= 128 / bytes + 1; planes += planes < 9 ? 1 : 7) {
            const int length = 20000 / bytes / planes + 130;
            assert_exact(context, "transpose/final", 1, "rows=%d cols=%d elem=%d", length, planes,
                         bytes);
            assert_exact(context, "transpose/final", 1, "rows=%d cols=%d elem=%d offset=1", planes,
                         length, bytes);
        }
    }
}

// Each matrix ends inside a block, and the planes have padding between them.
Test(transpose, a_few_aligned_planes_are_exact) {
    cb_context *context = context_for(TURING);
    for (int bytes = 1; bytes <= 8; bytes *= 2)
        for (int planes = 2; planes <= 4; planes++)
            assert_exact(context, "transpose/final", 1, "rows=%d cols=%d elem=%d batch=3 ldout=%d",
                         4816 / bytes, planes, bytes, 4864 / bytes);
}

// A chunk can span many matrices or part of a column, and a block's stretch can start anywhere.
Test(transpose, batches_of_small_matrices_are_exact) {
    static const int SIDES[][2] = {{1, 1}, {1, 7},   {7, 1},   {2, 2},  {3, 3},
                                   {4, 8}, {16, 49}, {31, 33}, {45, 45}};
    cb_context *context = context_for(TURING);
    for (int bytes = 1; bytes <= 8; bytes *= 2) {
        for (size_t i = 0; i < COUNT_OF(SIDES); i++) {
            const int rows = SIDES[i][0], cols = SIDES[i][1];
            assert_exact(context, "transpose/final", 1,
                         "rows=%d cols=%d elem=%d batch=%d offset=%d", rows, cols, bytes,
                         100000 / bytes / (rows * cols) + 2, (int)i % 4);
        }
        // The largest matrix that a block holds, misaligned so that it needs a chunk more.
        assert_exact(context, "transpose/final", 1, "rows=128 cols=%d elem=%d batch=2 offset=1",
                     128 / bytes, bytes);
    }
}

Test(transpose, every_path_has_64_bit_offsets) {
    if (platform_is_model())
        cr_skip_test("needs a GPU's memory");
    cb_context *context = context_for(TURING);
    assert_exact(context, "transpose/final", 1, "rows=46352 cols=46352 elem=1");
    assert_exact(context, "transpose/final", 1, "rows=2147483651 cols=2 elem=1");
    assert_exact(context, "transpose/final", 1, "rows=2147483664 cols=2 elem=1");
    assert_exact(context, "transpose/final", 1, "rows=2 cols=2147483651 elem=1");
    assert_exact(context, "transpose/final", 1, "rows=3 cols=5 elem=1 batch=150000000");
    assert_exact(context, "transpose/final", 1, "rows=3 cols=5 elem=1 batch=150000000 ldout=4");
}

Test(transpose, bad_arguments_are_refused_by_name) {
    static const float zeros[32];
    cb_context *context = context_for(TURING);
    float *memory = device_copy_of(context, zeros, sizeof zeros);
    const cb_transpose_args valid = {sizeof valid, 1, 4,           4, sizeof(float),
                                     memory,       4, memory + 16, 4};
    assert_success(cb_transpose(context, &valid));
    assert_refused(cb_transpose, args.out = memory + 15, CB_INVALID_ARGUMENT, "out overlaps in");
    assert_refused(cb_transpose, args.batch = 2, CB_INVALID_ARGUMENT, "out overlaps in");
    assert_refused(cb_transpose, args.in = NULL, CB_INVALID_ARGUMENT, "in is null");
    assert_refused(cb_transpose, args.ldout = 3, CB_INVALID_ARGUMENT, "leading dimension of out");
    assert_refused(cb_transpose, args.batch = -1, CB_INVALID_ARGUMENT, "negative");
    assert_refused(cb_transpose, args.batch = INT64_MAX, CB_INVALID_ARGUMENT, "too large");
    assert_refused(cb_transpose, args.element_bytes = 3, CB_UNSUPPORTED, "element_bytes is 3");
}
