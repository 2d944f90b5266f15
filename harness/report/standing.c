#include "harness/report/standing.h"

#include "harness/base/text.h"
#include "harness/report/comparison.h"
#include "harness/report/markdown.h"
#include "harness/timing/suite.h"

#include <math.h>
#include <stdlib.h>

static bool meets_the_vendor(const row *of) {
    return is_timed(of) && is_final(of) && !is_duel(of) && of->ratio > 0;
}

// Over one suite, or with null over all three.
static tally tally_of_suite(const view *of, const char *suite) {
    tally found = {0};
    for (const row *each = of->begin; each < of->end; each++) {
        const target *goal = target_at(of->study, each->shape);
        if (meets_the_vendor(each) && is_standard(of, each) && goal && is_wanted(of, goal, suite))
            add_to_tally(&found, each);
    }
    return found;
}

// A product's mean leaves out the shapes at which the vendor falls off a cliff.
static tally typical_tally(const view *of) {
    const tally models = tally_of_group(of, "models"), round = tally_of_group(of, "mean");
    return models.count ? models : round.count ? round : tally_of_suite(of, "full");
}

typedef struct standing {
    const run *run;
    const row *top;
    tally typical, all;
} standing;

static int strongest_first(const void *a, const void *b) {
    const double first = fmax(mean_of(&((const standing *)a)->typical), 0);
    const double second = fmax(mean_of(&((const standing *)b)->typical), 0);
    return (first < second) - (first > second);
}

static void write_standing(FILE *to, const standing *of) {
    const row *top = of->top, *worst = &of->all.worst;
    WRITE_CELLS(
        to, top->case_name, path_of("%s, clock %s", label_of(of->run).text, top->clock).text,
        path_of("%s%s", baseline_name_of(top).text, setting_of(top).text).text,
        path_of("%s on %zu shapes", ratio_of(mean_of(&of->typical)).text, of->typical.count).text,
        of->all.count ? path_of("%s at %s", ratio_of(worst->ratio).text, worst->shape).text : "-",
        path_of("%s, %s %s at %s", percent_of(top->limit_share).text,
                figure_of(speed_of(top, top->median_us)).text, speed_unit_of(top), top->shape)
            .text);
}

void write_headline(FILE *to, const run *runs, size_t count) {
    standing *lines = NULL;
    size_t lined = 0;
    for (const run *in = runs; in < runs + count; in++)
        for (view each = {in}; next_view(&each);) {
            if (!each.top || !is_final(each.top))
                continue;
            const standing line = {.run = in,
                                   .top = each.top,
                                   .typical = typical_tally(&each),
                                   .all = tally_of_suite(&each, NULL)};
            if (line.typical.count > 0)
                *PUSH(lines, lined) = line;
        }
    if (lined == 0)
        return;
    qsort(lines, lined, sizeof *lines, strongest_first);
    WRITE_CELLS(to, "Final", "Card", "Against", "Mean ratio", "Least ratio", "Of the limit");
    write_rule(to, "llllll");
    for (size_t i = 0; i < lined; i++)
        write_standing(to, &lines[i]);
    free(lines);
}

static bool is_first_loss(const run *runs, const run *owner, const row *of) {
    for (const run *each = runs; each < owner; each++)
        if (counterpart(each, of) && counterpart(each, of)->ratio < 1)
            return false;
    return meets_the_vendor(of) && of->ratio < 1;
}

static int worst_first(const void *a, const void *b) {
    const row *first = *(const row *const *)a, *second = *(const row *const *)b;
    return first->ratio != second->ratio ? (first->ratio > second->ratio ? 1 : -1)
                                         : compare_rows(first, second);
}

static void add_loss(grid_of_text *table, const run *runs, size_t count, const row *loss) {
    const target *goal = target_at(find_study(loss->case_name), loss->shape);
    add_cell(table, "%s", loss->case_name);
    add_cell(table, "%s", loss->shape);
    add_cell(table, "%s", goal ? goal->group : "-");
    add_cell(table, "%s", timing_in_words(timing_of(loss)));
    for (const run *each = runs; each < runs + count; each++) {
        const row *own = counterpart(each, loss);
        add_cell(table, "%s", figure_of(own ? own->median_us : NAN).text);
        add_cell(table, "%s", ratio_of(own ? own->ratio : NAN).text);
    }
}

void write_losses(FILE *to, const run *runs, size_t count, const char *case_name) {
    const row **losses = NULL;
    size_t lost = 0;
    grid_of_text table = {0};
    add_cell(&table, "final");
    add_cell(&table, "shape");
    add_cell(&table, "group");
    add_cell(&table, "timing");
    for (const run *in = runs; in < runs + count; in++) {
        add_cell(&table, "%s: µs", label_of(in).text);
        add_cell(&table, "ratio");
        for (const row *each = in->rows; each < in->rows + in->count; each++)
            if ((!*case_name || same_text(each->case_name, case_name)) &&
                is_first_loss(runs, in, each))
                *PUSH(losses, lost) = each;
    }
    table.columns = table.count;
    if (lost > 0)
        qsort((void *)losses, lost, sizeof(row *), worst_first);
    else
        fputs("None.\n", to);
    for (size_t i = 0; i < lost; i++)
        add_loss(&table, runs, count, losses[i]);
    write_aligned(to, &table);
    free((void *)losses);
}

static void write_card(FILE *to, const run *of) {
    name_list contents = {0};
    name_list timings = {0};
    name_list clocks = {0};
    name_list commits = {0};
    for (view each = {of}; next_view(&each);) {
        if (!each.top)
            continue;
        add_name(&contents, each.top->case_name);
        add_name(&timings, timing_in_words(each.timing));
        add_name(&clocks, each.top->clock);
        add_name(&commits, each.top->commit);
    }
    if (of->probe_count > 0)
        add_name(&contents, "probes");
    const machine *on = &of->machine;
    WRITE_CELLS(to, of->name.text, card_of(on).text, fact_of(on, "sms"), fact_of(on, "l2"),
                list_of(&contents).text, list_of(&timings).text, list_of(&clocks).text,
                list_of(&commits).text);
}

void write_cards(FILE *to, const run *runs, size_t count) {
    WRITE_CELLS(to, "Run", "Card", "SMs", "L2", "Holds", "Timing", "Clock", "Commit");
    write_rule(to, "llrrllll");
    for (size_t i = 0; i < count; i++)
        write_card(to, &runs[i]);
}
