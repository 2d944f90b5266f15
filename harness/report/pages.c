#include "harness/report/pages.h"

#include "harness/base/text.h"
#include "harness/report/excerpts.h"
#include "harness/report/panels.h"
#include "harness/report/parts.h"
#include "harness/report/recorded.h"
#include "harness/report/regrets.h"
#include "harness/report/standing.h"
#include "harness/report/steps.h"
#include "harness/report/tables.h"

#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "<!-- generated: ", CLOSING[] = "<!-- end generated -->";

// A file of the run's folder, word for word. With `topics`, such as "bound,banks", only the lines
// that start with one of them, and the indented lines that follow those. A digest always keeps the
// lines above "kernel", which say whose it is and from which card.
static void write_quote(FILE *to, const run *from, const char *name, const char *topics) {
    char *text = NULL;
    failure ignored;
    if (!read_text(path_of("%s/%s", from->folder.text, name).text, &text, &ignored))
        return;
    fputs("```text\n", to);
    bool wanted = true;
    const char *body = strstr(text, "\nkernel ");
    for (char *rest = trim(text); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*topics && *line != ' ' && (!body || line > body))
            wanted = strstr(path_of(",%s,", topics).text,
                            path_of(",%.*s,", (int)strcspn(line, " "), line).text);
        if (wanted)
            fprintf(to, "%s\n", line);
    }
    fputs("```\n", to);
    free(text);
}

//     ladder RUN CASE    final RUN CASE[/models]    others RUN CASE[/TOPIC]
//     sweep RUN CASE    rung RUN CASE/NN    shapes RUN CASE/NN
static void write_of_case(FILE *to, const char *kind, const comparison *from, char *subject) {
    view of;
    if (!find_view(from->runs, strsep(&subject, "/"), &of))
        return;
    if (same_text(kind, "ladder"))
        write_ladder_table(to, &of);
    else if (same_text(kind, "final"))
        write_shapes_table(to, &of, FINAL_NUMBER, subject ? subject : "full");
    else if (same_text(kind, "shapes") && subject)
        write_shapes_table(to, &of, (int)strtol(subject, NULL, 10), "full");
    else if (same_text(kind, "sweep"))
        write_sweep_summary(to, &of);
    else if (same_text(kind, "others"))
        write_other_table(to, &of, subject);
    else if (same_text(kind, "rung") && subject)
        write_rung(to, &of, (int)strtol(subject, NULL, 10), false);
    close_view(&of);
}

//     quote RUN FILE [TOPICS]    headline RUNS    losses RUNS [CASE]    probe RUNS NAME/PANEL
//     cards RUNS    steps RUNS CASE
static void write_block(FILE *to, const char *kind, const comparison *from, char *subject,
                        const char *topics) {
    if (same_text(kind, "quote")) {
        write_quote(to, from->runs, subject, topics);
    } else if (same_text(kind, "headline")) {
        write_headline(to, from->runs, from->count);
    } else if (same_text(kind, "losses")) {
        write_losses(to, from->runs, from->count, subject);
    } else if (same_text(kind, "cards")) {
        write_cards(to, from->runs, from->count);
    } else if (same_text(kind, "steps")) {
        lineup ladders = line_up(from, subject);
        write_steps(to, &ladders);
        close_lineup(&ladders);
    } else if (same_text(kind, "probe")) {
        const char *name = strsep(&subject, "/");
        write_panel(to, from->runs, from->count, name, subject ? subject : "");
    } else {
        write_of_case(to, kind, from, subject);
    }
}

// `all` names every run, and `real` those that were not taken under --as-arch.
static bool answers_to(const run *of, const char *name) {
    return same_text(name, "all") || (same_text(name, "real") && !is_imitation(&of->machine)) ||
           same_text(name, of->name.text);
}

// RUNS are names with commas between them. Returns false if the block would be empty.
static bool fill_block(FILE *to, const char *request, const run *runs, size_t count) {
    char kind[32];
    char names[128];
    char subject[256] = "";
    char topics[128] = "";
    if (sscanf(request, "%31s %127s %255s %127[a-z,]", kind, names, subject, topics) < 2)
        return false;
    run *named = NULL;
    size_t found = 0;
    bool is_complete = true;
    for (char *rest = names; rest;) {
        const char *name = strsep(&rest, ",");
        const size_t earlier = found;
        for (size_t i = 0; i < count; i++)
            if (answers_to(&runs[i], name))
                *PUSH(named, found) = runs[i];
        is_complete &= found > earlier;
    }
    const long before = ftell(to);
    if (named && is_complete)
        write_block(to, kind, &(comparison){named, found}, subject, topics);
    free(named);
    return ftell(to) != before;
}

// The way from the page's folder back to the working one, which is the top of the tree.
static path root_of(const char *page) {
    path root = {""};
    for (const char *at = page; (at = strchr(at, '/')); at++)
        if (at > page && at[-1] != '.')
            APPEND(root.text, "../");
    return root;
}

static bool answer(FILE *to, const char *opening, const char *page, const run *runs, size_t count,
                   failure *why) {
    const char *rest = opening + strlen(OPENING);
    const int length = (int)(strlen(rest) - (ends_with(rest, "-->") ? strlen("-->") : 0));
    const path words = path_of("%.*s", length, rest);
    const char *request = words.text;
    if (!is_excerpt(request))
        return write_recorded(to, request, runs, count) || write_parts(to, request) ||
               write_regrets(to, request) || fill_block(to, request, runs, count) ||
               fail(why, EXIT_BAD_INPUT,
                    "the results have nothing for this block; record it, or remove the block");
    return write_excerpt(to, request, root_of(page).text, why);
}

static bool rewrite(FILE *to, const char *page, char *text, const run *runs, size_t count,
                    failure *why) {
    int opened_at = 0;
    for (int number = 1; text && *text; number++) {
        const char *line = strsep(&text, "\n");
        const bool opens = starts_with(line, OPENING);
        if (opens && opened_at)
            break;
        opened_at = starts_with(line, CLOSING) ? 0 : opened_at;
        if (!opened_at)
            fprintf(to, "%s\n", line);
        failure cause;
        if (opens && !answer(to, line, page, runs, count, &cause))
            return fail(why, cause.status, "%s:%d: %s", page, number, cause.text);
        opened_at = opens ? number : opened_at;
    }
    return !opened_at || fail(why, EXIT_BAD_INPUT, "%s:%d: this block never ends; add %s", page,
                              opened_at, CLOSING);
}

bool refresh_page(const char *page, const run *runs, size_t count, failure *why) {
    char *text = NULL;
    if (!read_text(page, &text, why))
        return false;
    char *lines = strdup(text);
    draft fresh;
    bool refreshed = rewrite(begin_draft(&fresh), page, lines, runs, count, why);
    if (!same_text(end_draft(&fresh), text) && refreshed) {
        refreshed = write_text(page, fresh.text, why);
        printf("refreshed %s\n", page);
    }
    free(fresh.text);
    free(lines);
    free(text);
    return refreshed;
}
