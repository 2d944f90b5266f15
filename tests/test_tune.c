// `casebook tune`, on times that a known model makes up.
#include "harness/base/text.h"
#include "harness/check/catalog.h"
#include "harness/check/shape.h"
#include "harness/timing/suite.h"
#include "harness/tune/fit.h"
#include "harness/tune/sampling.h"
#include "tests/plans.h"
#include "tests/shell.h"

#include <math.h>
#include <stdlib.h>

SCRATCH_SUITE(tune);

typedef struct invention {
    double truth[COEFFICIENTS];
    uint64_t state;
    tuning_shape *at;
    int seen;
} invention;

// Keeps a few of a shape's plans, each as likely as any other, with times in whole nanoseconds.
static void keep_by_lot(void *state, const matmul_plan *listed) {
    enum { KEPT = 12 };
    invention *made = state;
    tuning_shape *at = made->at;
    made->seen++;
    const int place = at->count < KEPT ? at->count++ : (int)draw_below(&made->state, made->seen);
    if (place < KEPT)
        at->plans[place] = (timed_plan){
            *listed, round(predict_nanoseconds(made->truth, &at->card, &at->size, listed)) / 1e3};
}

// The times on a card whose coefficients are a third of the built-in ones, or three times them.
static tuning_data invent_samples(const char *case_name, int arch, size_t shapes) {
    cb_context card = HOPPER_CARD;
    assert_success(context_imitate(&card, arch));
    tuning_data data = {resize(NULL, shapes, sizeof(tuning_shape)), shapes};
    invention made = {.state = 1};
    for (int i = 0; i < COEFFICIENTS; i++)
        made.truth[i] = FITTED[i] * (scramble(i) % 2 ? 3 : 1 / 3.0);
    for (size_t i = 0; i < shapes; i++) {
        tuning_shape *at = made.at = &data.shapes[i];
        *at = draw_tuning_shape(find_tunable(case_name), 1, i);
        cr_assert(describe_shape(&card, at, &(failure){0}), "%s", at->keys);
        made.seen = 0;
        at->of->list_plans(&card, &at->args, keep_by_lot, &made);
    }
    return data;
}

static void store_samples(const char *text) {
    run_expecting(0, "mkdir -p run/tuning");
    write_file("run/machine.txt", "format: 1\ngpu: Imaginary\nsms: 132\n");
    write_file("run/tuning/gemm.csv", text);
}

static void store_data(const tuning_data *data) {
    draft table;
    failure why;
    store_samples("format,shape,path,height,width,swapped,pairing,splits,median_us,set\n");
    run_expecting(0, "echo 'kernel paths: sm_%d' >>run/machine.txt", data->shapes->card.arch);
    print_samples(begin_draft(&table), data, data->shapes->of);
    cr_assert(save_draft(&table, samples_file("run", data->shapes->of).text, &why), "%s", why.text);
}

// ---- The command

#define HEADER "format,shape,path,height,width,swapped,pairing,splits,median_us,set\n"
#define ROW(keys) "1," keys ",direct,0,0,0,none,1,2.5,fit\n"
#define GOOD_ROW ROW("m=64 n=64 k=64")

Test(tune, refits_stored_times_into_another_folder) {
    store_samples(HEADER GOOD_ROW);
    const char *output = run_expecting(0, "casebook tune run --out refit")->output;
    assert_contains(output, "built in  fit");
    assert_contains(output, "refitted  fit");
    assert_contains(output, "TUNED=refit/tuning/coefficients.def");
    run_expecting(0,
                  "test $(grep -c '^COEFFICIENT([A-Z_0-9]*, [0-9.e+-]*)$' "
                  "refit/tuning/coefficients.def) = %d",
                  FIRST_WEIGHT);
    cr_assert_not(exists("run/tuning/coefficients.def"));
}

