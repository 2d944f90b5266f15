// Two litmus tests, each run by millions of pairs of threads. x and y start as 0.
//
//     message passing    x = 1; fence; y = 1       |  r = y; fence; s = x      weak: r = 1, s = 0
//     store buffering    x = 1; fence; r = y       |  y = 1; fence; s = x      weak: r = 0, s = 0
//
// No interleaving of the two threads gives a weak outcome. A fence forbids it only if its scope
// holds both threads, and for store buffering only if it is fence.sc. A count of 0 where PTX allows
// more proves nothing: another card, or another day, may show it.
#include "harness/probes/lab.cuh"

constexpr int THREADS = 256, PAIRS = 1 << 22;

enum fence_kind { NO_FENCE, ACQ_REL_CTA, ACQ_REL_GPU, SC_CTA, SC_GPU };
static const char *const FENCES[] = {"no fence", "fence.acq_rel.cta", "fence.acq_rel.gpu",
                                     "fence.sc.cta", "fence.sc.gpu"};

template <fence_kind KIND>
DEVICE_FUNCTION void fence() {
    if (KIND == ACQ_REL_CTA)
        asm volatile("fence.acq_rel.cta;" ::: "memory");
    if (KIND == ACQ_REL_GPU)
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
    if (KIND == SC_CTA)
        asm volatile("fence.sc.cta;" ::: "memory");
    if (KIND == SC_GPU)
        asm volatile("fence.sc.gpu;" ::: "memory");
}

DEVICE_FUNCTION void set(uint32_t *word) {
    asm volatile("st.relaxed.gpu.global.u32 [%0], 1;" ::"l"(word) : "memory");
}

DEVICE_FUNCTION uint32_t get(const uint32_t *word) {
    uint32_t value = 0;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

struct litmus {
    bool passes_message, shares_block;
};

// The two threads of a pair are in neighbouring blocks, or neighbouring warps of one. Their words
// are scattered, so that accesses take different routes and one can overtake another.
template <fence_kind KIND>
static __global__ void litmus_kernel(litmus test, uint32_t *words, uint32_t *seen) {
    const uint32_t apart = test.shares_block ? WARP : THREADS, thread = first_item();
    const uint32_t pair = thread / (2 * apart) * apart + thread % apart;
    const bool is_first = thread / apart % 2 == 0;
    uint32_t *x = &words[pair * 0x9e3779b1U % PAIRS],
             *y = &words[PAIRS + pair * 0x85ebca6bU % PAIRS];
    uint32_t *r = &seen[2 * pair], *s = r + 1;
    if (test.passes_message && is_first) {
        set(x);
        fence<KIND>();
        set(y);
    } else if (test.passes_message) {
        const uint32_t flag = get(y);
        fence<KIND>();
        *s = get(x);
        *r = flag;
    } else {
        set(is_first ? x : y);
        fence<KIND>();
        *(is_first ? r : s) = get(is_first ? y : x);
    }
}

static bool forbids(fence_kind kind, litmus test) {
    const bool reaches = kind == ACQ_REL_GPU || kind == SC_GPU || test.shares_block;
    return reaches && (test.passes_message ? kind != NO_FENCE : kind == SC_CTA || kind == SC_GPU);
}

template <fence_kind KIND>
static cb_status try_fence(lab *on, litmus test) {
    static const heading COUNTS[] = {
        {"store buffering", "between the accesses", "weak in 4,194,304"},
        {"message passing", "between the accesses", "weak in 4,194,304"}};
    const heading &in = COUNTS[test.passes_message];
    uint32_t *words = on->out + 2 * PAIRS;
    const uint32_t *seen = nullptr;
    timing ignored;
    TRY(time_on_host(on, 1, &ignored, [&] {
        TRY_CUDA(cudaMemsetAsync(words, 0, 2 * PAIRS * sizeof *words, on->context->stream));
        return launch(on->context, litmus_kernel<KIND>, {2 * PAIRS / THREADS, THREADS}, test, words,
                      on->out);
    }));
    TRY(fetch(on, on->out, 2 * PAIRS, &seen));
    TRY(check_on_host(on, "a load of 0 or 1", seen, 2 * PAIRS,
                      [=](int64_t i) { return seen[i] % 2; }));
    int weak = 0;
    for (int pair = 0; pair < PAIRS; pair++)
        weak += seen[2 * pair] == (uint32_t)test.passes_message && seen[2 * pair + 1] == 0;
    if (weak > 0 && forbids(KIND, test))
        return wrong(on, "%s with %s: %d weak outcomes, which PTX forbids", in.title, FENCES[KIND],
                     weak);
    note_at(on, &in, test.shares_block ? "in one block" : "in two blocks", FENCES[KIND], weak);
    return CB_SUCCESS;
}

static cb_status ordering(lab *on) {
    static const litmus TESTS[] = {{true, false}, {true, true}, {false, false}, {false, true}};
    cb_status (*const fences[])(lab *, litmus) = {try_fence<NO_FENCE>, try_fence<ACQ_REL_CTA>,
                                                  try_fence<ACQ_REL_GPU>, try_fence<SC_CTA>,
                                                  try_fence<SC_GPU>};
    for (const litmus test : TESTS)
        for (const auto try_one : fences)
            TRY(try_one(on, test));
    return CB_SUCCESS;
}

PROBE(ordering, "Which reorderings does this card really show, and which fence stops each?")
