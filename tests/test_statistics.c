#include "harness/timing/statistics.h"
#include "tests/support.h"

#include <math.h>

SUITE(statistics);

// The sign test's tables give ranks 4 and 13 of 16, and the extremes of 6.
Test(statistics, the_interval_uses_the_right_ranks) {
    const double samples[] = {9, 2, 16, 4, 11, 6, 7, 8, 1, 10, 5, 12, 13, 14, 15, 3, NAN};
    const estimate of_16 = estimate_median(samples, COUNT_OF(samples));
    cr_assert(of_16.median == 8.5 && of_16.low == 4 && of_16.high == 13 && of_16.greatest == 16);
    const estimate of_6 = estimate_median(samples, 6);
    cr_assert(of_6.median == 7.5 && of_6.low == 2 && of_6.high == 16);
}

Test(statistics, the_interval_holds_the_true_median_95_times_in_100) {
    uint64_t state = 1;
    int held = 0;
    for (int experiment = 0; experiment < 2000; experiment++) {
        double samples[16];
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            samples[i] = exp((double)draw_below(&state, 2001) / 100 - 10); // skewed, with median 1
        const estimate found = estimate_median(samples, COUNT_OF(samples));
        held += found.low <= 1 && 1 <= found.high;
    }
    cr_assert(held >= 1900 && held < 2000, "%d", held);
}