// The two folders have the same shape, on cards that differ.
static void store_two_cards(void) {
    store_samples(HEADER GOOD_ROW);
    run_expecting(0, "cp -r run other && echo 'l2: 50 MiB' >>run/machine.txt && "
                     "echo 'l2: 60 MiB' >>other/machine.txt");
}

Test(tune, each_shape_keeps_the_card_that_timed_it) {
    tuning_data data = {0};
    failure why;
    store_two_cards();
    cr_assert(read_samples("run", find_tunable("gemm"), &data, &why), "%s", why.text);
    cr_assert(read_samples("other", find_tunable("gemm"), &data, &why), "%s", why.text);
    cr_assert_eq(data.count, 2);
    cr_assert_eq(data.shapes[0].card.l2_bytes, 50 << 20);
    cr_assert_eq(data.shapes[1].card.l2_bytes, 60 << 20);
    free(data.shapes);
}

Test(tune, fits_several_folders_at_once) {
    store_two_cards();
    assert_refusal(2, "casebook tune run other", "add --out");
    assert_refusal(2, "casebook tune run nowhere --out refit", "nowhere");
    cr_assert_not(exists("refit"));
    assert_contains(run_expecting(0, "casebook tune run other --out refit | tr -s ' '")->output,
                    "refitted fit 2 ");
    cr_assert(exists("refit/tuning/coefficients.def"));
}

// The fitted shape's times are backwards, and the other's are as the built-in model has them.
Test(tune, a_fit_that_chooses_worse_is_not_kept) {
    store_samples(HEADER "1,m=8 n=8 k=8192,direct,0,0,0,none,1,2,fit\n"
                         "1,m=8 n=8 k=8192,direct,0,0,0,none,64,40,fit\n"
                         "1,m=9 n=8 k=8192,direct,0,0,0,none,1,40,held out\n"
                         "1,m=9 n=8 k=8192,direct,0,0,0,none,64,2,held out\n");
    assert_contains(run_expecting(0, "casebook tune run")->output, "it is the one kept");
    assert_contains(text_of("run/tuning/coefficients.def"),
                    path_of("(DIRECT_LATENCY, %.4g)", FITTED[DIRECT_LATENCY]).text);
}

Test(tune, bad_samples_are_refused_and_the_last_fit_is_kept) {
    static const char *const SPOILED[][2] = {
        {HEADER GOOD_ROW "1,m=64 n=64 k=64,wgmma,64", "gemm.csv:3: the row has 4 of 10 fields"},
        {HEADER GOOD_ROW "1,m=8 n=8 k=8,direct,0,0,0,none,1,2.5,held", "gemm.csv:3: it needs"},
        {HEADER "1,m=8 n=8 k=8,direct,0,0,0,none,1,0,fit\n", "gemm.csv:2: it needs a time above 0"},
        {HEADER GOOD_ROW ROW("m=many n=8 k=8"), "many"},
        {HEADER ROW("m=0 n=8 k=8"), "gemm.csv:2: m=0 n=8 k=8 is empty"},
        {HEADER ROW(""), "gemm.csv:2: "},
        {"format,shape,pairing\n", "the column path is missing"},
        {HEADER, "nothing to fit"},
        {HEADER "1,m=8 n=8 k=8,direct,0,0,0,none,1,2.5,held out\n", "nothing to fit"},
        {HEADER "1,m=8 n=8 k=8,wgmma,65,8,0,none,1,2.5,fit\n", "nothing to fit"},
    };
    for (size_t i = 0; i < COUNT_OF(SPOILED); i++) {
        store_samples(SPOILED[i][0]);
        write_file("run/tuning/coefficients.def", "the last fit");
        assert_refusal(2, "casebook tune run", SPOILED[i][1]);
        cr_assert_str_eq(text_of("run/tuning/coefficients.def"), "the last fit");
    }
}

static const char *page_with(const char *request) {
    write_file("page.md",
               path_of("<!-- generated: %s -->\n<!-- end generated -->\n", request).text);
    run_expecting(
        0, "mkdir -p results/card && cp \"$SOURCE\"/results/h200/machine.txt "
           "\"$SOURCE\"/results/h200/gemm.csv results/card && casebook report --page page.md");
    return text_of("page.md");
}

