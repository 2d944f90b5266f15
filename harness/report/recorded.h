// The blocks `measured CASE/NN`, `measured CASE/SUITE`, `readings NAME/PANEL` and `without CASE`,
// which name no run, and so can stand on a page before any has them.
#pragma once

#include "harness/results/folder.h"

// What each run has of it, or a line which says that none does. Returns false, and
// writes nothing, if the request is for another kind of block.
bool write_recorded(FILE *to, const char *request, const run *runs, size_t count);
