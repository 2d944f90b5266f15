#include "harness/report/view.h"

#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/timing/suite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const row *counterpart(const run *in, const row *of) {
    const row *found =
        in->count ? bsearch(of, in->rows, in->count, sizeof(row), compare_rows) : NULL;
    return found && is_timed(found) ? found : NULL;
}

bool is_standard(const view *in, const row *of) {
    return timing_of(of) == in->timing && !is_duel(of);
}

// Isolated calls, unless more attempts were timed back to back.
static timing_kind usual_timing(const view *of) {
    size_t attempts[TIMINGS + 1] = {0};
    const char *counted[TIMINGS + 1] = {"", "", "", ""};
    for (const row *each = of->begin; each < of->end; each++) {
        const timing_kind kind = timing_of(each);
        if (is_duel(each) || same_text(counted[kind], each->attempt))
            continue;
        attempts[kind]++;
        counted[kind] = each->attempt;
    }
    return attempts[ISOLATED] > 0 && attempts[ISOLATED] >= attempts[BURST] ? ISOLATED : BURST;
}

static bool is_plotted(const view *in, const row *of) {
    return is_standard(in, of) && !starts_with(of->attempt, "baseline");
}

static int by_shape(const void *a, const void *b) {
    return strverscmp((*(const row *const *)a)->shape, (*(const row *const *)b)->shape);
}

// The shape with the most timed attempts. The case's own choice wins if two attempts ran there.
static const char *ladder_shape(const view *of) {
    const row **timed = NULL;
    size_t count = 0;
    for (const row *each = of->begin; each < of->end; each++)
        if (is_plotted(of, each) && is_timed(each))
            *PUSH(timed, count) = each;
    if (count > 0)
        qsort((void *)timed, count, sizeof(row *), by_shape);
    const char *best = "";
    size_t best_score = 0;
    for (size_t i = 0, streak = 0; i < count; i++) {
        streak = i > 0 && same_text(timed[i]->shape, timed[i - 1]->shape) ? streak + 1 : 1;
        const bool preferred = of->study && same_text(timed[i]->shape, of->study->ladder_shape);
        const size_t score = preferred && streak > 1 ? SIZE_MAX : 2 * streak + preferred;
        if (score >= best_score) {
            best = timed[i]->shape;
            best_score = score;
        }
    }
    free((void *)timed);
    return best;
}

bool is_wanted(const view *in, const target *goal, const char *suite) {
    return !suite || (goal && is_in_suite(in->study, suite, goal->group));
}

const attempt *record_of(const view *in, const row *of) {
    const entry *found = in->study ? find_entry(in->study, of->attempt) : NULL;
    return found ? found->attempt : NULL;
}

const entry *timed_ancestor(const view *in, const row *of) {
    return exact_ancestor(in->study ? find_entry(in->study, of->attempt) : NULL);
}

const row *row_at(const view *in, const char *attempt_stem, const char *keys) {
    for (const row *each = in->begin; each < in->end; each++)
        if (is_standard(in, each) && same_text(each->attempt, attempt_stem) &&
            same_text(each->shape, keys))
            return each;
    return NULL;
}

step step_at(const view *in, const row *of) {
    if (!of || !is_timed(of))
        return (step){0};
    const entry *ancestor = timed_ancestor(in, of);
    row wanted = *of;
    FORMAT(wanted.attempt, "%s", ancestor ? ancestor->stem : "");
    return (step){of, ancestor ? counterpart(in->run, &wanted) : NULL};
}

bool is_showcase(const view *in, const row *of) {
    const attempt *record = is_timed(of) && !is_duel(of) ? record_of(in, of) : NULL;
    return record && record->showcase && same_text(of->shape, record->showcase) &&
           !(in->top && same_text(of->shape, in->top->shape));
}

path circumstances_of(const view *in, const row *of) {
    return is_standard(in, of)
               ? shape_of(of)
               : path_of("%s, %s", shape_of(of).text, timing_in_words(timing_of(of)));
}

// A shape that is drawn twice has one row, and counts once.
static size_t rows_of_seed(const view *of, uint64_t seed, const row *rows[MOST_SWEPT]) {
    size_t count = 0;
    char keys[SHAPE_TEXT];
    for (size_t index = 0;
         of->study && count < MOST_SWEPT && suite_shape(of->study, "sweep", seed, index, keys);
         index++) {
        shape parsed;
        failure ignored;
        if (parse_shape(of->study, keys, &parsed, &ignored))
            format_shape(&parsed, keys);
        rows[count] = row_at(of, "99_final", keys);
        if (!rows[count] || !(rows[count]->ratio > 0))
            return 0;
        size_t first = 0;
        while (rows[first] != rows[count])
            first++;
        count += first == count;
    }
    return count;
}

// A row does not name its seed, so a sweep is known by its shapes.
size_t sweep_rows(const view *of, const row *rows[MOST_SWEPT]) {
    size_t count = 0;
    for (uint64_t seed = 1; count == 0 && seed <= LAST_PLOTTED_SEED; seed++)
        count = rows_of_seed(of, seed, rows);
    return count;
}

phrase outcome_of(const view *in, const row *of) {
    const attempt *record = record_of(in, of);
    phrase made;
    if (!same_text(of->status, outcome_name(SKIPPED)))
        FORMAT(made.text, "%s", of->status);
    else if (record && record->witness.platforms == ON_MODEL)
        FORMAT(made.text, "%s on the CPU model", outcome_name(record->expect));
    else
        FORMAT(made.text, "skipped: %.*s", (int)strcspn(of->note, ":;"), of->note);
    return made;
}

static void build_ladder(view *of) {
    const char *keys = ladder_shape(of);
    for (const row *each = of->begin; each < of->end; each++) {
        const attempt *record = record_of(of, each);
        const bool fails = record ? record->expect != EXACT
                                  : !is_timed(each) && !same_text(each->status, "skipped");
        const bool at_shape = same_text(each->shape, keys);
        const bool has_rung =
            of->rungs > 0 && same_text(of->ladder[of->rungs - 1]->attempt, each->attempt);
        if (!is_plotted(of, each) || !(at_shape || (fails && !has_rung)))
            continue;
        of->rungs -= has_rung;
        *PUSH(of->ladder, of->rungs) = each;
        if (is_timed(each))
            of->top = each;
    }
}

void close_view(view *closed) {
    free((void *)closed->ladder);
    closed->ladder = NULL;
    closed->rungs = 0;
    closed->top = NULL;
}

bool next_view(view *of) {
    close_view(of);
    const row *last = of->run->rows + of->run->count;
    of->begin = of->end ? of->end : of->run->rows;
    if (of->begin == last)
        return false;
    for (of->end = of->begin;
         of->end < last && same_text(of->end->case_name, of->begin->case_name);)
        of->end++;
    of->study = find_study(of->begin->case_name);
    of->timing = usual_timing(of);
    build_ladder(of);
    return true;
}

bool find_view(const run *in, const char *case_name, view *found) {
    for (*found = (view){in}; next_view(found);)
        if (same_text(found->begin->case_name, case_name))
            return true;
    return false;
}

tally tally_of_group(const view *of, const char *group) {
    tally found = {0};
    for (const row *each = of->begin; each < of->end; each++)
        if (is_standard(of, each) && counts_in_group(each, group))
            add_to_tally(&found, each);
    return found.count == group_size(of->study, group) ? found : (tally){0};
}