Test(tune, a_page_can_say_what_each_kind_of_plan_is_worth) {
    skip_outside_checkout();
    store_samples(HEADER "1,m=8 n=8 k=8192,direct,0,0,0,none,1,8,fit\n"
                         "1,m=8 n=8 k=8192,direct,0,0,0,none,64,2,fit\n"
                         "1,m=9 n=8 k=8192,direct,0,0,0,none,1,2,fit\n"
                         "1,m=9 n=8 k=8192,direct,0,0,0,none,64,3,fit\n");
    assert_contains(
        page_with("parts run gemm"),
        "| Splitting K with a second kernel | 1 | 300.0% | 300% | m=8 n=8 k=8192 | 0 |\n<!--");
}

// Any model splits so long a K. That is right at one shape, and twice as slow at the other.
Test(tune, a_page_can_say_how_well_the_model_chooses) {
    skip_outside_checkout();
    skip_without("gnuplot"); // its absence would add a line to the refusal
    store_samples(HEADER GOOD_ROW "1,m=8 n=8 k=8192,direct,0,0,0,none,1,8,held out\n"
                                  "1,m=8 n=8 k=8192,direct,0,0,0,none,64,2,held out\n"
                                  "1,m=9 n=8 k=8192,direct,0,0,0,none,1,2,held out\n"
                                  "1,m=9 n=8 k=8192,direct,0,0,0,none,64,4,held out\n");
    assert_contains(page_with("regrets run"),
                    "| run | gemm | 2 | 50.0% | 100% | m=9 n=8 k=8192 |\n<!--");
    assert_refusal(2, "sed -i 's/regrets run/&,nowhere/' page.md && casebook report --page page.md",
                   "page.md:1: ");
}

Test(tune, names_what_a_folder_lacks) {
    assert_refusal(2, "casebook tune nowhere", "nowhere");
    cr_assert_not(exists("nowhere"));
    store_samples(HEADER GOOD_ROW);
    write_file("run/machine.txt", "format: 1\ngpu: Imaginary\n");
    assert_refusal(2, "casebook tune run", "how many SMs");
    store_samples(HEADER GOOD_ROW);
    assert_refusal(2, "rm run/tuning/gemm.csv && casebook tune run", "run/tuning/gemm.csv");
}

Test(tune, refuses_a_count_of_shapes_that_it_cannot_honour) {
    store_samples(HEADER GOOD_ROW);
    assert_refusal(2, "casebook tune --shapes 2001", "--shapes takes 1 to 2000");
    assert_refusal(2, "casebook tune --shapes 0", "--shapes takes 1 to 2000");
    assert_refusal(2, "casebook tune run --shapes 8", "only where no folder is given");
}

Test(tune, needs_a_gpu_to_take_times) {
    skip_unless_model();
    assert_refusal(125, "casebook tune", "on a GPU");
    cr_assert_not(exists("results"));
}

// ---- Its parts

static void assert_read_as_printed(const char *case_name, int arch) {
    const tuning_data printed = invent_samples(case_name, arch, 24);
    tuning_data read = {0};
    failure why;
    store_data(&printed);
    cr_assert(read_samples("run", find_tunable(case_name), &read, &why), "%s", why.text);
    cr_assert_eq(read.count, printed.count);
    cr_assert_eq(read.shapes->card.shared_limit, printed.shapes->card.shared_limit);
    for (size_t i = 0; i < read.count; i++) {
        const tuning_shape *was = &printed.shapes[i], *is = &read.shapes[i];
        cr_assert_str_eq(is->keys, was->keys);
        cr_assert(is->is_held_out == was->is_held_out && is->count == was->count, "%s", is->keys);
        for (int j = 0; j < is->count; j++)
            cr_assert(are_same_plans(&is->plans[j].plan, &was->plans[j].plan) &&
                          is->plans[j].microseconds == was->plans[j].microseconds,
                      "plan %d at %s", j, is->keys);
    }
    free(printed.shapes);
    free(read.shapes);
}

