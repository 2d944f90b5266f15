// Results files, as they come back from spreadsheets and other people.
#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/results/sheet.h"
#include "tests/support.h"

#include <math.h>
#include <stdlib.h>

SUITE(sheets);

#define HEADER "format,case,attempt,shape,status,median_us,ratio,note\n"
#define FIRST "1,gemm,01_a,m=1 alpha=0.5,exact,1234.5,0.25,\"a, \"\"b\"\"\"\n"
#define SECOND "1,gemm,02_b,m=1,wrong,,,\n"

static char *printed(const sheet *of) {
    draft text;
    print_sheet(begin_draft(&text), of);
    return end_draft(&text);
}

// The file as casebook would write it, without the columns that it does not know.
static char *normalised(const char *text) {
    sheet read;
    failure why;
    cr_assert(parse_sheet("x.csv", strdup(text), &read, &why), "%s\n%s", why.text, text);
    read.extra_count = 0;
    char *result = printed(&read);
    free_sheet(&read);
    return result;
}

Test(sheets, every_dialect_reads_as_the_clean_file) {
    static const char *const dialects[] = {
        "format,case,attempt,shape,status,median_us,ratio,note\r\n"
        "1,gemm,01_a,m=1 alpha=0.5,exact,1234.5,0.25,\"a, \"\"b\"\"\"\r\n1,gemm,02_b,m=1,wrong,,,",
        "sep=;\nformat;case;attempt;shape;status;median_us;ratio;note\r"
        "1;gemm;01_a;m=1 alpha=0.5;exact;1234,5;0,25;\"a, \"\"b\"\"\"\r1;gemm;02_b;m=1;wrong;;;\r",
        "format\tcase\tattempt\tshape\tstatus\tmedian_us\tratio\tnote\n"
        "1.0\tgemm\t01_a\tm=1 alpha=0.5\texact\t1.2345E+03\t.25\ta, "
        "\"b\"\n1\tgemm\t02_b\tm=1\twrong\t\t\t\n",
        "\"Note\", Mine ,RATIO,Median_us,status,shape,attempt,case,\"format\"\n"
        "\"\",\"two\nlines\",,,wrong,m=1,02_b,gemm,1\n"
        "\"a, \"\"b\"\"\",x,\"0,25\",\"1234,5\",\"exact\", m=1 alpha=0.5 , \"01_a\",gemm,\"1\"\n",
        "My 3\" results; attempt two, in a new format,,,\n\n" HEADER ",,,,,,,\n" FIRST
        "\n  \n" SECOND ",,,,,,,,,\n",
    };
    const char *clean = normalised(HEADER FIRST SECOND);
    assert_contains(clean, "1,gemm,01_a,m=1 alpha=0.5,exact,1234.5,,,0.25,");
    for (size_t i = 0; i < COUNT_OF(dialects); i++)
        cr_assert_str_eq(normalised(dialects[i]), clean, "dialect %zu", i);
}

Test(sheets, damage_gets_a_message_with_the_file_and_the_line) {
    static const char *const damaged[][2] = {
        {HEADER FIRST "1,gemm,02_b,m=1,exact,12",
         "x.csv:3: the row has 6 of 8 fields, so it is truncated"},
        {HEADER "\n1,gemm,02_b,m=1,exact,1,1,\"cut", "x.csv:3: a quoted field never ends"},
        {HEADER "1,gemm,a,m=1,exact,nan,,\n",
         "x.csv:2: median_us is 'nan', which is not a finite number"},
        {HEADER "1,gemm,a,m=1,exact,1e999,,\n", "x.csv:2: median_us is '1e999'"},
        {HEADER "1,gemm,a,m=1,exact,-3,,\n", "x.csv:2: median_us is '-3'"},
        {HEADER "1,gemm,a,m=1,exact,0,,\n", "x.csv:2: a is exact but has no time above 0"},
        {HEADER "1,gemm,a,m=1,fine,1,,\n", "x.csv:2: status is 'fine'"},
        {HEADER "1,gemm,a,m=1,exact,1,5,0,25,\n",
         "x.csv:2: the row has more than the header's 8 fields"},
        {HEADER FIRST "1,gemm,a,m=1,exact,\"1,234\",,\n",
         "x.csv:3: median_us is '1,234', but earlier numbers have '.'"},
        {HEADER FIRST "2,something else\n",
         "x.csv:3: the row has format 2 and this casebook reads format 1; use a newer"},
        {HEADER FIRST SECOND FIRST, "x.csv:4: the same attempt and shape as on line 2"},
        {"format,case,attempt,shape,status\n", "x.csv:1: the column median_us is missing"},
        {"format,case,attempt,shape,status,median_us,Case\n",
         "x.csv:1: the column case appears twice"},
        {"", "x.csv:1: no header"},
    };
    for (size_t i = 0; i < COUNT_OF(damaged); i++) {
        sheet read;
        failure why;
        cr_assert_not(parse_sheet("x.csv", strdup(damaged[i][0]), &read, &why), "%s",
                      damaged[i][1]);
        assert_contains(why.text, damaged[i][1]);
        free_sheet(&read);
    }
}

