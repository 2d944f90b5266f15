#include "harness/report/lineup.h"

#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>

const row *rung_in(const view *in, const row *rung) {
    const row *found = row_at(in, rung->attempt, rung->shape);
    return found && is_timed(found) ? found : NULL;
}

// The case's own choice if any run's ladder is there, and else the first run's.
static const char *common_shape(const lineup *of) {
    for (const view *each = of->views; each < of->views + of->count; each++)
        if (each->study && same_text(each->top->shape, each->study->ladder_shape))
            return each->top->shape;
    return of->count ? of->views->top->shape : "";
}

static void add_rung(lineup *to, const view *owner, const row *added) {
    size_t holders = 0;
    for (const view *each = to->views; each < to->views + to->count; each++) {
        if (each < owner && rung_in(each, added))
            return;
        holders += rung_in(each, added) != NULL;
    }
    *PUSH(to->rungs, to->rung_count) = added;
    to->shared += holders > 1;
}

static int by_attempt(const void *a, const void *b) {
    return strcmp((*(const row *const *)a)->attempt, (*(const row *const *)b)->attempt);
}

static void add_rungs(lineup *to, bool showcases) {
    const size_t first = to->rung_count;
    for (const view *owner = to->views; owner < to->views + to->count; owner++)
        for (const row *each = owner->begin; each < owner->end; each++) {
            const bool at_shape = same_text(each->shape, to->keys);
            if (is_timed(each) && is_standard(owner, each) &&
                !starts_with(each->attempt, "baseline") &&
                (showcases ? !at_shape && is_showcase(owner, each) : at_shape))
                add_rung(to, owner, each);
        }
    if (to->rung_count > first)
        qsort((void *)(to->rungs + first), to->rung_count - first, sizeof(row *), by_attempt);
}

// A run that timed other shapes alone, such as a sweep, would be an empty column.
static void drop_runs_without_rungs(lineup *of) {
    size_t kept = 0;
    for (view *each = of->views; each < of->views + of->count; each++) {
        bool has_rung = false;
        for (size_t i = 0; i < of->rung_count; i++)
            has_rung |= rung_in(each, of->rungs[i]) != NULL;
        if (has_rung)
            of->views[kept++] = *each;
        else
            close_view(each);
    }
    of->count = kept;
}

lineup line_up(const comparison *of, const char *case_name) {
    lineup made = {0};
    for (const run *each = of->runs; each < of->runs + of->count; each++) {
        view found;
        if (find_view(each, case_name, &found) && found.top)
            *PUSH(made.views, made.count) = found;
        else
            close_view(&found);
    }
    made.keys = common_shape(&made);
    add_rungs(&made, false);
    add_rungs(&made, true);
    drop_runs_without_rungs(&made);
    return made;
}

void close_lineup(lineup *closed) {
    for (size_t i = 0; i < closed->count; i++)
        close_view(&closed->views[i]);
    free(closed->views);
    free((void *)closed->rungs);
}

path label_in(const lineup *among, const view *of) {
    for (const view *each = among->views; each < among->views + among->count; each++)
        if (each->timing != of->timing)
            return path_of("%s, %s", label_of(of->run).text, timing_in_words(of->timing));
    return label_of(of->run);
}
