// The checker can fail: each kind of damage is planted in a correct copy, and must be named.
#include "harness/base/text.h"
#include "tests/trials.h"

SUITE(checker);

static void assert_caught(const char *bug, outcome expected, const char *evidence) {
    char keys[SHAPE_TEXT];
    FORMAT(keys, "rows=3 columns=5 pitch=8 bug=%s", bug);
    const trial tried = trial_of("toy/buggy", keys);
    fixture buffers = {0};
    const verdict found = run_trial(&tried, &buffers, context_for(TURING), 7, ALL_INPUTS);
    cr_assert_eq(found.outcome, expected, "%s: %s: %s", bug, outcome_name(found.outcome),
                 found.text);
    cr_assert_eq(is_as_recorded(&tried, found.outcome), expected == EXACT);
    assert_contains(found.text, evidence);
}

Test(checker, passes_a_correct_copy) {
    assert_caught("none", EXACT, "");
}

Test(checker, names_one_wrong_bit_with_both_values_the_count_and_the_seed) {
    assert_caught("bit", WRONG, "out[1][2] is 0x");
    assert_caught("bit", WRONG, "01 (");
    assert_caught("bit", WRONG, "), not 0x");
    assert_caught("bit", WRONG, "; 1 wrong (input integers, seed 7)");
}

Test(checker, catches_a_nan) {
    assert_caught("nan", WRONG, "out[1][2] is 0x7fffffff (nan)");
}

Test(checker, catches_an_unwritten_element) {
    assert_caught("unwritten", WRONG, "out[1][2] is poison (unwritten");
}

Test(checker, catches_writes_around_the_output) {
    assert_caught("overrun", WRONG, "wrote outside out, at element 21");
    assert_caught("underrun", WRONG, "wrote outside out, at element -1");
    assert_caught("padding", WRONG, "wrote outside out, at element 5");
}

Test(checker, catches_a_write_to_the_input) {
    assert_caught("input", WRONG, "wrote to its input");
}

Test(checker, catches_a_launch_that_fails) {
    assert_caught("launch", ERRS, "launching a kernel");
}

Test(checker, catches_a_fault) {
    assert_caught("fault", FAULTS, "misaligned");
}

Test(checker, wants_a_failure_to_fail_at_its_witness_only) {
    const trial witness = trial_of("toy/idle", "columns=1 rows=1 pitch=1");
    const trial elsewhere = trial_of("toy/idle", "rows=0 columns=1");
    cr_assert(is_as_recorded(&witness, WRONG));
    cr_assert_not(is_as_recorded(&witness, EXACT));
    cr_assert_not(is_as_recorded(&witness, HANGS));
    cr_assert(is_as_recorded(&elsewhere, EXACT));
}
