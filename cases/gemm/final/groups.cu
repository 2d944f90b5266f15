// A grouped product. Only the device knows the groups' sizes, so a small kernel first deals their
// rows into a table of tiles, which has room for the worst case. It is the only code that reads the
// caller's ends, and whatever they are, no two of its tiles overlap and none passes the last row.
#include "common/matmul/cost.h"
#include "gemm/final/paths.cuh"

#include <numeric>

// Every lane gets the combination of its own value and those of the lanes below.
template <typename Combine>
DEVICE_FUNCTION int scan(int value, Combine combine) {
#pragma unroll
    for (int distance = 1, lane = threadIdx.x; distance < WARP; distance *= 2) {
        const int lower = __shfl_sync(ALL_LANES, value, lane - distance);
        value = lane >= distance ? combine(lower, value) : value;
    }
    return value;
}

// One warp, with a lane for each group.
static __global__ void deal_rows_kernel(const int32_t *ends, int groups, int rows, int tile_rows,
                                        group_tile *tiles, int room) {
    const int lane = threadIdx.x;
    int dealt_rows = 0, dealt_tiles = 0;
    let_next_grid_start();
    wait_for_previous_grid();
    for (int group = lane; group - lane < groups; group += WARP) {
        const int end = scan(max(dealt_rows, group < groups ? min(ends[group], rows) : 0),
                             [](int a, int b) { return max(a, b); });
        const int end_below = __shfl_sync(ALL_LANES, end, lane - 1),
                  begin = lane ? end_below : dealt_rows;
        const int count = (end - begin + tile_rows - 1) / tile_rows,
                  after = dealt_tiles + scan(count, [](int a, int b) { return a + b; });
        // A group's tiles are even, so that they go along K in step and share B in the L2.
        const int each = (int)round_up((end - begin + count - 1) / max(count, 1), WIDTH_STEP);
        for (int i = 0; i < count; i++)
            tiles[after - count + i] = {begin + i * each, min(each, end - begin - i * each), group};
        dealt_rows = __shfl_sync(ALL_LANES, end, WARP - 1);
        dealt_tiles = __shfl_sync(ALL_LANES, after, WARP - 1);
    }
    for (int spare = dealt_tiles + lane; spare < room; spare += WARP)
        tiles[spare] = {};
}

// Few groups are larger than this.
static int64_t generous_rows(const product &job) {
    return ceil_div(job.c.rows, job.groups) * 3 / 2 + WIDTH_STEP;
}

// On Hopper a narrow tile costs little, so the box is wider than the average group. Elsewhere the
// plan is that of a batch of average groups. Its `height` is a tile's rows of A unless it is
// swapped.
static matmul_plan plan_for(const cb_context *context, product job) {
    constexpr int FP32_ROWS = 128;
    job.a.extent = ceil_div(job.a.extent, job.groups);
    job.layers = greater(job.groups, 2);
    if (needs_fp32(context, job))
        return {.height = FP32_ROWS}; // and no splits, which marks it
    const product_size size = size_of(context, job);
    const int width = (int)lesser(round_up(generous_rows(job), WIDTH_STEP), 4 * STRIP);
    if (context->arch == HOPPER && !size.is_direct_only && size.menu == EVERY_TILE)
        return {.path = WGMMA_PATH,
                .splits = 1,
                .height = 2 * STRIP,
                .width = width,
                .is_swapped = true,
                .pairing = width > 2 * STRIP && job.b.extent > 2 * STRIP ? MULTICAST_A : UNPAIRED};
    matmul_plan plan = choose_plan(context, &size);
    plan.height = plan.path == DIRECT_PATH ? DIRECT_TILE : plan.height;
    return plan;
}

// The spare tiles end the table. In a band with real ones they would fall to the same blocks wave
// after wave, so a band of A is no longer than a group, and every SM takes part.
static matmul_plan balanced(const cb_context *context, const product &job, matmul_plan plan) {
    const product_size size = size_of(context, job);
    const tile_grid_size grid = grid_of(&size, &plan);
    plan = complete_plan(context, &size, plan);
    const int clusters = (int)lesser(grid.jobs, context->sm_count / grid.cluster);
    plan.blocks = clusters * grid.cluster;
    if (!is_a_banded(&grid))
        return plan;
    plan.band = (int)lesser(plan.band, ceil_div(generous_rows(job), plan.width));
    // A band that lasts several waves must not give a block the same tile of A in each.
    while (2 * grid.b_units >= clusters && plan.band < grid.a_units &&
           std::gcd(plan.band, clusters) > 1)
        plan.band++;
    return plan;
}

static cb_status multiply_tiles(cb_context *context, const product &job, const matmul_plan &plan) {
    if (plan.splits == 0)
        return multiply_in_fp32(context, job);
    return multiply_by_plan(context, job,
                            plan.path == WGMMA_PATH ? balanced(context, job, plan) : plan);
}

cb_status multiply_groups(cb_context *context, const product &job) {
    const matmul_plan plan = plan_for(context, job);
    const int64_t rows = job.a.extent;
    product dealt = job;
    dealt.a.extent = plan.is_swapped ? plan.width : plan.height;
    dealt.layers = (rows + lesser(job.groups, rows) * (dealt.a.extent - 1)) / dealt.a.extent;
    void *table = nullptr;
    TRY(scratch_take(context, dealt.layers * sizeof(group_tile), &table));
    dealt.group_tiles = static_cast<group_tile *>(table);
    cb_status status =
        launch(context, deal_rows_kernel, {.grid = 1, .block = WARP, .starts_early = true},
               job.group_ends, job.groups, rows, dealt.a.extent, table, dealt.layers);
    if (status == CB_SUCCESS)
        status = multiply_tiles(context, dealt, plan);
    scratch_release(context, table);
    return status;
}
