#include "harness/base/supervise.h"
#include "harness/base/text.h"
#include "tests/support.h"

#include <unistd.h>

SUITE(supervise);

static bool stall_in_the_second(void *state, size_t job, void *result) {
    (void)state;
    if (job == 1)
        sleep(30);
    *(size_t *)result = 10 + job;
    return true;
}

static bool write_down(void *state, size_t job, void *result, const char *lost, bool timed_out) {
    append_text(state, 100, "%zu:%zu:%s:%d ", job, *(size_t *)result, lost ? lost : "", timed_out);
    return true;
}

Test(supervise, a_job_that_never_answers_is_killed_and_the_rest_go_on) {
    char log[100] = "";
    failure why;
    cr_assert(
        supervise(&(workload){3, sizeof(size_t), 2, log, stall_in_the_second, write_down}, &why));
    cr_assert_str_eq(log, "0:10::0 1:0:no answer after 2 s:1 2:12::0 ");
}
