#include "harness/report/tables.h"

#include "harness/base/text.h"
#include "harness/report/figures.h"
#include "harness/report/markdown.h"
#include "harness/timing/suite.h"

#include <math.h>
#include <stdlib.h>

void write_machine_table(FILE *to, const run *of) {
    WRITE_CELLS(to, "Machine", is_imitation(&of->machine) ? card_of(&of->machine).text : "");
    write_rule(to, "ll");
    for (size_t i = 0; i < of->machine.count; i++)
        if (!same_text(of->machine.facts[i].name, "format"))
            WRITE_CELLS(to, of->machine.facts[i].name, of->machine.facts[i].value);
}

static void write_caption(FILE *to, const view *of, const row *typical, const char *keys) {
    char caption[640];
    FORMAT(caption, "%s%s%s, %sclock %s, commit %s.", keys, *keys ? " on the " : "",
           card_of(&of->run->machine).text, of->timing == ISOLATED ? "isolated calls, " : "",
           typical->clock, typical->commit);
    write_plain(to, caption);
    fputs("\n\n", to);
}

static phrase versus(const row *of) {
    phrase made;
    FORMAT(made.text, "Of %s", baseline_name_of(of).text);
    return made;
}

static phrase speed_at(const row *of, double microseconds) {
    return figure_of(speed_of(of, microseconds));
}

void write_ladder_table(FILE *to, const view *of) {
    if (of->rungs == 0)
        return;
    const row *top = of->top ? of->top : of->ladder[0];
    write_caption(to, of, top, shape_of(top).text);
    WRITE_CELLS(to, "Attempt", "Idea", "Time (µs)", speed_unit_of(top), versus(top).text,
                "Of the limit", "SM MHz");
    write_rule(to, "llrrrrr");
    for (size_t i = 0; i < of->rungs; i++) {
        const row *rung = of->ladder[i];
        const attempt *record = record_of(of, rung);
        char idea[200];
        char clock[32];
        FORMAT(idea, "%s%s", record && record->title ? record->title : "",
               record && record->is_slower ? " (a step back)" : "");
        FORMAT(clock, isfinite(rung->sm_mhz) ? "%.0f" : "-", rung->sm_mhz);
        if (is_timed(rung))
            WRITE_CELLS(to, rung->attempt, idea, figure_of(rung->median_us).text,
                        speed_at(rung, rung->median_us).text, ratio_of(rung->ratio).text,
                        percent_of(rung->limit_share).text, clock);
        else
            WRITE_CELLS(to, rung->attempt, idea, outcome_of(of, rung).text, "", "", "", "");
    }
    if (isfinite(top->baseline_us))
        WRITE_CELLS(to, "baseline", top->baseline, figure_of(top->baseline_us).text,
                    speed_at(top, top->baseline_us).text, "",
                    percent_of(top->limit_us / top->baseline_us).text, "");
    if (isfinite(top->limit_us))
        WRITE_CELLS(to, "limit", top->limit, figure_of(top->limit_us).text,
                    speed_at(top, top->limit_us).text, "", "", "");
}

void write_showcase_table(FILE *to, const view *of) {
    bool begun = false;
    for (const row *each = of->begin; each < of->end; each++) {
        if (!is_showcase(of, each))
            continue;
        if (!begun) {
            write_caption(to, of, each, "Attempts at their own shapes");
            WRITE_CELLS(to, "Attempt", "Shape", "Time (µs)", "Parent", "Of the parent",
                        versus(each).text, "Of the limit");
            write_rule(to, "llrlrrr");
        }
        begun = true;
        const row *parent = step_at(of, each).parent;
        WRITE_CELLS(to, each->attempt, circumstances_of(of, each).text,
                    figure_of(each->median_us).text, parent ? parent->attempt : "-",
                    ratio_of(parent ? parent->median_us / each->median_us : NAN).text,
                    ratio_of(each->ratio).text, percent_of(each->limit_share).text);
    }
}

static const row *rung_numbered(const view *of, int number) {
    for (size_t i = 0; i < of->rungs; i++)
        if (strtol(of->ladder[i]->attempt, NULL, 10) == number)
            return of->ladder[i];
    return NULL;
}

void write_command(FILE *to, const entry *of, timing_kind timing, const machine *on) {
    const bool is_exact = of->attempt->expect == EXACT;
    fprintf(to, "`casebook %s %s/%02d %s%s", is_exact ? "bench" : "check", of->study->name,
            of->number, usual_shape(of), is_exact && timing == ISOLATED ? " --isolated" : "");
    if (on && is_imitation(on))
        write_plain(to, path_of(" --as-arch %s", fact_of(on, "imitates")).text);
    fputc('`', to);
}

