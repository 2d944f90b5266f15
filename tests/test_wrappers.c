// One test a PTX wrapper. Each runs on the GPU and on the model, so the two cannot drift apart.
#include "harness/platform.h"
#include "tests/specimens.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

SUITE(wrappers);

// The output is `rows` x `columns` as `expected` says, with zeros after it, early and late alike.
static void assert_output(int arch, specimen *run, int rows, int columns,
                          int (*expected)(int row, int column)) {
    cb_context *context = context_for(arch);
    for (int late = 0; late < 2; late++) {
        platform_set_schedule(late, late);
        float *out = output_of(context, run);
        for (int i = 0; i < SPECIMEN_OUTPUTS; i++) {
            const int wanted = i < rows * columns ? expected(i / columns, i % columns) : 0;
            cr_assert_eq(out[i], (float)wanted, "[%d][%d] is %g, not %d", i / columns, i % columns,
                         out[i], wanted);
        }
        free(out);
    }
}

static int partly_copied(int row, int column) {
    return column % 8 < column / 8 ? specimen_value(row, column) : 0;
}

Test(wrappers, cp_async_fills_the_rest_with_zeros) {
    assert_output(AMPERE, run_copy_async, 32, SPECIMEN_COLUMNS, partly_copied);
}

static int dot_of_16(int row, int column) {
    return specimen_dot(row, column, 16);
}

Test(wrappers, ldmatrix_feeds_mma) {
    assert_output(AMPERE, run_mma, 16, 8, dot_of_16);
}

static int dot_of_64(int row, int column) {
    return specimen_dot(row, column, SPECIMEN_COLUMNS);
}

Test(wrappers, wgmma_reads_what_tma_wrote) {
    assert_output(HOPPER, run_wgmma_64, 64, 64, dot_of_64);
    assert_output(HOPPER, run_wgmma_128, 64, 128, dot_of_64);
    assert_output(HOPPER, run_wgmma_160, 64, 160, dot_of_64);
    assert_output(HOPPER, run_wgmma_192, 64, 192, dot_of_64);
    assert_output(HOPPER, run_wgmma_256, 64, 256, dot_of_64);
}

static int dot_or_rubbish(int row, int column) {
    return column < 24 ? dot_of_64(row, column) : 1000;
}

Test(wrappers, a_narrow_wgmma_leaves_the_other_sums_alone) {
    assert_output(HOPPER, run_wgmma_24_of_64, 64, 64, dot_or_rubbish);
}

static int row_dot_panel_column(int row, int column) {
    int sum = 0;
    for (int k = 0; k < 64; k++)
        sum += specimen_value(row, k) * specimen_value(column / 64 * 64 + k, column % 64);
    return sum;
}

static int panel_column_dot_row(int row, int column) {
    return row_dot_panel_column(column, row);
}

Test(wrappers, wgmma_transposes_panels) {
    assert_output(HOPPER, run_wgmma_a_transposed, 64, 64, panel_column_dot_row);
    assert_output(HOPPER, run_wgmma_b_transposed, 64, 256, row_dot_panel_column);
}

static int shifted_box(int row, int column) {
    const bool inside = row + 101 < SPECIMEN_ROWS && column + 24 < SPECIMEN_COLUMNS;
    return inside ? specimen_value(row + 101, column + 24) : 0;
}

Test(wrappers, tma_loads_zeros_beyond_the_edge) {
    assert_output(ANY_TMA, run_tma_edges, SPECIMEN_ROWS, SPECIMEN_COLUMNS, shifted_box);
}

// There are 4 by 4 windows an image: down with stride 1 and padding 1, across with 2 and 2.
static int pixel_or_tap(int row, int column) {
    const int window = 4 * 16 + 5 + row, filter = 10 + row - 64;
    const int y = window / 4 % 4 - 1 + 2, x = window % 4 * 2 - 2;
    if (column + 8 >= SPECIMEN_COLUMNS)
        return 0;
    if (row >= 64)
        return filter < 64 ? specimen_value(filter * 4 + 3, column + 8) : 0;
    return window < 8 * 16 && y < 4 && x >= 0
               ? specimen_value(window / 16 * 32 + y * 8 + x, column + 8)
               : 0;
}

