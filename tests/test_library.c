// What notes/library.md promises of every final.
#include "harness/platform.h"
#include "tests/trials.h"

#include <pthread.h>

SUITE(library);

// Between them they split K, repack, and launch one kernel with different amounts of shared memory.
static const char *const CALLS[][2] = {
    {"gemm/final", "m=64 n=128 k=4096"}, {"gemm/final", "m=300 n=400 k=101 bias=1"},
    {"gemm/final", "m=256 n=256 k=128"}, {"transpose/final", "rows=65 cols=130"},
    {"reduce/final", "n=100000"},        {"conv/final", "n=1 h=9 w=9 c=64 k=64 r=3 s=3"},
};

static cb_status replay(cb_context *context, const void *graph, const void *args) {
    (void)args;
    return status_of(cudaGraphLaunch((cudaGraphExec_t)graph, context->stream), "replaying");
}

Test(library, a_captured_call_can_be_replayed_on_new_data) {
    cb_context *context = context_for(TURING);
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        const trial tried = trial_of(CALLS[i][0], CALLS[i][1]);
        fixture buffers;
        cudaGraph_t graph = NULL;
        cudaGraphExec_t runnable = NULL;
        assert_success(fixture_open(&buffers, context, &tried.shape, 1));
        assert_cuda(cudaStreamBeginCapture(context->stream, cudaStreamCaptureModeGlobal));
        assert_success(tried.entry->attempt->run(context, &buffers.args));
        assert_cuda(cudaStreamEndCapture(context->stream, &graph));
        assert_cuda(cudaGraphInstantiate(&runnable, graph, 0));
        const verdict found =
            check_inputs(&buffers, (contender){replay, runnable}, NULL, QUICK_INPUTS);
        cr_assert_eq(found.outcome, EXACT, "%s at %s: %s", CALLS[i][0], CALLS[i][1], found.text);
    }
}

Test(library, a_context_is_not_created_inside_a_capture) {
    cb_context *context = context_for(TURING), *second = NULL;
    assert_cuda(cudaStreamBeginCapture(context->stream, cudaStreamCaptureModeGlobal));
    cr_assert_eq(cb_context_create(&second, context->stream), CB_INVALID_ARGUMENT);
    assert_contains(cb_last_error(), "before the capture");
}

typedef struct worker {
    pthread_t thread;
    cb_context *checker, *caller; // the harness's own use of a context takes no turns
    trial tried;
    verdict found;
} worker;

static cb_status call_often(cb_context *checker, const void *self, const void *args) {
    const worker *own = self;
    TRY_CUDA(cudaStreamSynchronize(checker->stream));
    for (int call = 0; call < 200; call++)
        TRY(own->tried.entry->attempt->run(own->caller, args));
    return status_of(cudaStreamSynchronize(own->caller->stream), "running the calls");
}

static void *work(void *self) {
    worker *own = self;
    fixture buffers = {0};
    own->found = prepare_fixture(&buffers, own->checker, &own->tried.shape, 1);
    if (own->found.outcome == EXACT)
        own->found = check_inputs(&buffers, (contender){call_often, own}, NULL, QUICK_INPUTS);
    return NULL;
}

Test(library, threads_may_have_their_own_contexts_or_share_one) {
    if (platform_is_model())
        cr_skip_test("the CPU model has one host thread");
    cb_context *shared = context_for(TURING);
    worker workers[2 * COUNT_OF(CALLS)];
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        workers[i] = (worker){.checker = context_for(TURING),
                              .tried = trial_of(CALLS[i / 2][0], CALLS[i / 2][1])};
        workers[i].caller = i % 2 ? shared : workers[i].checker;
    }
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        cr_assert_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < COUNT_OF(workers); i++) {
        pthread_join(workers[i].thread, NULL);
        cr_expect_eq(workers[i].found.outcome, EXACT, "%s: %s", CALLS[i / 2][1],
                     workers[i].found.text);
    }
}
