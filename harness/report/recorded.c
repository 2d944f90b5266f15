#include "harness/report/recorded.h"

#include "harness/base/text.h"
#include "harness/report/figures.h"
#include "harness/report/markdown.h"
#include "harness/report/panels.h"
#include "harness/report/tables.h"
#include "harness/timing/suite.h"

#include <stdlib.h>
#include <string.h>

static void write_without(FILE *to, const char *case_name, const run *runs, size_t count) {
    const path prefix = path_of("%s/baseline_without_", case_name);
    bool begun = false;
    for (const run *in = runs; in < runs + count; in++) {
        for (const row *each = in->rows; each < in->rows + in->count; each++) {
            if (!is_timed(each) || !is_final(each) || !starts_with(each->baseline, prefix.text))
                continue;
            if (!begun) {
                WRITE_CELLS(to, "Left out", "Shape", "Card", "Timing", "With it (µs)",
                            "Without (µs)", "Ratio (95% interval)");
                write_rule(to, "llllrrr");
            }
            begun = true;
            WRITE_CELLS(to, each->baseline + strlen(prefix.text), shape_of(each).text,
                        label_of(in).text, each->timing, figure_of(each->median_us).text,
                        figure_of(each->baseline_us).text, ratio_with_interval(each).text);
        }
    }
    if (!begun)
        fputs("*No recorded run has timed this final without its parts.*\n", to);
}

// An attempt's rung, or with no attempt the final's suite, in each run of a real card that has it.
static bool write_each(FILE *to, const study *of, const entry *rung, const char *suite,
                       const run *runs, size_t count) {
    bool begun = false;
    for (const run *in = runs; in < runs + count; in++) {
        view found;
        if (is_imitation(&in->machine) || !find_view(in, of->name, &found))
            continue;
        draft part;
        if (rung)
            write_rung(begin_draft(&part), &found, rung->number, true);
        else
            write_shapes_table(begin_draft(&part), &found, FINAL_NUMBER, suite);
        if (*end_draft(&part)) {
            fprintf(to, "%s%s", begun ? "\n" : "", part.text);
            begun = true;
        }
        free(part.text);
        close_view(&found);
    }
    return begun;
}

static bool write_measured(FILE *to, const char *case_name, const char *subject, const run *runs,
                           size_t count) {
    const study *of = find_study(case_name);
    char *end = NULL;
    const long number = strtol(subject, &end, 10);
    const entry *rung = of && !*end ? find_numbered(of, (int)number) : NULL;
    if (!of || !(rung || targets_of(of, subject)))
        return false;
    if (write_each(to, of, rung, subject, runs, count))
        return true;
    fputs("**No run is recorded.** ", to);
    if (rung)
        write_command(to, rung, ISOLATED, NULL);
    else
        fprintf(to, "`casebook bench %s/final --suite %s --isolated`", of->name, subject);
    fputc('\n', to);
    return true;
}

bool write_recorded(FILE *to, const char *request, const run *runs, size_t count) {
    char name[64];
    char title[64];
    if (sscanf(request, "without %63s", name) == 1) {
        write_without(to, name, runs, count);
        return true;
    }
    if (sscanf(request, "measured %63[^/ ]/%63s", name, title) == 2)
        return write_measured(to, name, title, runs, count);
    if (sscanf(request, "readings %63[^/ ]/%63s", name, title) != 2)
        return false;
    const long before = ftell(to);
    for (const run *each = runs; each < runs + count; each++)
        write_panel(to, each, 1, name, title);
    if (ftell(to) == before)
        fprintf(to, "*No recorded run has the panel `%s` of the probe `%s`.*\n", title, name);
    return true;
}
