#include "harness/report/probe_plots.h"

#include "harness/base/text.h"
#include "harness/report/outline.h"

#include <math.h>
#include <stdlib.h>

EMBED_SCRIPT(PROBE_SCRIPT, "probe.gp");
EMBED_SCRIPT(TIMELINE_SCRIPT, "timeline.gp");

enum { MOST_PANELS = 64, HOPPER_L1_KIB = 256 };

// A plot that is being described.
typedef struct canvas {
    const probe_runs *of;
    draft variables, points;
    size_t panels;
    bool is_timeline;
} canvas;

// Its lines are the runs' readings of one series, or if `series` is null the one run's series.
static void add_panel(canvas *to, const probe_runs *from, const outline *shown,
                      const char *series) {
    if (++to->panels > MOST_PANELS)
        return;
    FILE *variables = to->variables.stream;
    const char *title = shown->first->panel;
    const size_t number = to->panels;
    const size_t lines = series ? from->count : shown->series.count;
    const run *owner = from->each->in;
    const path subject = series || !owner ? path_of("%s", series ? series : "") : label_of(owner);
    set_text(variables, "title", number,
             path_of("%s%s%s", title, *subject.text ? ": " : "", subject.text).text);
    to->is_timeline |= number == 1 && is_of_spans(shown);
    set_text(variables, "axis", number, shown->first->axis);
    set_text(variables, "unit", number, shown->first->unit);
    fprintf(variables, "is_numeric[%zu] = %d\narray series%zu[%zu]\narray place%zu[%zu]\n", number,
            shown->is_numeric, number, lines, number, shown->places.count);
    for (size_t i = 0; i < shown->places.count; i++)
        set_tic(variables, path_of("place%zu", number).text, i + 1, shown->places.names[i]);
    for (size_t line = 0; line < lines; line++) {
        const struct probe_run *source = &from->each[series ? line : 0];
        const char *own_series = series ? series : shown->series.names[line];
        set_text(variables, path_of("series%zu", number).text, line + 1,
                 series ? label_of(source->in).text : own_series);
        for (size_t place = 0; place < shown->places.count; place++) {
            const char *at = shown->places.names[place];
            const reading *own = reading_at(source->taken, title, own_series, at);
            if (own)
                fprintf(to->points.stream, "%zu %zu %e %e %s\n", number, line + 1,
                        shown->is_numeric ? strtod(at, NULL) : (double)place + 1, own->value,
                        value_of(own).text);
        }
    }
}

static void add_for_each_run(canvas *to, const char *title) {
    for (size_t i = 0; i < to->of->count; i++) {
        const probe_runs alone = {&to->of->each[i], 1};
        const outline shown = outline_of(&alone, title);
        if (shown.first)
            add_panel(to, &alone, &shown, NULL);
    }
}

// A panel of one reading would be a lone bar, so it is drawn only if there is nothing else.
static void add_panels(canvas *to, bool even_lone_bars) {
    const name_list titles = titles_in(to->of);
    for (size_t i = 0; i < titles.count; i++) {
        const outline shown = outline_of(to->of, titles.names[i]);
        if (!shown.first || (shown.series.count * shown.places.count == 1 && !even_lone_bars))
            continue;
        if (to->of->count == 1 || is_of_spans(&shown))
            add_for_each_run(to, titles.names[i]);
        else
            for (size_t series = 0; series < shown.series.count; series++)
                add_panel(to, to->of, &shown, shown.series.names[series]);
    }
}

static void describe_caches(FILE *to, const probe_runs *of) {
    fprintf(to, "cards = %zu\narray l1_kib[cards]\narray l2_kib[cards]\narray sms[cards]\n",
            of->count);
    for (size_t i = 1; i <= of->count; i++) {
        const machine *on = of->each[i - 1].on;
        fprintf(to, "l1_kib[%zu] = %d\nl2_kib[%zu] = %e\nsms[%zu] = %e\n", i,
                same_text(fact_of(on, "architecture"), "sm_90") ? HOPPER_L1_KIB : 0, i,
                1024 * size_in_fact(on, "l2"), i, size_in_fact(on, "sms"));
    }
}

static path heading_of(const probe_runs *of) {
    name_list cards = {0};
    name_list clocks = {0};
    for (const struct probe_run *each = of->each; each < of->each + of->count; each++) {
        const char *clock = each->taken->each->clock;
        for (size_t i = 0; i < each->taken->count; i++)
            clock = same_text(each->taken->each[i].clock, "slipped") ? "slipped" : clock;
        add_name(&cards, fact_of(each->on, "gpu"));
        add_name(&clocks, clock);
    }
    return path_of("%s: %s, clock %s", of->each->taken->probe,
                   (of->count > 1 ? list_of(&cards) : card_of(of->each->on)).text,
                   list_of(&clocks).text);
}

static drawing plot(const probe_runs *of, const char *file, failure *why) {
    canvas made = {of};
    FILE *to = begin_draft(&made.variables);
    begin_draft(&made.points);
    fprintf(to, "most = %d\narray title[most]\narray axis[most]\n", MOST_PANELS);
    fputs("array unit[most]\narray is_numeric[most]\n", to);
    add_panels(&made, false);
    if (made.panels == 0)
        add_panels(&made, true);
    fprintf(to, "count = %zu\n$points << END\n%sEND\n", made.panels, end_draft(&made.points));
    free(made.points.text);
    if (made.panels == 0 || made.panels > MOST_PANELS) {
        free(end_draft(&made.variables));
        return NOTHING_TO_DRAW;
    }
    set_text(to, "heading", 0, heading_of(of).text);
    set_text(to, "remark", 0, of->count > 1 ? "" : of->each->taken->each->note);
    describe_caches(to, of);
    set_text(to, "span_axis", 0, SPAN_AXIS);
    return draw(&made.variables, made.is_timeline ? TIMELINE_SCRIPT : PROBE_SCRIPT, file, why);
}

drawing plot_panels(const readings *of, const machine *on, const char *file, failure *why) {
    return plot(&(probe_runs){&(struct probe_run){of, on}, 1}, file, why);
}

drawing plot_overlay(const run *runs, size_t count, const char *probe_name, const char *file,
                     failure *why) {
    const probe_runs found = find_probe_runs(runs, count, probe_name);
    const drawing result = found.count ? plot(&found, file, why) : NOTHING_TO_DRAW;
    free(found.each);
    return result;
}