bool write_rung(FILE *to, const view *of, int number, bool names_run) {
    const entry *named = of->study ? find_numbered(of->study, number) : NULL;
    const attempt *record = named ? named->attempt : NULL;
    const row *rung = record && record->showcase ? row_at(of, named->stem, record->showcase)
                                                 : rung_numbered(of, number);
    if (!rung)
        return false;
    const row *parent = step_at(of, rung).parent;
    char sentence[800];
    if (is_timed(rung))
        FORMAT(sentence, "%s µs, %s %s, %s of %s", figure_of(rung->median_us).text,
               speed_at(rung, rung->median_us).text, speed_unit_of(rung),
               ratio_of(rung->ratio).text, baseline_name_of(rung).text);
    else if (same_text(rung->status, outcome_name(SKIPPED)))
        FORMAT(sentence, "%s", outcome_of(of, rung).text);
    else
        FORMAT(sentence, "%s: %s", rung->status, rung->note);
    if (parent)
        APPEND(sentence, "; %.2f times the speed of %s", parent->median_us / rung->median_us,
               parent->attempt);
    if (is_imitation(&of->run->machine))
        APPEND(sentence, ", on the %s", card_of(&of->run->machine).text);
    else if (names_run)
        APPEND(sentence, ", in the run %s", label_of(of->run).text);
    fputs("**Measured:** ", to);
    write_plain(to, sentence);
    if (record) { // our own names, not the file's
        fputs(". ", to);
        write_command(to, named, of->timing, &of->run->machine);
    }
    fputc('\n', to);
    return true;
}

static void write_tally(FILE *to, const tally *of) {
    fprintf(to,
            "%zu shapes the geometric mean ratio is **%s**, and the final wins %zu. The least is "
            "**%s**, at ",
            of->count, ratio_of(mean_of(of)).text, of->wins, ratio_of(of->worst.ratio).text);
    write_plain(to, of->worst.shape);
    fputs(".\n", to);
}

static void write_means(FILE *to, const view *of, const char *suite) {
    for (const target *each = of->study ? of->study->mean_targets : NULL; each && each->shape;
         each++) {
        const tally found = tally_of_group(of, each->group);
        if (found.count == 0 || !is_wanted(of, each, suite))
            continue;
        fprintf(to, "\nOver the group *%s* of ", each->group);
        write_tally(to, &found);
    }
}

void write_sweep_summary(FILE *to, const view *of) {
    const row *rows[MOST_SWEPT];
    tally found = {0};
    for (size_t i = 0, count = sweep_rows(of, rows); i < count; i++)
        add_to_tally(&found, rows[i]);
    if (found.count == 0)
        return;
    fputs("Over the sweep's ", to);
    write_tally(to, &found);
}

void write_shapes_table(FILE *to, const view *of, int number, const char *suite) {
    bool begun = false;
    for (const row *each = of->begin; each < of->end; each++) {
        const target *goal = target_at(of->study, each->shape);
        if (strtol(each->attempt, NULL, 10) != number || !is_standard(of, each) ||
            !is_wanted(of, goal, suite))
            continue;
        if (!begun) {
            write_caption(to, of, each, each->attempt);
            WRITE_CELLS(to, "Shape", "Time (µs)", speed_unit_of(each), "Baseline (µs)",
                        "Ratio (95% interval)", "Of the limit", "Group");
            write_rule(to, "lrrrrrl");
        }
        begun = true;
        WRITE_CELLS(to, shape_of(each).text,
                    is_timed(each) ? figure_of(each->median_us).text : outcome_of(of, each).text,
                    speed_at(each, each->median_us).text, figure_of(each->baseline_us).text,
                    ratio_with_interval(each).text, percent_of(each->limit_share).text,
                    goal ? goal->group : "");
    }
    if (number == FINAL_NUMBER)
        write_means(to, of, suite);
}

static bool is_about(const row *of, const char *topic) {
    return !topic || starts_with(of->attempt, topic) || same_text(of->timing, topic) ||
           (is_duel(of) && ends_with(of->baseline, path_of("_%s", topic).text));
}

void write_other_table(FILE *to, const view *of, const char *topic) {
    bool begun = false;
    for (const row *each = of->begin; each < of->end; each++) {
        if (!is_timed(each) || !is_about(each, topic) ||
            (is_standard(of, each) && !starts_with(each->attempt, "baseline")))
            continue;
        if (!begun) {
            if (is_imitation(&of->run->machine)) {
                write_plain(to, path_of("On the %s.", card_of(&of->run->machine).text).text);
                fputs("\n\n", to);
            }
            WRITE_CELLS(to, "Attempt", "Shape", "Timing", "Time (µs)", "Against",
                        "Ratio (95% interval)");
            write_rule(to, "lllrlr");
        }
        begun = true;
        WRITE_CELLS(to, each->attempt, shape_of(each).text, each->timing,
                    figure_of(each->median_us).text, baseline_name_of(each).text,
                    ratio_with_interval(each).text);
    }
}
