// casebook unlock
#include "harness/cli/options.h"
#include "harness/clocks/lock.h"

static exit_status unlock(const options *given, failure *why) {
    (void)given;
    return release_abandoned_locks(why) ? EXIT_AS_EXPECTED : why->status;
}

const command UNLOCK_COMMAND = {
    .name = "unlock",
    .summary =
        "Releases a clock lock that a killed run left. It resets no lock but one recorded as ours.",
    .arguments = "",
    .options = "",
    .examples = "  sudo casebook unlock\n",
    .run = unlock,
};
