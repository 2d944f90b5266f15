#include "harness/timing/statistics.h"

#include "harness/base/text.h"

#include <math.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Each sample lies under the true median as a coin falls, so the count of those is binomial.
// Returns how many samples the interval can leave out at each end.
static size_t samples_to_drop(size_t count) {
    double chance = pow(0.5, (double)count);
    double tail = chance;
    for (size_t dropped = 0;; dropped++) {
        chance *= (double)(count - dropped) / (double)(dropped + 1);
        tail += chance;
        if (tail > 0.025)
            return dropped;
    }
}

estimate estimate_median(const double *samples, size_t count) {
    double sorted[MOST_SAMPLES];
    size_t kept = 0;
    for (size_t i = 0; i < count && kept < MOST_SAMPLES; i++)
        if (!isnan(samples[i]))
            sorted[kept++] = samples[i];
    if (kept == 0)
        return (estimate){NAN, NAN, NAN, NAN, NAN};
    qsort(sorted, kept, sizeof *sorted, ascending);
    const size_t dropped = samples_to_drop(kept);
    return (estimate){(sorted[(kept - 1) / 2] + sorted[kept / 2]) / 2, sorted[dropped],
                      sorted[kept - 1 - dropped], sorted[0], sorted[kept - 1]};
}

double tidy(double value) {
    char digits[32];
    FORMAT(digits, "%.5g", value);
    return strtod(digits, NULL);
}
