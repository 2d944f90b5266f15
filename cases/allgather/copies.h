// For the attempts that leave the work to the copy engines, and for the baseline.
#pragma once

#include "allgather/case.h"

BEGIN_C

// On the rank's stream.
cb_status copy_for(cb_context *leader, int rank, void *to, const void *from, size_t bytes);

// Each rank has an event. await_rank() makes one rank's stream wait for another's latest signal.
cb_status signal_from(cb_context *leader, int rank);
cb_status await_rank(cb_context *leader, int rank, int other);

// No rank's stream goes on until all have come this far.
cb_status meet_by_events(cb_context *leader, int ranks);

// Lets each rank's kernels and copy engines reach the others' memory, or says which cannot.
cb_status allow_peers(cb_context *leader, int ranks);

END_C
