#include "harness/report/pages.h"

#include "harness/base/text.h"
#include "harness/report/tables.h"

#include <stdlib.h>
#include <string.h>

static const char OPENING[] = "<!-- generated: ", CLOSING[] = "<!-- end generated -->";

// A file of the run's folder, word for word. With `topics`, such as "bound,banks", only the lines
// that start with one of them, and the indented lines that follow those.
static bool write_quote(FILE *to, const run *from, const char *name, const char *topics) {
    char *text = NULL;
    failure ignored;
    if (!read_text(path_of("%s/%s", from->folder.text, name).text, &text, &ignored))
        return false;
    fputs("```text\n", to);
    bool wanted = true;
    for (char *rest = trim(text); rest;) {
        const char *line = strsep(&rest, "\n");
        if (*topics && *line != ' ')
            wanted = strstr(path_of(",%s,", topics).text,
                            path_of(",%.*s,", (int)strcspn(line, " "), line).text);
        if (wanted)
            fprintf(to, "%s\n", line);
    }
    fputs("```\n", to);
    free(text);
    return true;
}

//     headline RUN    ladder RUN CASE    final RUN CASE    others RUN CASE    rung RUN CASE/NN
//     shapes RUN CASE/NN    sweep RUN CASE    quote RUN FILE [TOPICS]
static bool write_block(FILE *to, const char *kind, const run *from, char *subject,
                        const char *topics) {
    if (same_text(kind, "quote"))
        return write_quote(to, from, subject, topics);
    if (same_text(kind, "headline")) {
        write_headline(to, from);
        return true;
    }
    view of;
    if (!find_view(from, strsep(&subject, "/"), &of))
        return false;
    const long before = ftell(to);
    if (same_text(kind, "ladder"))
        write_ladder_table(to, &of);
    else if (same_text(kind, "final"))
        write_shapes_table(to, &of, FINAL_NUMBER, true);
    else if (same_text(kind, "shapes") && subject)
        write_shapes_table(to, &of, (int)strtol(subject, NULL, 10), true);
    else if (same_text(kind, "sweep"))
        write_sweep_summary(to, &of);
    else if (same_text(kind, "others"))
        write_other_table(to, &of);
    else if (same_text(kind, "rung") && subject)
        write_rung(to, &of, (int)strtol(subject, NULL, 10));
    close_view(&of);
    return ftell(to) != before;
}

static bool fill_block(FILE *to, const char *request, const run *runs, size_t count) {
    char kind[32];
    char name[128];
    char subject[256] = "";
    char topics[128] = "";
    if (sscanf(request, "%31s %127s %255[^ >] %127[a-z,]", kind, name, subject, topics) < 2)
        return false;
    for (size_t i = 0; i < count; i++)
        if (same_text(runs[i].name.text, name))
            return write_block(to, kind, &runs[i], subject, topics);
    return false;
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
        if (opens && !fill_block(to, line + strlen(OPENING), runs, count))
            return fail(
                why, EXIT_BAD_INPUT,
                "%s:%d: the results have nothing for this block; record it, or remove the block",
                page, number);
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
