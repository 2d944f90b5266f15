// All-gather: every rank receives every rank's bytes, in the order of the ranks.
#include "allgather/case.h"

#include <stdio.h>
#include <string.h>

static const shape_key KEYS[] = {
    [GATHER_RANKS] = {"ranks"},
    [GATHER_BYTES] = {"bytes"},
    [GATHER_INPLACE] = {"inplace", "0", .choices = "0|1"},
    [GATHER_REGISTERED] = {"registered", "1", .choices = "0|1"},
    [GATHER_LATE] = {"late", "none"},
    {NULL},
};

static const exact_input INPUTS[] = {
    [RANDOM_BYTES] = {"random bytes"},
    [OTHER_BYTES] = {"other random bytes"},
    [ZEROS] = {"zeros"},
    [SIGN_BITS] = {"words of 0x80000000"},
    [ALL_ONES] = {"all ones"},
    {NULL},
};

static const char *const CHECKS[] = {
    "ranks=1 bytes=4096",
    "ranks=2 bytes=16",
    "ranks=3 bytes=20000 late=1",
    "ranks=8 bytes=1024",
    NULL,
};

static const char *const EDGE_CHECKS[] = {
    "ranks=1 bytes=100001 registered=0",
    "ranks=2 bytes=0",
    "ranks=2 bytes=1",
    "ranks=3 bytes=2047 offset=1",
    "ranks=3 bytes=4100 inplace=1",
    "ranks=4 bytes=40004",
    "ranks=2 bytes=140001 offset=3 inplace=1 late=0",
    "ranks=2 bytes=400003 registered=0 late=1",
    "ranks=8 bytes=33333 registered=0 inplace=1",
    "ranks=8 bytes=16373700",
    "ranks=2 bytes=2147483653 registered=0",
    NULL,
};

static const char *const QUICK_SUITE[] = {
    "ranks=8 bytes=1024",
    "ranks=8 bytes=65536",
    "ranks=8 bytes=16777216",
    NULL,
};

// For ranks that share one GPU.
static const target FULL_SUITE[] = {
    {"ranks=8 bytes=1024", "one GPU", "median_us", 5.0},
    {"ranks=8 bytes=65536", "one GPU", "ratio", 2.00},
    {"ranks=8 bytes=16777216", "one GPU", "limit_share", 0.80},
    {"ranks=8 bytes=16373700", "one GPU", "limit_share", 0.74},
    {"ranks=2 bytes=134217728", "one GPU", "limit_share", 0.84},
    {NULL},
};

static int ranks_in(const shape *of) {
    return (int)of->value[GATHER_RANKS];
}

static cb_status settle(shape *parsed) {
    const int64_t ranks = parsed->value[GATHER_RANKS];
    if (ranks < 1 || ranks > CB_MAX_RANKS)
        return refuse(CB_INVALID_ARGUMENT, "ranks=%lld is out of range; give 1 to %d",
                      (long long)ranks, CB_MAX_RANKS);
    if (parsed->value[GATHER_LATE] >= ranks)
        return refuse(CB_INVALID_ARGUMENT, "late names no rank; give 0 to %d", (int)ranks - 1);
    return CB_SUCCESS;
}

// The inputs, unless it is in place, and then the outputs.
static int operands_of(const shape *of, operand *operands) {
    static const char *const names[2][CB_MAX_RANKS] = {
        {"in0", "in1", "in2", "in3", "in4", "in5", "in6", "in7"},
        {"out0", "out1", "out2", "out3", "out4", "out5", "out6", "out7"}};
    const int64_t bytes = of->value[GATHER_BYTES];
    const bool in_place = of->value[GATHER_INPLACE];
    int count = 0;
    for (int rank = 0; rank < ranks_in(of) && !in_place; rank++)
        operands[count++] =
            (operand){names[0][rank], ROLE_READ, 1, false, 1, bytes, bytes, NULL, rank};
    for (int rank = 0; rank < ranks_in(of); rank++)
        operands[count++] = (operand){names[1][rank],
                                      in_place ? ROLE_UPDATED : ROLE_WRITTEN,
                                      1,
                                      false,
                                      ranks_in(of),
                                      bytes,
                                      bytes,
                                      NULL,
                                      rank};
    return count;
}

static void bind(const shape *of, const operand *operands, void *args) {
    gather_args *gather = args;
    const bool in_place = of->value[GATHER_INPLACE];
    *gather = (gather_args){ranks_in(of), (int)of->value[GATHER_LATE], of->value[GATHER_REGISTERED],
                            of->value[GATHER_BYTES]};
    for (int rank = 0; rank < gather->ranks; rank++) {
        gather->out[rank] = operands[(in_place ? 0 : gather->ranks) + rank].data;
        gather->in[rank] =
            in_place ? gather->out[rank] + rank * gather->bytes : operands[rank].data;
    }
}

