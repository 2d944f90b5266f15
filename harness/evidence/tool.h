// Running `casebook once` under one of NVIDIA's tools, and keeping what that shows.
#pragma once

#include "harness/base/process.h"
#include "harness/check/device.h"
#include "harness/results/machine.h"

// `tool` is its name and options and `subject` is once's arguments; both end with null. A null
// subject runs the tool alone. Fails only if the tool is missing; free the transcript either way.
bool run_tool(const char *const *tool, const char *const *subject, device_choice device,
              transcript *ran, failure *why);

// The same for Nsight Compute, on the calls that `once` marks, with the clocks left alone.
bool run_ncu(const char *const *options, const char *const *subject, device_choice device,
             transcript *ran, failure *why);

// Fails, with the reason why that run has no profile.
bool explain_ncu(const transcript *ran, failure *why);

// Creates evidence/ in `out`, or in the card's local results if that is null.
bool open_evidence(const char *out, const machine *on, path *folder, failure *why);

// The line that says where a piece of evidence comes from.
void write_provenance(FILE *to, const machine *on);
