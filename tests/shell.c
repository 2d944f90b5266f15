#include "tests/shell.h"

#include "harness/base/text.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

static path scratch;

void enter_scratch(void) {
    path here;
    path program;
    const char *temporary = getenv("TMPDIR");
    scratch = path_of("%s/casebook-test-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert(getcwd(here.text, sizeof here.text) && realpath("/proc/self/exe", program.text));
    cr_assert(mkdtemp(scratch.text) && chdir(scratch.text) == 0);
    setenv("SOURCE", here.text, true);
    setenv("PATH", path_of("%s:%s", dirname(program.text), getenv("PATH")).text, true);
    unsetenv("MAKEFLAGS");
}

void leave_scratch(void) {
    transcript removed = run_program((const char *[]){"rm", "-rf", scratch.text, NULL}, NULL);
    free_transcript(&removed);
}

const transcript *run_expecting(int status, const char *format, ...) {
    static transcript latest;
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    free_transcript(&latest);
    latest = run_program((const char *[]){"sh", "-c", line, NULL}, NULL);
    cr_assert_eq(latest.status, status, "`%s` exited with %d, not %d:\n%s%s", line, latest.status,
                 status, latest.output, latest.errors);
    return &latest;
}

void assert_refusal(int status, const char *command, const char *cause) {
    const char *errors = run_expecting(status, "%s", command)->errors;
    assert_contains(errors, cause);
    cr_assert_eq(strchr(errors, '\n'), errors + strlen(errors) - 1, "not one line: %s", errors);
}

void skip_without(const char *program) {
    transcript found =
        run_program((const char *[]){"sh", "-c", "command -v $0", program, NULL}, NULL);
    free_transcript(&found);
    if (found.status != 0)
        cr_skip_test("needs %s", program);
}

void skip_outside_checkout(void) {
    if (!exists(path_of("%s/harness/scripts", getenv("SOURCE")).text))
        cr_skip_test("must be started in the source tree");
}

const char *text_of(const char *file) {
    char *text = NULL;
    failure why;
    cr_assert(read_text(file, &text, &why), "%s", why.text);
    return text;
}

void write_file(const char *file, const char *text) {
    failure why;
    path folder = path_of("%s", file);
    cr_assert(make_folder(dirname(folder.text), &why) && write_text(file, text, &why), "%s",
              why.text);
}

const sheet *sheet_of(const char *file) {
    sheet *read = resize(NULL, 1, sizeof *read);
    failure why;
    cr_assert(read_sheet(file, read, &why), "%s", why.text);
    return read;
}

const row *row_of(const char *file, const char *attempt_stem, const char *keys) {
    const sheet *read = sheet_of(file);
    for (const row *each = read->rows; each < read->rows + read->count; each++)
        if (same_text(each->attempt, attempt_stem) && same_text(each->shape, keys))
            return each;
    cr_assert_fail("%s has no row for %s at %s", file, attempt_stem, keys);
    abort();
}
