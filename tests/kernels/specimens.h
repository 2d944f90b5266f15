// Small kernels that exercise the PTX wrappers and the model. All read the same matrix.
#pragma once

#include "common/context.h"

BEGIN_C

enum { SPECIMEN_ROWS = 256, SPECIMEN_COLUMNS = 64, SPECIMEN_OUTPUTS = 64 * 256 };

// The matrix holds these small integers, as bf16.
SHARED_FUNCTION int specimen_value(int row, int column) {
    return (int)(scramble(row * SPECIMEN_COLUMNS + column) % 31) - 15;
}

typedef cb_status specimen(cb_context *context, const uint16_t *matrix, float *out);

// wrappers.cu
specimen run_copy_async, run_mma, run_tma_edges, run_narrow_load, run_multicast, run_store_matrices,
    run_parity_waits, run_chained_grids, run_shuffles, run_arithmetic, run_streaming_copy,
    run_discard, run_ticketed_sum, run_fenced_sum, run_timers, run_system_words;

// warpgroup.cu
specimen run_wgmma_64, run_wgmma_128, run_wgmma_160, run_wgmma_192, run_wgmma_256,
    run_wgmma_a_transposed, run_wgmma_b_transposed, run_wgmma_24_of_64, run_wgmma_shifted;

// handovers.cu
specimen run_store_in, run_arrive_on, run_load_for_own, run_load_for_pair, run_load_for_nobody;

// epilogue.cu
specimen run_transposed_store, run_narrow_store;
cb_status round_with_relu(cb_context *context, const float *values, uint16_t *rounded, int count);
cb_status add_counted_units(cb_context *context, float *sums,
                            float unit); // i of them to sum i < 256

// division.cu. It tries every float with this exponent.
cb_status count_wrong_reciprocals(cb_context *context, int exponent, unsigned *wrong);

// division.cu. Each answer is a quotient and a remainder.
cb_status divide_each(cb_context *context, const int *dividends, int count, int divisor,
                      int (*answers)[2]);

// im2col.cu
specimen run_im2col;

// patch.cu
specimen run_patch_load, run_strided_patch_load, run_patch_store;

// mistakes.cu
specimen run_read_past_end, run_misaligned_vector, run_shared_overrun, run_barrier_deadlock,
    run_unwaited_copy, run_unwaited_tma, run_unwaited_wgmma, run_exit_during_store, run_tickets,
    run_early_read, run_early_noncoherent_read;

END_C
