// Running the programs as a user does, in a scratch folder.
#pragma once

#include "harness/base/process.h"
#include "harness/results/sheet.h"
#include "tests/support.h"

void enter_scratch(void);
void leave_scratch(void);
#define SCRATCH_SUITE(name)                                                                        \
    TestSuite(name, .init = enter_scratch, .fini = leave_scratch, .timeout = TEST_SECONDS)

// Runs a command line with sh and requires its exit status. `casebook` and `toy` are on its PATH,
// and $SOURCE is the folder that the tests were started in. The result lasts until the next call.
PRINTF_LIKE(2, 3) const transcript *run_expecting(int status, const char *format, ...);

// The command exits with `status`, and its error is one line that contains `cause`.
void assert_refusal(int status, const char *command, const char *cause);

void skip_without(const char *program);
void skip_outside_checkout(void);

const char *text_of(const char *file);
void write_file(const char *file, const char *text);
const sheet *sheet_of(const char *file);
const row *row_of(const char *file, const char *attempt_stem, const char *keys);