static cost cost_in(const shape *of) {
    const double all = (double)of->value[GATHER_BYTES] * ranks_in(of);
    return (cost){0, all, all * (ranks_in(of) - (int)of->value[GATHER_INPLACE])};
}

static void cpu_reference(const void *args) {
    const gather_args *gather = args;
    for (int to = 0; to < gather->ranks; to++)
        for (int from = 0; from < gather->ranks; from++)
            memmove(gather->out[to] + from * gather->bytes, gather->in[from], gather->bytes);
}

static cb_status gpu_reference(cb_context *context, const void *args) {
    const gather_args *gather = args;
    for (int i = 0; i < gather->ranks * gather->ranks; i++) {
        const int from = i % gather->ranks;
        char *segment = gather->out[i / gather->ranks] + from * gather->bytes;
        if (segment != gather->in[from])
            TRY_CUDA(cudaMemcpyAsync(segment, gather->in[from], gather->bytes,
                                     cudaMemcpyDeviceToDevice, context->stream));
    }
    return CB_SUCCESS;
}

static void random_shape(uint64_t *state, bool small, char text[SHAPE_TEXT]) {
    const int ranks = 2 + (int)draw_below(state, CB_MAX_RANKS - 1);
    int used = snprintf(text, SHAPE_TEXT, "ranks=%d bytes=%d", ranks,
                        (int)draw_size(state, small ? 150000 : 1 << 24));
    static const char *const extras[] = {"inplace=1", "registered=0", "late=1", "offset=5"};
    for (size_t i = 0; small && i < COUNT_OF(extras); i++)
        if (draw_below(state, 3) == 0)
            used += snprintf(text + used, SHAPE_TEXT - used, " %s", extras[i]);
}

// 1 KiB to 1 GiB a rank in steps of four, on 2, 4 and 8 ranks.
static bool sweep_shape(size_t index, char text[SHAPE_TEXT]) {
    enum { SIZES = 11 };
    snprintf(text, SHAPE_TEXT, "ranks=%d bytes=%d", 2 << index / SIZES,
             1024 << 2 * (index % SIZES));
    return index < 3 * SIZES;
}

// The two bandwidths are those of nccl-tests. On one card the second would mean nothing.
static void describe_setting(const shape *of, int devices, double microseconds,
                             char text[SHAPE_TEXT]) {
    const int ranks = ranks_in(of);
    const double algorithm = (double)of->value[GATHER_BYTES] * ranks / microseconds / 1e3;
    if (devices < ranks || ranks == 1)
        snprintf(text, SHAPE_TEXT, "ranks share %d GPU%s", devices, devices > 1 ? "s" : "");
    else
        snprintf(text, SHAPE_TEXT, "a GPU a rank: algorithm %.0f GB/s and bus %.0f GB/s%s",
                 algorithm, algorithm * (ranks - 1) / ranks,
                 of->value[GATHER_REGISTERED] ? "; ours registered, NCCL's not" : "");
}

static int64_t bytes_of_eight(const shape *of) {
    const bool is_usual =
        ranks_in(of) == 8 && of->value[GATHER_REGISTERED] && of->value[GATHER_LATE] < 0;
    return is_usual && gather_accepts_plain(of) == CB_SUCCESS ? of->value[GATHER_BYTES] : 0;
}

cb_status gather_accepts_plain(const shape *of) {
    if (of->value[GATHER_INPLACE] || of->value[KEY_OFFSET] || of->value[GATHER_BYTES] % 16)
        return refuse(CB_UNSUPPORTED, "needs a multiple of 16 bytes, aligned and not in place; "
                                      "allgather/final takes anything");
    return CB_SUCCESS;
}

cb_status gather_accepts_spinning(const shape *of) {
    if (ranks_in(of) > 1 && kernels_are_serialised())
        return refuse(
            CB_UNSUPPORTED,
            "its ranks wait for each other, and this tool runs one kernel at a time; give ranks=1");
    return CB_SUCCESS;
}

static const study allgather = {
    .name = "allgather",
    .summary = "every rank receives every rank's bytes",
    .keys = KEYS,
    .settle = settle,
    .operands = operands_of,
    .bind = bind,
    .inputs = INPUTS,
    .fill = gather_fill,
    .cpu_reference = cpu_reference,
    .gpu_reference = gpu_reference,
    .checks = CHECKS,
    .edge_checks = EDGE_CHECKS,
    .quick_suite = QUICK_SUITE,
    .full_suite = FULL_SUITE,
    .random_shape = random_shape,
    .ladder_shape = "ranks=8 bytes=16777216",
    .size_label = "bytes a rank",
    .size = bytes_of_eight,
    .ranks = ranks_in,
    .cost = cost_in,
    .sweep_shape = sweep_shape,
    .describe_setting = describe_setting,
};
REGISTER(STUDY_RECORD, allgather)
