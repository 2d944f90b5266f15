#include "harness/report/plots.h"

#include "harness/base/text.h"
#include "harness/check/shape.h"
#include "harness/report/figures.h"
#include "harness/timing/suite.h"

#include <math.h>
#include <stdlib.h>

EMBED_SCRIPT(LADDER_SCRIPT, "ladder.gp");
EMBED_SCRIPT(SHOWCASES_SCRIPT, "showcases.gp");
EMBED_SCRIPT(SIZES_SCRIPT, "sizes.gp");
EMBED_SCRIPT(SETTING_SCRIPT, "setting.gp");
EMBED_SCRIPT(SWEEP_SCRIPT, "sweep.gp");
EMBED_SCRIPT(ROOFLINE_SCRIPT, "roofline.gp");

static void set_common(FILE *to, const view *of, const char *subject) {
    char title[640];
    FORMAT(title, "%s, %s: %s, clock %s", of->top->case_name, subject,
           card_of(&of->run->machine).text, of->top->clock);
    set_text(to, "heading", 0, title);
    set_text(to, "unit", 0, speed_unit_of(of->top));
    set_text(to, "baseline_name", 0, baseline_name_of(of->top).text);
}

// 0 stands for a speed that is not known.
static double plotted_speed(const row *of, double microseconds) {
    return isfinite(speed_of(of, microseconds)) ? speed_of(of, microseconds) : 0;
}

// A failure that the next attempt mends at a showcase stands with that attempt.
static bool leads_to_a_showcase(const view *in, const row *of) {
    for (const row *each = in->begin; !is_timed(of) && each < in->end; each++)
        if (is_showcase(in, each) && record_of(in, each)->parent == strtol(of->attempt, NULL, 10))
            return true;
    return false;
}

static const char *kind_of(const view *in, const row *of) {
    const attempt *record = record_of(in, of);
    return is_final(of) ? "final" : record && record->is_slower ? "slower" : "step";
}

static void describe_rungs(FILE *to, const view *of) {
    size_t count = 0;
    for (size_t i = 0; i < of->rungs; i++)
        count += !leads_to_a_showcase(of, of->ladder[i]);
    fprintf(to, "count = %zu\narray name[count]\narray remark[count]\n", count);
    fputs("array speed[count]\narray kind[count]\n", to);
    for (size_t i = 0, number = 0; i < of->rungs; i++) {
        const row *rung = of->ladder[i];
        const double speed = plotted_speed(rung, rung->median_us);
        if (leads_to_a_showcase(of, rung))
            continue;
        set_tic(to, "name", ++number, rung->attempt);
        set_text(to, "remark", number,
                 is_timed(rung) ? figure_of(speed).text : outcome_of(of, rung).text);
        set_text(to, "kind", number, kind_of(of, rung));
        fprintf(to, "speed[%zu] = %e\n", number, speed);
    }
}

static path story_of(const view *in, step shown) {
    const entry *ancestor = timed_ancestor(in, shown.own);
    path story = path_of("%s: %s µs", circumstances_of(in, shown.own).text,
                         figure_of(shown.own->median_us).text);
    if (shown.parent)
        APPEND(story.text, ", %.2f × the speed of %s",
               shown.parent->median_us / shown.own->median_us, shown.parent->attempt);
    else if (ancestor && !accepts_keys(ancestor, shown.own->shape))
        APPEND(story.text, "; %s refuses this shape", ancestor->stem);
    return story;
}

// A share of the limit is the one measure of speed that every shape has in common. 0 if unknown.
static double share_at(const row *of, double microseconds) {
    return fmax(0, of->limit_us / microseconds);
}

static size_t describe_showcases(FILE *to, const view *of) {
    fprintf(to, "array name[%d]\narray story[%d]\n", MOST_ATTEMPTS, MOST_ATTEMPTS);
    draft shares;
    begin_draft(&shares);
    size_t count = 0;
    for (const row *each = of->begin; each < of->end && count < MOST_ATTEMPTS; each++) {
        if (!is_showcase(of, each) && !leads_to_a_showcase(of, each))
            continue;
        const step shown = step_at(of, each);
        set_tic(to, "name", ++count, each->attempt);
        set_text(to, "story", count,
                 shown.own ? story_of(of, shown).text : outcome_of(of, each).text);
        fprintf(shares.stream, "%zu %e %e %e\n", count, share_at(each, each->median_us),
                shown.parent ? share_at(each, shown.parent->median_us) : 0,
                share_at(each, each->baseline_us));
    }
    fprintf(to, "count = %zu\n$shares << END\n%sEND\n", count, end_draft(&shares));
    free(shares.text);
    return count;
}

