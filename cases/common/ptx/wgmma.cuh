// wgmma: four warps (a warpgroup) start a product whose operands stay in shared memory, and go on.
#pragma once

#include <ptx/shared.cuh>

// Orders earlier register writes to the sums before the products that follow.
PTX_WRAPPER void wgmma_fence() {
    ON_HOPPER("wgmma.fence.sync.aligned;" ::: "memory");
}

PTX_WRAPPER void wgmma_commit() {
    ON_HOPPER("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits until at most the newest PENDING groups of this warp are still running. Until then a group
// may still read its operands, and its sums are not valid.
template <int PENDING>
PTX_WRAPPER void wgmma_wait() {
    ON_HOPPER("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// Waits for every group. The compiler cannot see that the wait writes `sums`, so this tells it.
template <int COUNT>
PTX_WRAPPER void wgmma_finish(float (&sums)[COUNT]) {
    wgmma_wait<0>();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}

// A warpgroup gives registers back to the SM, or takes them, until each thread has REGISTERS.
template <int REGISTERS>
PTX_WRAPPER void shrink_registers() {
    ON_HOPPER("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

template <int REGISTERS>
PTX_WRAPPER void grow_registers() {
    ON_HOPPER("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

// Inline PTX has no arrays, so every sum is named as an operand.
// clang-format off
#define NAMES_0 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, " \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_32 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, " \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_64 "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define NAMES_80 "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_96 "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, " \
    "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 4), SUMS_4((i) + 8), SUMS_4((i) + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16((i) + 16)
#define WGMMA(shape, names, descriptors, add, transposes, ...)                                  \
    ON_HOPPER("{ .reg .pred add; setp.ne.b32 add, " add ", 0;\n"                                \
              "  wgmma.mma_async.sync.aligned." shape ".f32.bf16.bf16 "                         \
              "{" names "}, " descriptors ", add, 1, 1, " transposes "; }"                      \
              : __VA_ARGS__                                                                     \
              : "l"(a), "l"(b), "r"((int)accumulate), "n"(int{!A_ALONG_K}), "n"(int{!B_ALONG_K}))

// sums (64 x N, fp32) = A (64 x 16, bf16) times B (N x 16, bf16), plus sums if `accumulate`.
// N is twice COUNT, and `a` and `b` are descriptors from swizzle.cuh.
// Warp w of the warpgroup holds rows 16w to 16w + 15, and sums[4j] to sums[4j + 3] hold columns
// 8j to 8j + 7 of them, laid out as the sums of mma_16x8x16().
template <bool A_ALONG_K = true, bool B_ALONG_K = true, int COUNT>
PTX_WRAPPER void wgmma(float (&sums)[COUNT], uint64_t a, uint64_t b, bool accumulate) {
    static_assert(COUNT == 32 || COUNT == 64 || COUNT == 80 || COUNT == 96 || COUNT == 128,
                  "add a line for this width");
    if constexpr (COUNT == 32)
        WGMMA("m64n64k16", NAMES_0, "%32, %33", "%34", "%35, %36", SUMS_32(0));
    if constexpr (COUNT == 64)
        WGMMA("m64n128k16", NAMES_0 ", " NAMES_32, "%64, %65", "%66", "%67, %68",
              SUMS_32(0), SUMS_32(32));
    if constexpr (COUNT == 80)
        WGMMA("m64n160k16", NAMES_0 ", " NAMES_32 ", " NAMES_64, "%80, %81", "%82", "%83, %84",
              SUMS_32(0), SUMS_32(32), SUMS_16(64));
    if constexpr (COUNT == 96)
        WGMMA("m64n192k16", NAMES_0 ", " NAMES_32 ", " NAMES_64 ", " NAMES_80,
              "%96, %97", "%98", "%99, %100", SUMS_32(0), SUMS_32(32), SUMS_32(64));
    if constexpr (COUNT == 128)
        WGMMA("m64n256k16", NAMES_0 ", " NAMES_32 ", " NAMES_64 ", " NAMES_80 ", " NAMES_96,
              "%128, %129", "%130", "%131, %132", SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96));
}
// clang-format on