Test(tune, samples_are_read_as_they_were_printed) {
    assert_read_as_printed("gemm", HOPPER);
    assert_read_as_printed("gemm", 86);
    assert_read_as_printed("conv", HOPPER);
    assert_read_as_printed("conv", TURING);
}

// It stands for whatever cb_gemm chose then, which need not be what the model would choose now.
Test(tune, the_time_of_a_layer_that_was_left_to_the_gemm_is_kept_under_any_plan) {
    tuning_data data = {0};
    failure why;
    store_samples(HEADER);
    write_file("run/tuning/conv.csv",
               HEADER "1,n=4 h=64 w=64 c=256 k=256 r=1 s=1,wgmma,128,256,1,none,1,9,fit\n"
                      "1,n=4 h=64 w=64 c=256 k=256 r=1 s=1,wgmma,64,256,1,none,1,9,fit\n");
    cr_assert(read_samples("run", find_tunable("conv"), &data, &why), "%s", why.text);
    cr_assert_eq(data.shapes->count, 2);
    free(data.shapes);
}

Test(tune, drawn_shapes_follow_the_seed_and_parse) {
    const tunable *of = find_tunable("gemm");
    int held_out = 0, shared_by_seeds = 0;
    for (size_t i = 0; i < 2000; i++) {
        const tuning_shape drawn = draw_tuning_shape(of, 1, i);
        shape parsed;
        failure why;
        cr_assert(same_text(drawn.keys, draw_tuning_shape(of, 1, i).keys));
        cr_assert(parse_shape(find_study("gemm"), drawn.keys, &parsed, &why), "%s", why.text);
        held_out += drawn.is_held_out;
        shared_by_seeds += same_text(drawn.keys, draw_tuning_shape(of, 2, i).keys);
    }
    cr_assert_eq(held_out, 500);
    cr_assert_eq(shared_by_seeds, 0);
}

// A real draw is hardly ever a suite's shape. This one nearly always is, and spells it otherwise.
static void draw_mostly_from_suites(uint64_t *state, char text[SHAPE_TEXT]) {
    const study *gemm = find_study("gemm");
    const char *const choices[] = {gemm->full_suite[0].shape, gemm->models_suite[0].shape,
                                   "k=3 n=2 m=1"};
    format_text(text, SHAPE_TEXT, "offset=0 %s", choices[draw_below(state, COUNT_OF(choices))]);
}

Test(tune, a_suites_shape_is_never_drawn) {
    const tunable of = {.study = "gemm", .draw_shape = draw_mostly_from_suites};
    for (size_t i = 0; i < 20; i++) {
        const tuning_shape drawn = draw_tuning_shape(&of, 1, i);
        cr_assert_str_eq(drawn.keys, "m=1 n=2 k=3");
    }
}

static void assert_fit_halves_regret(const char *case_name, int arch, int steps) {
    const tuning_data data = invent_samples(case_name, arch, 480);
    double refitted[COEFFICIENTS];
    memcpy(refitted, FITTED, sizeof refitted);
    fit_coefficients(refitted, &data, steps);
    for (int held_out = 0; held_out < 2; held_out++) {
        const double before = regrets_of(FITTED, &data, data.shapes->of, held_out).mean,
                     after = regrets_of(refitted, &data, data.shapes->of, held_out).mean;
        cr_assert_lt(after, before / 2, "%s on sm_%d: from %g to %g", case_name, arch, before,
                     after);
    }
    free(data.shapes);
}

Test(tune, a_fit_lowers_the_regret_even_on_shapes_that_it_has_not_seen) {
    assert_fit_halves_regret("gemm", HOPPER, 50);
    assert_fit_halves_regret("gemm", AMPERE, 200);
    assert_fit_halves_regret("conv", HOPPER, 50);
}
