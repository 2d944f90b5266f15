#pragma once

#include <stddef.h>

enum { MOST_SAMPLES = 64, FEWEST_SAMPLES = 6 }; // with fewer, no interval reaches 95%

typedef struct estimate {
    double median, low, high; // the median, and an interval that holds the true one 95 times in 100
    double least, greatest;
} estimate;

// Assumes nothing about the distribution. Samples that are NaN are left out.
estimate estimate_median(const double *samples, size_t count);

// To five significant digits, which is finer than any timing repeats.
double tidy(double value);
