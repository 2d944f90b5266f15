// What the compiler leaves between the barrier and the reading of the clock in the probe
// `instructions`.
#include "harness/base/files.h"
#include "tests/shell.h"

SCRATCH_SUITE(timed_regions);

// It lists what a kernel has more than a few of. A NOP only lengthens a stall.
#define MAIN_INSTRUCTIONS                                                                          \
    "sed -E 's/ ([1-4] [A-Z0-9_.]+|[0-9]+ NOP)(,|$)//g; s/ [0-9]+ WARPGROUP[A-Z.]+,//g; s/,$//'"

Test(timed_regions, each_kernel_times_a_whole_lap_of_its_instruction_and_no_other) {
    static const char *const chains[][2] = {
        {"dadd", "DADD"},       {"f2fp", "F2FP.RELU.BF16.F32.PACK_AB"},
        {"ffma", "FFMA"},       {"hmma", "HMMA.16816.F32.BF16"},
        {"imad", "IMAD"},       {"lds", "LDS"},
        {"lds_128", "LDS.128"}, {"ldsm", "LDSM.16.M88.4"},
        {"mufu", "MUFU.EX2"},   {"prmt", "PRMT"},
        {"shfl", "SHFL.IDX"}};
    skip_unless_model();
    skip_outside_checkout();
    const char *regions =
        run_expecting(0, "cubin=$PWD/cubin && cd \"$SOURCE\" && ${NVCC:-nvcc} -std=c++20 -cubin "
                         "-gencode arch=compute_90a,code=sm_90a -I. -Icases -Icases/common "
                         "harness/probes/instructions.cu -o $cubin && "
                         "harness/scripts/timed-regions.sh $cubin | " MAIN_INSTRUCTIONS)
            ->output;
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        for (int count = 1; count <= 4; count *= 4) {
            const path line =
                path_of("<%s_chain, %d>: 256 %s\n", chains[i][0], count, chains[i][1]);
            assert_contains(regions, line.text);
        }
    for (int width = 64; width <= 256; width *= 4)
        for (int waits = 0; waits < 2; waits++) {
            const path line = path_of("<%d, %s>: 16 HGMMA.64x%dx16.F32.BF16\n", width,
                                      waits ? "true" : "false", width);
            assert_contains(regions, line.text);
        }
}
