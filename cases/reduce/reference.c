#include "reduce/reference.h"

#include "reduce/case.h"

#include <string.h>

void reduce_cpu_reference(const void *args) {
    const cb_sum_args *job = args;
    long long tallies[TALLIES] = {0};
    uint32_t bits = 0;
    for (int64_t i = 0; i < job->n; i++) {
        memcpy(&bits, &job->in[i], sizeof bits);
        tally(tallies, bits);
    }
    bits = rounded_bits(tallies, job->n);
    memcpy(job->out, &bits, sizeof bits);
}