Test(wrappers, im2col_walks_the_windows_and_pads_with_zeros) {
    assert_output(HOPPER, run_im2col, 128, SPECIMEN_COLUMNS, pixel_or_tap);
}

static int shifted_dot(int row, int column) {
    return dot_of_64(59 + row, 59 + column);
}

Test(wrappers, a_descriptor_may_start_at_any_row) {
    assert_output(HOPPER, run_wgmma_shifted, 64, 128, shifted_dot);
}

static int stride_down = 1, stride_across = 1;

static int bordered_pixel(int pixel, int channel) {
    const int y = pixel / 10 * stride_down - 1, x = pixel % 10 * stride_across - 1;
    return y >= 0 && y < 4 && x >= 0 && x < 8 ? specimen_value(2 * 32 + y * 8 + x, channel) : 0;
}

static int turned_or_bordered(int row, int column) {
    return row >= 16     ? bordered_pixel(row - 16, column)
           : column < 16 ? bordered_pixel(11 + column, row)
                         : 0;
}

static int clipped_rectangle(int pixel, int column) {
    (void)column;
    return pixel == 8 || pixel == 9 ? pixel - 7 : 0;
}

Test(wrappers, a_patch_loads_zeros_and_stores_nothing_outside_its_image) {
    assert_output(ANY_TMA, run_patch_load, 16 + 60, SPECIMEN_COLUMNS, turned_or_bordered);
    assert_output(ANY_TMA, run_patch_store, 20, 32, clipped_rectangle);
}

Test(wrappers, a_strided_patch_counts_its_stride_from_its_corner) {
    stride_down = 2;
    stride_across = 3;
    assert_output(ANY_TMA, run_strided_patch_load, 16 + 60, SPECIMEN_COLUMNS, turned_or_bordered);
}

Test(wrappers, multicast_and_remote_arrivals_cross_the_cluster) {
    assert_output(HOPPER, run_multicast, SPECIMEN_ROWS, SPECIMEN_COLUMNS, specimen_value);
}

static int first_row(int block, int column) {
    (void)block;
    return specimen_value(0, column);
}

static int first_row_in_block_1(int block, int column) {
    return block == 1 ? first_row(block, column) : 0;
}

Test(wrappers, a_predicated_load_reaches_one_block_or_both_or_neither) {
    assert_output(HOPPER, run_load_for_own, 2, SPECIMEN_COLUMNS, first_row_in_block_1);
    assert_output(HOPPER, run_load_for_pair, 2, SPECIMEN_COLUMNS, first_row);
    assert_output(HOPPER, run_load_for_nobody, 0, SPECIMEN_COLUMNS, first_row);
}

static int sent_by_other_block(int block, int column) {
    return (1 - block) * 128 + column;
}

Test(wrappers, stores_in_the_other_block_are_counted_on_its_barrier) {
    assert_output(HOPPER, run_store_in, 2, 128, sent_by_other_block);
}

static int posted_by_other_warp(int warp, int lane) {
    return (1 - warp) * 32 + lane;
}

Test(wrappers, an_arrival_opens_a_barrier_without_waiting_at_it) {
    assert_output(TURING, run_arrive_on, 2, 32, posted_by_other_warp);
}

static int stored_word(int row, int column) {
    return column / 4 * 100 + row * 4 + column % 4;
}

Test(wrappers, stmatrix_feeds_a_clipped_tma_store) {
    assert_output(ANY_TMA, run_store_matrices, 7, 16, stored_word);
}

static int counted_down_columns(int row, int column) {
    return row / 8 * 64 + column * 8 + row % 8;
}

Test(wrappers, stmatrix_transposes_each_matrix) {
    assert_output(ANY_TMA, run_transposed_store, 32, 8, counted_down_columns);
}

static int first_12_words(int row, int column) {
    return column < 12 ? row * 32 + column : 0;
}

Test(wrappers, the_rows_of_a_narrow_box_lie_128_bytes_apart) {
    assert_output(ANY_TMA, run_narrow_load, 8, 24, specimen_value);
    assert_output(ANY_TMA, run_narrow_store, 8, 32, first_12_words);
}

