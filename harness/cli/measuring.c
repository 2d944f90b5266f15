#include "harness/cli/measuring.h"

bool begin_measuring(const options *given, const plan *planned, measuring *begun, failure *why) {
    survey found;
    if (!require_gpu(why) || !begin_session(given, planned, &found, why) ||
        !open_nvml(found.bus_id, &begun->nvml, why))
        return false;
    describe_from_nvml(&begun->nvml, &found.machine);
    if (!open_destination(&begun->destination, given->out, &found.machine, why) ||
        !begin_clock_policy(given->clock, &begun->nvml, given->device, &begun->clock, why))
        return false;
    printf("Timing on the %s.\n", fact_of(&found.machine, "gpu"));
    return true;
}

exit_status status_of_measuring(const measuring *done, score final, failure *why) {
    const exit_status status = status_of_score(final, why);
    if (status != EXIT_AS_EXPECTED || done->slipped == 0)
        return status;
    record_failure(why, EXIT_DIFFERS,
                   "the clock slipped from %u MHz in %zu rows; choose a lower one", done->clock.mhz,
                   done->slipped);
    return why->status;
}

exit_status end_measuring(measuring *ended, exit_status status) {
    failure stuck;
    if (release_clock(&ended->clock.lock, &stuck))
        return status;
    // Printed here, because main() keeps quiet after an interrupt and this must not be missed.
    fprintf(stderr, "casebook: %s\n", stuck.text);
    return stuck.status;
}
