// The Hopper kernel, from its four parts:
//
//     format.cuh      what is multiplied          scheduler.cuh   which tile comes next
//     plan.h          the tile and the ring       epilogue.cuh    what becomes of the sums
//
// It is persistent and warp-specialised. The first warpgroup loads (mainloop.cuh), and the others
// multiply and store (consumer.cuh).
#pragma once

#include "common/matmul/consumer.cuh"

// What a kernel is compiled for. KIND is a row of TILE_KINDS.
template <typename FormatType, int KIND, bool M_IS_K_MAJOR, bool N_IS_K_MAJOR, tile_menu MENU>
struct kernel_traits {
    using Format = FormatType;
    static constexpr bool M_K_MAJOR = M_IS_K_MAJOR, N_K_MAJOR = N_IS_K_MAJOR,
                          IS_GROUPED = MENU == GROUPED_TILES, IS_GATED = MENU == GATED_TILES,
                          HOLDS = holds_tile(MENU, TILE_KINDS[KIND].height);
    static constexpr int WARPGROUPS = TILE_KINDS[KIND].warpgroups,
                         WIDEST = MENU == SCALED_TILES ? SCALE_BLOCK : TILE_KINDS[KIND].widest,
                         STRIPS = TILE_KINDS[KIND].height / STRIP / WARPGROUPS,
                         THREADS = (1 + WARPGROUPS) * WARPGROUP,
                         HELD_CHUNKS =
                             rounded_chunks(STRIPS, lesser(TILE_KINDS[KIND].held_width, WIDEST)),
                         PRODUCER_REGISTERS = TILE_KINDS[KIND].producer_registers,
                         CONSUMER_REGISTERS = TILE_KINDS[KIND].consumer_registers;
    static_assert(STRIPS * STRIP * WARPGROUPS == TILE_KINDS[KIND].height,
                  "each warpgroup takes whole strips");
    static_assert((PRODUCER_REGISTERS + WARPGROUPS * CONSUMER_REGISTERS) * WARPGROUP <= 65536,
                  "an SM's registers");
    static_assert(LOADER_WARPS * WARP == WARPGROUP, "setmaxnreg works on whole warpgroups");
};

template <typename A, typename B>
struct matmul_maps {
    A a;
    B b;
    operand_maps out;
};

// The loader warps take A and B alternately. Each operand has code of its own even where both are
// of one type, since a parameter at a fixed address comes much sooner than one at an index.
template <typename Traits, typename A, typename B>
DEVICE_FUNCTION void load(const matmul_parameters &given, const matmul_maps<A, B> &maps,
                          ring_barriers &barriers, unsigned warp) {
    const int operand = warp % 2, turn = warp / 2;
    if (operand)
        produce<Traits::THREADS, Traits::IS_GROUPED>(maps.b, 1, given.jobs, given.ring, barriers,
                                                     turn);
    else
        produce<Traits::THREADS, Traits::IS_GROUPED>(maps.a, 0, given.jobs, given.ring, barriers,
                                                     turn);
}

template <typename Traits, typename A, typename B>
DEVICE_FUNCTION void run_block(const matmul_parameters &given, const matmul_maps<A, B> &maps) {
    // Through a shuffle, ptxas knows that this is the same in every lane, and keeps it uniform.
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
    ring_barriers &barriers = dynamic_shared<ring_barriers>();
    let_next_grid_start();
    if (warp < LOADER_WARPS) {
        if constexpr (Traits::PRODUCER_REGISTERS > 0)
            shrink_registers<Traits::PRODUCER_REGISTERS>();
        load<Traits>(given, maps, barriers, warp);
    } else {
        const int group = warp / 4 - 1;
        if (elect_one() & (group == 0))
            init_barriers(barriers, warp % 4, (Traits::WARPGROUPS * 4) << given.ring.is_shared);
        __syncwarp();
#pragma unroll
        for (const first_lines &lines : given.lines)
            prefetch_first_line(lines,
                                (int)(blockIdx.x * Traits::WARPGROUPS * WARPGROUP + threadIdx.x) -
                                    WARPGROUP);
        wait_for_barriers<Traits::THREADS>(given.jobs);
        if constexpr (Traits::CONSUMER_REGISTERS > 0)
            grow_registers<Traits::CONSUMER_REGISTERS>();
        consume<Traits>(given, maps.out, barriers, group, warp % 4);
    }
}

template <typename Traits, typename A, typename B>
static __global__ void __launch_bounds__(Traits::THREADS, 1)
    matmul_kernel(const __grid_constant__ matmul_parameters given,
                  const __grid_constant__ matmul_maps<A, B> maps) {
    if constexpr (HAS_WGMMA) // no other card is sent here, and its build is spared the time
        run_block<Traits>(given, maps);
}

// check_plan() has seen to it that the menu has this height.
template <typename Format, bool M_K_MAJOR, bool N_K_MAJOR, tile_menu MENU, typename A, typename B,
          int KIND = 0>
static auto kernel_for(const tile_kind &kind) -> void (*)(matmul_parameters, matmul_maps<A, B>) {
    if constexpr (KIND < COUNT_OF(TILE_KINDS)) {
        if constexpr (has_height(MENU, TILE_KINDS[KIND].height))
            if (kind.height == TILE_KINDS[KIND].height)
                return matmul_kernel<kernel_traits<Format, KIND, M_K_MAJOR, N_K_MAJOR, MENU>, A, B>;
        return kernel_for<Format, M_K_MAJOR, N_K_MAJOR, MENU, A, B, KIND + 1>(kind);
    }
    return nullptr;
}
