#include "harness/results/folder.h"

#include "harness/base/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool add_sheet(run *to, const char *name, failure *why) {
    sheet read;
    const bool parsed = read_sheet(name, &read, why);
    for (size_t i = 0; parsed && i < read.count; i++) {
        row *added = PUSH(to->rows, to->count);
        *added = read.rows[i];
        added->extra = NULL;
    }
    free_sheet(&read);
    return parsed;
}

static bool add_sheets(run *to, failure *why) {
    path *sheets = NULL;
    const size_t count = list_folder(to->folder.text, ".csv", &sheets);
    bool parsed = true;
    for (size_t i = 0; parsed && i < count; i++)
        parsed = add_sheet(to, sheets[i].text, why);
    free(sheets);
    return parsed;
}

bool read_run(const char *source, run *read, failure *why) {
    path copy = path_of("%s", source);
    *read = (run){.folder = path_of("%s", is_folder(source) ? source : dirname(copy.text))};
    read->name = last_name_of(read->folder.text);
    if (!(is_folder(source) ? add_sheets(read, why) : add_sheet(read, source, why)) ||
        !read_machine(read->folder.text, &read->machine, why))
        return false;
    if (read->count == 0)
        return fail(why, EXIT_BAD_INPUT,
                    "%s holds no results; give a folder that `casebook bench` wrote", source);
    if (!*fact_of(&read->machine, "gpu"))
        set_fact(&read->machine, "gpu", "an unnamed card");
    qsort(read->rows, read->count, sizeof(row), compare_rows);
    for (const row *each = read->rows + 1; each < read->rows + read->count; each++)
        if (compare_rows(each - 1, each) == 0)
            return fail(why, EXIT_BAD_INPUT,
                        "two files in %s have a row for %s/%s at %s; remove the copy", source,
                        each->case_name, each->attempt, each->shape);
    return true;
}

void free_run(run *freed) {
    free(freed->rows);
}

static bool has_sheets(const char *folder) {
    path *sheets = NULL;
    const size_t count = list_folder(folder, ".csv", &sheets);
    free(sheets);
    return count > 0;
}

size_t find_runs(const char *parent, path **found) {
    const size_t total = list_folder(parent, "", found);
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        if (has_sheets((*found)[i].text))
            (*found)[count++] = (*found)[i];
    return count;
}

// Reads the folder's machine into *there, and refuses one that is not ours.
static bool check_machine(const destination *in, machine *there, bool *is_foreign, failure *why) {
    size_t index = 0;
    if (!read_machine(in->folder.text, there, why))
        return false;
    if (there->count == 0 && has_sheets(in->folder.text))
        return fail(why, EXIT_BAD_INPUT,
                    "%s has CSV files but no machine.txt; choose another folder with --out",
                    in->folder.text);
    const fact *differing = next_difference(there, &in->machine, &index);
    *is_foreign = differing != NULL;
    return !differing ||
           fail(why, EXIT_BAD_INPUT,
                "%s was measured with %s '%s', not '%s'; choose another folder with --out",
                in->folder.text, differing->name, differing->value,
                fact_of(&in->machine, differing->name));
}

bool open_destination(destination *opened, const char *out, const machine *measured_on,
                      failure *why) {
    *opened = (destination){.machine = *measured_on, .is_local = !out};
    const path local = path_of("results/local/%s", short_name_of(measured_on).text);
    opened->folder = out ? path_of("%s", out) : local;
    // Another card of the same name, or a new driver, gets the next free default folder.
    machine there;
    for (int number = 2;; number++) {
        bool is_foreign = false;
        failure refusal;
        if (check_machine(opened, &there, &is_foreign, &refusal))
            break;
        if (out || !is_foreign)
            return fail(why, refusal.status, "%s", refusal.text);
        opened->folder = path_of("%s-%d", local.text, number);
    }
    run earlier = {.folder = opened->folder};
    const bool usable = add_sheets(&earlier, why) && make_folder(opened->folder.text, why);
    free_run(&earlier);
    return usable;
}

static bool keep_previous(const destination *in, failure *why) {
    const path previous = path_of("%s/previous", in->folder.text);
    path *files = NULL;
    size_t count = list_folder(in->folder.text, ".csv", &files);
    if (count > 0)
        *PUSH(files, count) = path_of("%s/machine.txt", in->folder.text);
    bool kept = count == 0 || make_folder(previous.text, why);
    for (size_t i = 0; kept && i < count; i++) {
        char *text = NULL;
        kept =
            read_text(files[i].text, &text, why) &&
            write_text(path_of("%s%s", previous.text, strrchr(files[i].text, '/')).text, text, why);
        free(text);
    }
    free(files);
    return kept;
}

static bool begin(destination *in, failure *why) {
    machine there;
    bool is_foreign = false;
    if (!check_machine(in, &there, &is_foreign, why) || (in->is_local && !keep_previous(in, why)))
        return false;
    for (size_t i = 0; i < in->machine.count; i++)
        set_fact(&there, in->machine.facts[i].name, "%s", in->machine.facts[i].value);
    in->has_begun = write_machine(in->folder.text, &there, why);
    return in->has_begun;
}

bool store_row(destination *in, const row *stored, failure *why) {
    const int lock = lock_folder(in->folder.text, why);
    if (lock < 0)
        return false;
    const path name = path_of("%s/%s.csv", in->folder.text, stored->case_name);
    sheet rows = {0};
    bool saved = (in->has_begun || begin(in, why)) &&
                 (!exists(name.text) || read_sheet(name.text, &rows, why));
    if (saved) {
        draft text;
        put_row(&rows, stored);
        print_sheet(begin_draft(&text), &rows);
        saved = save_draft(&text, name.text, why);
    }
    free_sheet(&rows);
    close(lock);
    return saved;
}
