// Division by a multiplication and a shift, against the real thing.
#include "harness/platform.h"
#include "tests/specimens.h"

#include <limits.h>
#include <stdlib.h>

SUITE(division);

// A multiplier that is too large shows first just under the last multiple, and one too small at it.
static void assert_divides(cb_context *context, int divisor) {
    const int last = INT_MAX / divisor * divisor;
    const int dividends[] = {0, 1, divisor - 1, divisor, last - 1, last, INT_MAX - 1, INT_MAX};
    enum { COUNT = COUNT_OF(dividends) };
    const int zeros[COUNT][2] = {0};
    void *answers = device_copy_of(context, zeros, sizeof zeros);
    assert_success(divide_each(context, device_copy_of(context, dividends, sizeof dividends), COUNT,
                               divisor, answers));
    int(*found)[2] = host_copy_of(context, answers, sizeof zeros);
    for (int i = 0; i < COUNT; i++)
        cr_assert(found[i][0] == dividends[i] / divisor && found[i][1] == dividends[i] % divisor,
                  "%d / %d is not %d with %d over", dividends[i], divisor, found[i][0],
                  found[i][1]);
    free(found);
}

Test(division, is_exact_at_the_edges_of_its_range) {
    cb_context *context = context_for(TURING);
    uint64_t state = 1;
    for (int power = 1; power <= INT_MAX / 2; power *= 2) {
        assert_divides(context, 2 * power - 1);
        assert_divides(context, 2 * power);
        assert_divides(context, 2 * power + 1);
        assert_divides(context, 2 * power + (int)draw_below(&state, 2 * (uint64_t)power));
    }
    assert_divides(context, INT_MAX);
}

Test(division, every_reciprocal_is_correctly_rounded) {
    cb_context *context = context_for(TURING);
    void *wrong = device_copy_of(context, &(unsigned){0}, sizeof(unsigned));
    for (int exponent = 0; exponent < 125; exponent += platform_is_model() ? 124 : 1)
        assert_success(count_wrong_reciprocals(context, exponent, wrong));
    unsigned *found = host_copy_of(context, wrong, sizeof *found);
    cr_assert_eq(*found, 0);
    free(found);
}