Test(sheets, our_own_file_cut_anywhere_in_a_row_is_refused) {
    const char *whole = normalised(HEADER FIRST);
    for (size_t length = strcspn(whole, "\n") + 2; length < strlen(whole) - 1; length++) {
        sheet read;
        failure why;
        cr_assert_not(parse_sheet("x.csv", strndup(whole, length), &read, &why), "cut at %zu",
                      length);
        free_sheet(&read);
    }
}

Test(sheets, a_column_that_someone_added_survives_a_rerun) {
    sheet read;
    failure why;
    cr_assert(parse_sheet("x.csv", strdup("mine," HEADER "\"keep, me\"," FIRST), &read, &why), "%s",
              why.text);
    row again = read.rows[0];
    again.median_us = 7;
    put_row(&read, &again);
    assert_contains(printed(&read), ",mine\n1,gemm,01_a,m=1 alpha=0.5,exact,7,");
    assert_contains(printed(&read), ",\"keep, me\"\n");
}

Test(sheets, separators_in_a_quoted_name_do_not_count_as_the_files) {
    static const char *const NAMES[] = {"\"a;;;;;;;;;;;;\"", " \"a \"\";;;;;;;;;;;;\"\"\"",
                                        "5\" wide"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        cr_assert_str_eq(normalised(path_of("%s," HEADER "," FIRST, NAMES[i]).text),
                         normalised(HEADER FIRST), "with %s", NAMES[i]);
}

static void draw_text(uint64_t *state, char *text, size_t size) {
    static const char *const pieces[] = {"a", "Z", "7", " x", ",", ";",   "\"",  "'",    "=",
                                         "-", "@", "+", "\\", "é", "\ty", "\nz", "\r\n."};
    format_text(text, size, "%s",
                pieces[draw_below(state, 3) ? draw_below(state, 3) : 5 + draw_below(state, 7)]);
    for (uint64_t more = draw_below(state, 5); more > 0; more--)
        append_text(text, size, "%s", pieces[draw_below(state, COUNT_OF(pieces))]);
}

Test(sheets, random_rows_survive_the_round_trip) {
    const column *const columns = ROW_LAYOUT.columns;
    for (uint64_t seed = 0; seed < 500; seed++) {
        uint64_t state = seed;
        row written = blank_row();
        for (const column *each = columns + 1; each < columns + ROW_LAYOUT.count; each++) {
            if (each->text_bytes)
                draw_text(&state, text_in(&written, each), each->text_bytes);
            else if (draw_below(&state, 4))
                *number_in(&written, each) = (double)draw_below(&state, 1000000000000) / 1000;
        }
        FORMAT(written.status, "wrong");
        FORMAT(written.timing, "sustained");
        char *text = printed(&(sheet){.rows = &written, .count = 1});
        sheet read;
        failure why;
        cr_assert(parse_sheet("x.csv", text, &read, &why) && read.count == 1, "seed %d: %s",
                  (int)seed, why.text);
        for (const column *each = columns; each < columns + ROW_LAYOUT.count; each++) {
            if (each->text_bytes)
                cr_assert_str_eq(text_in(read.rows, each), text_in(&written, each), "seed %d: %s",
                                 (int)seed, each->name);
            else if (isnan(*number_in(&written, each)))
                cr_assert(isnan(*number_in(read.rows, each)));
            else
                cr_assert_eq(*number_in(read.rows, each), *number_in(&written, each));
        }
        free_sheet(&read);
    }
}

Test(sheets, text_that_a_spreadsheet_would_run_is_disarmed) {
    assert_contains(normalised(HEADER "1,gemm,a,m=1,wrong,,,=1+1\n"), ",'=1+1,");
}

static bool parses_with_rows(int count, failure *why) {
    draft text;
    FILE *to = begin_draft(&text);
    fputs(HEADER, to);
    for (int i = 0; i < count; i++)
        fprintf(to, "1,gemm,a,m=%d,exact,1,,\n", count - i);
    sheet read;
    const bool parsed = parse_sheet("x.csv", end_draft(&text), &read, why);
    free_sheet(&read);
    return parsed;
}

Test(sheets, the_row_limit_is_exact) {
    failure why;
    cr_assert(parses_with_rows(MOST_ROWS, &why), "%s", why.text);
    cr_assert_not(parses_with_rows(MOST_ROWS + 1, &why));
    assert_contains(why.text, "x.csv:100002: more than 100000 rows");
}

Test(sheets, what_is_read_can_be_written_back_and_read_again) {
    sheet read;
    failure why;
    char crowded[2000] = "format,case,attempt,shape,status,median_us";
    cr_assert(
        parse_sheet(
            "x.csv",
            strdup("format,,case,attempt,shape,status,median_us\n1,mine,toy,01_a,n=1,exact,2\n"),
            &read, &why),
        "%s", why.text);
    cr_assert(parse_sheet("x.csv", printed(&read), &read, &why), "%s", why.text);
    cr_assert(read.extra_count == 1 && same_text(read.rows->extra[0], "mine"));
    for (size_t i = ROW_LAYOUT.count; i <= MOST_COLUMNS; i++)
        APPEND(crowded, ",more");
    cr_assert_not(parse_sheet("x.csv", strdup(crowded), &read, &why));
    assert_contains(why.text, "x.csv:1: more than 256 columns");
}
