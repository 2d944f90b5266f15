// A final without one of its parts, as a baseline to time it against:
//
//     casebook bench reduce/final n=4096 --against reduce/baseline_without_short_sum
#include "common/study/team.h"
#include "harness/base/text.h"
#include "harness/check/catalog.h"

typedef struct lesser_final {
    const char *study;
    final_part left_out;
} lesser_final;

static cb_status run_without(cb_context *context, void *state, int candidate, const void *args) {
    (void)candidate;
    const lesser_final *of = state;
    leave_out(context, of->left_out);
    const cb_status status =
        find_numbered(find_study(of->study), FINAL_NUMBER)->attempt->run(context, args);
    leave_out(context, NO_PART);
    return status;
}

static void describe(const void *state, int candidate, char *text, size_t size) {
    (void)state, (void)candidate;
    format_text(text, size, "the final, with a part left out");
}

static void keep(void *state) {
    (void)state;
}

#define WITHOUT(case_name, name, part)                                                             \
    static cb_status open_##case_name##name(cb_context *context, const void *args, void **state,   \
                                            int *candidates) {                                     \
        static lesser_final own = {#case_name, part};                                              \
        (void)context, (void)args;                                                                 \
        *state = &own;                                                                             \
        *candidates = 1;                                                                           \
        return CB_SUCCESS;                                                                         \
    }                                                                                              \
    static const baseline case_name##name = {.source = "cases/" #case_name                         \
                                                       "/baseline_without_" #name ".c",            \
                                             .library = "the final",                               \
                                             .open = open_##case_name##name,                       \
                                             .run = run_without,                                   \
                                             .describe = describe,                                 \
                                             .close = keep};                                       \
    REGISTER(BASELINE_RECORD, case_name##name)

WITHOUT(gemm, early_start, THE_EARLY_START)
WITHOUT(gemm, bands, THE_BANDS)
WITHOUT(gemm, deep_ring, THE_DEEP_RING)
WITHOUT(gemm, turns, THE_TURNS)
WITHOUT(gemm, extra_blocks, THE_EXTRA_BLOCKS)
WITHOUT(conv, halos, THE_HALOS)
WITHOUT(conv, patches, THE_PATCHES)
WITHOUT(conv, extra_blocks, THE_EXTRA_BLOCKS)
WITHOUT(transpose, early_start, THE_EARLY_START)
WITHOUT(transpose, aligned, THE_ALIGNED_PATH)
WITHOUT(transpose, skinny, THE_SKINNY_PATH)
WITHOUT(transpose, small, THE_SMALL_PATH)
WITHOUT(reduce, early_start, THE_EARLY_START)
WITHOUT(reduce, short_sum, THE_SHORT_SUM)
WITHOUT(allgather, packets, THE_PACKETS)
WITHOUT(allgather, registered, THE_REGISTERED_PATH)