Test(wrappers, a_store_that_adds_keeps_subnormals) {
    cb_context *context = context_for(ANY_TMA);
    const float units[] = {0.25F, FLT_TRUE_MIN};
    for (const float *unit = units; unit < units + COUNT_OF(units); unit++) {
        float before[256];
        for (int i = 0; i < 256; i++)
            before[i] = -7 * *unit;
        float *sums = device_copy_of(context, before, sizeof before);
        assert_success(add_counted_units(context, sums, *unit));
        float *after = host_copy_of(context, sums, sizeof before);
        for (int i = 0; i < 256; i++)
            cr_assert_eq(after[i], (float)(i - 7) * *unit, "[%d] is %g", i, after[i]);
        free(after);
    }
}

Test(wrappers, rounding_with_relu_clears_negatives_and_keeps_nans) {
    enum { INFINITE = 0x7f80, ANY_NAN = 0x7fff };
    // The first two are ties, which go to the even neighbour.
    const float values[] = {257, 259, -3, -0.0F, -INFINITY, INFINITY, NAN, -NAN};
    const uint16_t wanted[] = {0x4380, 0x4382, 0, 0, 0, INFINITE, ANY_NAN, ANY_NAN};
    const uint16_t stale[] = {1, 1, 1, 1, 1, 1, 1, 1};
    cb_context *context = context_for(AMPERE);
    uint16_t *rounded = device_copy_of(context, stale, sizeof stale);
    assert_success(round_with_relu(context, device_copy_of(context, values, sizeof values), rounded,
                                   COUNT_OF(values)));
    uint16_t *found = host_copy_of(context, rounded, sizeof wanted);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        cr_assert_eq((found[i] & ANY_NAN) > INFINITE ? ANY_NAN : found[i], wanted[i],
                     "%g became %#x", values[i], found[i]);
    free(found);
}

static int parity_passes(int arrivals, int parity) {
    return parity != arrivals / 2;
}

Test(wrappers, an_mbarrier_passes_only_the_previous_parity) {
    assert_output(ANY_TMA, run_parity_waits, 4, 2, parity_passes);
}

static int count_up(int row, int column) {
    return row + column + 1;
}

Test(wrappers, a_grid_that_starts_early_sees_its_predecessor) {
    assert_output(TURING, run_chained_grids, 1, 50, count_up);
}

static int shuffled(int kind, int lane) {
    const int sources[] = {7, lane ^ 5, lane + 3 < 32 ? lane + 3 : lane};
    return sources[kind];
}

Test(wrappers, shuffles_pick_their_lanes) {
    assert_output(TURING, run_shuffles, 3, 32, shuffled);
}

static int reckoned(int kind, int lane) {
    enum { SUM_OF_SQUARES = 31 * 32 * 63 / 6 };
    const int results[] = {SUM_OF_SQUARES,      SUM_OF_SQUARES, 0, 1, -1, 0,
                           lane < 9 ? 9 : lane, lane % 2};
    return results[kind];
}

Test(wrappers, a_warps_sum_rounds_as_it_is_told_and_a_floor_keeps_nans) {
    assert_output(TURING, run_arithmetic, 8, 32, reckoned);
}

static int even_column(int row, int column) {
    return specimen_value(row, 2 * column);
}

Test(wrappers, cache_operators_change_no_value) {
    assert_output(TURING, run_streaming_copy, 4, SPECIMEN_COLUMNS / 2, even_column);
}

static int one_two_one(int row, int column) {
    (void)column;
    return 1 + row % 2;
}

Test(wrappers, a_discarded_line_spares_its_neighbours_and_can_be_used_again) {
    assert_output(TURING, run_discard, 3, 32, one_two_one);
}

static int sum_and_count(int row, int column) {
    return row + (column ? 100 : 5050);
}

Test(wrappers, the_last_ticket_sees_what_every_block_wrote) {
    assert_output(TURING, run_ticketed_sum, 1, 2, sum_and_count);
    assert_output(TURING, run_fenced_sum, 1, 2, sum_and_count);
}

static int one(int row, int column) {
    return row >= 0 && column >= 0;
}

Test(wrappers, the_timers_advance) {
    assert_output(TURING, run_timers, 1, 3, one);
}

Test(wrappers, system_words_read_back_and_a_wait_ends) {
    assert_output(TURING, run_system_words, 1, 3, count_up);
}