drawing plot_ladder(const view *of, const char *file, failure *why) {
    if (!of->top || of->rungs > MOST_ATTEMPTS || plotted_speed(of->top, of->top->median_us) == 0)
        return NOTHING_TO_DRAW;
    draft variables;
    FILE *to = begin_draft(&variables);
    set_common(to, of, shape_of(of->top).text);
    fprintf(to, "baseline = %e\nlimit = %e\n", plotted_speed(of->top, of->top->baseline_us),
            plotted_speed(of->top, of->top->limit_us));
    describe_rungs(to, of);
    return draw(&variables, LADDER_SCRIPT, file, why);
}

drawing plot_showcases(const view *of, const char *file, failure *why) {
    if (!of->top)
        return NOTHING_TO_DRAW;
    draft variables;
    FILE *to = begin_draft(&variables);
    set_common(to, of, "attempts at their own shapes");
    if (describe_showcases(to, of) > 0)
        return draw(&variables, SHOWCASES_SCRIPT, file, why);
    free(end_draft(&variables));
    return NOTHING_TO_DRAW;
}

static int64_t size_of(const view *in, const row *of) {
    shape parsed;
    failure ignored;
    if (!is_standard(in, of) || !is_timed(of) || plotted_speed(of, of->median_us) == 0 ||
        !parse_shape(in->study, of->shape, &parsed, &ignored))
        return 0;
    return in->study->size(&parsed);
}

// Lines of: panel, size, speed, the baseline's speed, the limit's. Returns the number of panels.
static size_t write_points(FILE *to, const view *of, const row **panels, bool *has_line) {
    size_t count = 0;
    fputs("$points << END\n", to);
    for (const row *each = of->begin; each < of->end; each++) {
        const int64_t size = size_of(of, each);
        const bool continues = count > 0 && same_text(panels[count - 1]->attempt, each->attempt);
        if (size == 0 || starts_with(each->attempt, "baseline") ||
            (!continues && count == MOST_ATTEMPTS))
            continue;
        if (!continues)
            panels[count++] = each;
        *has_line |= continues;
        fprintf(to, "%s%zu %lld %e %e %e\n", continues ? "" : "\n", count, (long long)size,
                plotted_speed(each, each->median_us), plotted_speed(each, each->baseline_us),
                plotted_speed(each, each->limit_us));
    }
    fputs("END\n", to);
    return count;
}

drawing plot_sizes(const view *of, const char *file, failure *why) {
    if (!of->top || !of->study)
        return NOTHING_TO_DRAW;
    draft variables;
    FILE *to = begin_draft(&variables);
    const row *panels[MOST_ATTEMPTS];
    bool has_line = false;
    const size_t count = write_points(to, of, panels, &has_line);
    if (!has_line) {
        free(end_draft(&variables));
        return NOTHING_TO_DRAW;
    }
    set_common(to, of, "speed against size");
    set_text(to, "size_label", 0, of->study->size_label);
    fprintf(to, "count = %zu\narray name[count]\narray parent[count]\n", count);
    for (size_t i = 0; i < count; i++) {
        const entry *ancestor = timed_ancestor(of, panels[i]);
        size_t parent = i;
        while (parent > 0 && !(ancestor && same_text(panels[parent - 1]->attempt, ancestor->stem)))
            parent--;
        set_text(to, "name", i + 1, panels[i]->attempt);
        fprintf(to, "parent[%zu] = %zu\n", i + 1, parent);
    }
    return draw(&variables, SIZES_SCRIPT, file, why);
}

static const entry *sweeping_attempt(const view *of) {
    for (size_t i = 0; of->study && i < of->rungs; i++) {
        const entry *each = find_entry(of->study, of->ladder[i]->attempt);
        if (each && each->attempt->swept.name)
            return each;
    }
    return NULL;
}

drawing plot_setting(const view *of, const char *file, failure *why) {
    const entry *tried = of->top ? sweeping_attempt(of) : NULL;
    if (!tried)
        return NOTHING_TO_DRAW;
    draft variables;
    FILE *to = begin_draft(&variables);
    int points = 0;
    fputs("$points << END\n", to);
    for (int value = tried->attempt->swept.first; value <= tried->attempt->swept.last; value++) {
        char keys[SHAPE_TEXT];
        swept_shape(tried, value, keys);
        const row *at = row_at(of, tried->stem, keys);
        if (at && is_timed(at))
            points +=
                fprintf(to, "%d %e %e %e\n", value, plotted_speed(at, at->median_us),
                        plotted_speed(at, at->baseline_us), plotted_speed(at, at->limit_us)) > 0;
    }
    fputs("END\n", to);
    if (points < 2) {
        free(end_draft(&variables));
        return NOTHING_TO_DRAW;
    }
    set_common(to, of, tried->stem);
    set_text(to, "key", 0, tried->attempt->swept.name);
    return draw(&variables, SETTING_SCRIPT, file, why);
}

