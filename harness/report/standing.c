#include "harness/report/standing.h"

#include "harness/base/text.h"
#include "harness/report/comparison.h"
#include "harness/report/markdown.h"

#include <math.h>

static bool has_target(const row *of) {
    return is_timed(of) && *target_verdict(of).text;
}

static void write_final(FILE *to, const view *of) {
    const row *final = of->top;
    double least = NAN;
    size_t targets = 0;
    size_t met = 0;
    for (const row *each = of->begin; each < of->end; each++) {
        if (!has_target(each))
            continue;
        least = fmin(least, each->ratio);
        targets++;
        met += ends_with(target_verdict(each).text, ": met");
    }
    WRITE_CELLS(
        to, final->case_name, shape_of(final).text,
        path_of("%s, clock %s", of->run->name.text, final->clock).text,
        path_of("%s %s", figure_of(speed_of(final, final->median_us)).text, speed_unit_of(final))
            .text,
        path_of("%s of %s", ratio_of(final->ratio).text, baseline_name_of(final).text).text,
        percent_of(final->limit_share).text, ratio_of(mean_ratio(of, &(size_t){0})).text,
        ratio_of(least).text, path_of("%zu of %zu", met, targets).text);
}

void write_headline(FILE *to, const run *runs, size_t count) {
    WRITE_CELLS(to, "Final", "Shape", "Card", "Speed", "Of the baseline", "Of the limit",
                "Suite: mean ratio", "Least ratio", "Targets met");
    write_rule(to, "lllrrrrrr");
    for (view first = {runs}; next_view(&first);)
        for (const run *each = runs; each < runs + count; each++) {
            view own;
            if (find_view(each, first.begin->case_name, &own) && own.top && is_final(own.top))
                write_final(to, &own);
            close_view(&own);
        }
}

void write_losses(FILE *to, const run *runs, size_t count) {
    grid_of_text table = {0};
    add_cell(&table, "final");
    add_cell(&table, "shape");
    for (const run *each = runs; each < runs + count; each++) {
        add_cell(&table, "%s: ratio", each->name.text);
        add_cell(&table, "of limit");
        add_cell(&table, "target");
    }
    table.columns = table.count;
    for (const row *shown = runs->rows; shown < runs->rows + runs->count; shown++) {
        bool is_loss = false;
        for (const run *each = runs; has_target(shown) && each < runs + count; each++) {
            const row *own = counterpart(each, shown);
            is_loss |= own && (own->ratio < 1 || misses_target(own));
        }
        if (!is_loss)
            continue;
        add_cell(&table, "%s", shown->case_name);
        add_cell(&table, "%s", shown->shape);
        for (const run *each = runs; each < runs + count; each++) {
            const row *own = counterpart(each, shown);
            add_cell(&table, "%s", ratio_of(own ? own->ratio : NAN).text);
            add_cell(&table, "%s", percent_of(own ? own->limit_share : NAN).text);
            add_cell(&table, "%s", own ? target_verdict(own).text : "-");
        }
    }
    if (table.count == table.columns)
        fputs("None.\n", to);
    write_aligned(to, &table);
}
