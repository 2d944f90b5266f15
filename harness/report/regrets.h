// The block `regrets FOLDER,...`: how well the built-in cost model chooses among the plans that
// `casebook tune` timed, at the shapes that were held out of the fit.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Returns false if the request is for another kind of block, or a folder has no such times.
bool write_regrets(FILE *to, const char *request);