static int best_first(const void *a, const void *b) {
    const row *first = *(const row *const *)a;
    const row *second = *(const row *const *)b;
    const double lead = second->ratio - first->ratio;
    return lead != 0 ? (lead > 0) - (lead < 0) : compare_rows(first, second);
}

drawing plot_sweep(const view *of, const char *file, failure *why) {
    const row *rows[MOST_SWEPT];
    const size_t count = of->top ? sweep_rows(of, rows) : 0;
    if (count == 0)
        return NOTHING_TO_DRAW;
    qsort((void *)rows, count, sizeof(row *), best_first);
    draft variables;
    FILE *to = begin_draft(&variables);
    set_common(to, of, "the sweep");
    fprintf(to, "count = %zu\narray keys[count]\narray took[count]\narray ratio[count]\n", count);
    for (size_t i = 0; i < count; i++) {
        set_text(to, "keys", i + 1, rows[i]->shape);
        fprintf(to, "took[%zu] = %e\nratio[%zu] = %e\n", i + 1, rows[i]->ratio * rows[i]->median_us,
                i + 1, rows[i]->ratio);
    }
    return draw(&variables, SWEEP_SCRIPT, file, why);
}

// A roofline's x is the arithmetic for each byte or, in a case that has none, the bytes of a call.
static double intensity_of(const row *of) {
    return of->flops > 0 ? of->flops / of->bytes : of->bytes;
}

typedef struct roof {
    double slope, ceiling; // speed for each unit of intensity, and speed
    double slope_bytes; // of the call that gave the slope: a short one cannot reach memory's speed
} roof;

// The best limits that the case's rows measured. Arithmetic is that of the ladder's own format.
static roof roof_of(const view *of) {
    roof best = {.ceiling = plotted_speed(of->top, of->top->limit_us)};
    for (const row *each = of->begin; each < of->end; each++) {
        const double limit = plotted_speed(each, each->limit_us);
        if (!is_standard(of, each) || !same_text(each->limit, "memory") || each->devices > 1)
            continue;
        if (limit / intensity_of(each) > best.slope) {
            best.slope = limit / intensity_of(each);
            best.slope_bytes = each->bytes;
        }
        best.ceiling = each->flops > 0 ? best.ceiling : fmax(best.ceiling, limit);
    }
    return best;
}

static int fastest_first(const void *a, const void *b) {
    const row *first = *(const row *const *)a;
    const row *second = *(const row *const *)b;
    const double lead = speed_of(second, second->median_us) - speed_of(first, first->median_us);
    return lead != 0 ? (lead > 0) - (lead < 0) : compare_rows(first, second);
}

static bool is_under(const view *in, roof above, const row *of) {
    const double SLACK = 1.1; // beyond which a row's limit is that of another format
    return is_standard(in, of) && is_timed(of) && of->bytes > 0 &&
           plotted_speed(of, of->median_us) > 0 &&
           plotted_speed(of, of->limit_us) < SLACK * above.ceiling;
}

drawing plot_roofline(const view *of, const char *file, failure *why) {
    if (!of->top || of->rungs > MOST_ATTEMPTS)
        return NOTHING_TO_DRAW;
    const roof above = roof_of(of);
    if (!(above.slope > 0 && isfinite(above.slope)) || !is_under(of, above, of->top))
        return NOTHING_TO_DRAW;
    const row *rungs[MOST_ATTEMPTS];
    size_t count = 0;
    for (size_t i = 0; i < of->rungs; i++)
        if (is_under(of, above, of->ladder[i]))
            rungs[count++] = of->ladder[i];
    qsort(rungs, count, sizeof(const row *), fastest_first);
    draft variables;
    FILE *to = begin_draft(&variables);
    set_common(to, of, of->top->shape);
    fprintf(to, "slope = %e\nceiling = %e\nhas_arithmetic = %d\nbaseline = %e\nbaseline_x = %e\n",
            above.slope, above.ceiling, of->top->flops > 0,
            plotted_speed(of->top, of->top->baseline_us), intensity_of(of->top));
    fprintf(to, "slope_bytes = %e\n", above.slope_bytes);
    fprintf(to, "count = %zu\narray name[count]\narray across[count]\narray speed[count]\n", count);
    for (size_t i = 0; i < count; i++) {
        set_text(to, "name", i + 1, rungs[i]->attempt);
        fprintf(to, "across[%zu] = %e\nspeed[%zu] = %e\n", i + 1, intensity_of(rungs[i]), i + 1,
                plotted_speed(rungs[i], rungs[i]->median_us));
    }
    fputs("$points << END\n", to);
    for (const row *each = of->begin; each < of->end; each++)
        if (is_under(of, above, each) && !starts_with(each->attempt, "baseline"))
            fprintf(to, "%e %e %d\n", intensity_of(each), plotted_speed(each, each->median_us),
                    is_final(each));
    fputs("END\n", to);
    return draw(&variables, ROOFLINE_SCRIPT, file, why);
}
