// Parent:  12_shifted_taps, whose wgmma reads 4 KiB of shared memory in its 32 cycles.
// Change:  the operands change places. With the filters as M and 128 pixels as N, it reads 6 KiB in
//          64 cycles, and stmatrix turns the sums back.
// Verdict: no faster, though on paper the operands need only three quarters of shared memory's
//          bandwidth. The tensor cores still have nothing to do while a tile is stored.
#include "conv/haloed.cuh"

constexpr int WIDTH = RUN / 2; // a warpgroup takes half of the run

// Starts the products of the 2 * COUNT pixels from `first` on.
template <int COUNT>
DEVICE_FUNCTION void start_taps(float (&sums)[COUNT], shared_layout &shared, const haloed_job &job,
                                const patch_tile &patch, int first) {
    wgmma_fence();
#pragma unroll
    for (int i = 0; i < TAPS * K_STEPS; i++) {
        const int tap = i / K_STEPS, k = i % K_STEPS * DESCRIPTOR_K_STEP;
        const int pixel = first + tap / SIDE * job.pitch + tap % SIDE;
        wgmma(sums, moved(tile_descriptor(shared.taps[tap], 0), k),
              moved(tile_descriptor(patch, 0), pixel * ROW_CHUNKS + k), i > 0);
    }
    wgmma_commit();
}

// The sums are filters by pixels, and the output is pixels by filters.
template <int COUNT>
DEVICE_FUNCTION void stage_turned(patch_tile &patch, int first, const float (&sums)[COUNT]) {
    const int lane = threadIdx.x % WARP, warp = threadIdx.x / WARP % 4;
#pragma unroll
    for (int i = 0; i < COUNT / 8; i++) {
        uint32_t pairs[4];
        round_eight(pairs, &sums[i * 8]);
        store_matrices_transposed(
            chunk_at(patch, first + i * 16 + lane / 16 * 8 + lane % 8, warp * 2 + lane / 8 % 2),
            pairs);
    }
}

DEVICE_FUNCTION void consume(shared_layout &shared, const haloed_job &job) {
    const int first = own_warpgroup() * WIDTH;
    for (int lap = 0; blockIdx.x + lap * gridDim.x < (unsigned)job.tiles; lap++) {
        patch_tile &patch = wait_for_patch(shared, lap);
        float sums[WIDTH / 2]; // the first product overwrites them
        start_taps(sums, shared, job, patch, first);
        wgmma_finish(sums);
        sync_threads_on(1, CONSUMERS); // both warpgroups have read the patch
        stage_turned(patch, first, sums);
        send_patch(shared, job, lap, 1, CONSUMERS);
    }
}

ATTEMPT(convolve_haloed<consume>, .title = "the pixels as wgmma's N", .parent = 12, .needs = HOPPER,
        .accepts = is_narrow_layer, .exercise = SMALL_NARROW_LAYER, .showcase = NARROW_LAYER)
