// The figures of notes/gemm-formats.md.
#include "chronology.h"

#include <math.h>

constexpr int TOP_BIT = 14, LAST_KEPT_BIT = TOP_BIT - 13, LAST_BIT = -2;
constexpr area FIRST_BIT = {150, 62, 26, 26};

// Draws the bits of its magnitude, and returns what the cut leaves of it.
static double draw_term(double row, const char *name, double value) {
    const double y = FIRST_BIT.cell(row, 0).left().y, unit = ldexp(1, LAST_KEPT_BIT),
                 kept = trunc(value / unit) * unit;
    text(FIRST_BIT.x - 10, y, RIGHT, "%s", name);
    for (int bit = ilogb(value); bit >= LAST_BIT; bit--) {
        const int digit = (int)ldexp(fabs(value), -bit) % 2;
        const fill with = !digit ? WHITE : bit >= LAST_KEPT_BIT ? MID : DARK;
        box(FIRST_BIT.cell(row, TOP_BIT - bit), with, "%d", digit);
    }
    text(690, y, RIGHT, "%s%g", kept < 0 ? "−" : "", fabs(kept));
    return kept;
}

FIGURE(gemm_formats_cut, 720, 320, "The terms of one e4m3 instruction, lined up and cut") {
    static const struct {
        const char *name;
        double value;
    } TERMS[] = {{"the sum, 30976", 30976},  {"11 × 11 = 121", 121}, {"7 × 5 = 35", 35},
                 {"1.5 × 2.5 = 3.75", 3.75}, {"−3 × 1 = −3", -3},    {"1 × 1 = 1", 1}};
    const double cut = FIRST_BIT.cell(0, TOP_BIT - LAST_KEPT_BIT).right().x;
    text(FIRST_BIT.x, 20, BOLD, "14 bits, from the largest exponent down");
    text(FIRST_BIT.x - 10, 48, RIGHT, "power of two");
    text(690, 48, RIGHT, "counts as");
    for (int bit = TOP_BIT; bit >= LAST_BIT; bit--)
        text(FIRST_BIT.cell(0, TOP_BIT - bit).top().x, 48, CENTRE | SMALL, "%d", bit);
    double total = 0, row = 0;
    for (const auto &term : TERMS)
        total += draw_term(row++, term.name, term.value);
    draw_term(row + 0.5, "the result", total);
    line({cut, 12}, {cut, 272}, THICK);
    text(cut + 8, 20, BOLD, "cut");
    legend(150, 298, MID, "a bit that is added");
    legend(350, 298, DARK, "a bit that is lost");
}

// One warpgroup's two K tiles of two parts each, and the loads that start in the second part.
static void draw_scales(double y, const char *title, int k_tile, double first_read,
                        const char *queued) {
    constexpr double PRODUCTS = 3, PART = 4, LOADED = PART + 0.6;
    const track parts = track{110, y + 18, 37}.named("warpgroup"),
                loads = parts.below(36).named("scales");
    text(20, y, BOLD, "%s", title);
    for (int part = 0; part < 4; part++) {
        box(parts.span(part * PART, part * PART + PRODUCTS), PALE, "K tile %d", part / 2);
        box(parts.span(part * PART + PRODUCTS, (part + 1) * PART), DARK);
    }
    const area flight = box(loads.span(LOADED, first_read), WARM, "for K tile %d", k_tile);
    const double end = flight.right().x;
    line({end, parts.y - 6}, {end, loads.y + loads.height + 6}, THICK);
    text(end, loads.y + loads.height + 18, CENTRE | SMALL, "first read, with %s issued", queued);
}

FIGURE(gemm_formats_scales, 720, 290, "How long the loads of the scales have to arrive") {
    draw_scales(20, "Attempt 37", 1, 8.15, "one product");
    draw_scales(145, "The final, 256 high", 2, 12.6, "all four products");
    legend(110, 272, PALE, "a part's four products");
    legend(320, 272, DARK, "its promotion");
    legend(480, 272, WARM, "time for the loads");
}

// Two matrices in one map, and the last box of the first, which overhangs it.
static void draw_layers(double x, const char *title, const char *down, const char *verdict) {
    const area matrix = rect(x + 30, 44, 190, 96);
    text(x, 20, BOLD, "%s", title);
    for (int layer = 0; layer < 2; layer++) {
        const area own = box(matrix.cell(layer, 0), layer ? GREY : PALE);
        text(own.right().x - 10, own.right().y, RIGHT, "matrix %d", layer);
    }
    box(rect(matrix.x, matrix.y + 64, 80, 32), MID);
    box(rect(matrix.x, matrix.bottom().y, 80, 32), HATCHED);
    box(rect(matrix.x, matrix.y + 64, 80, 64), OUTLINE);
    text(x + 12, 54, CENTRE, "%s", down);
    arrow({x + 12, 68}, {x + 12, 130});
    text(x, 258, LEFT, "%s", verdict);
}

FIGURE(gemm_formats_layers, 720, 310, "A box that runs on into the next matrix of a batch") {
    draw_layers(30, "A is m rows of k", "M", "The extra rows' sums are never stored.");
    draw_layers(390, "A is k rows of m", "K", "The extra rows would join every sum.");
    legend(30, 290, MID, "what the box should load");
    legend(270, 290, HATCHED, "what it loads in place of zeros");
}

FIGURE(gemm_formats_gates, 720, 290, "Gate and up boxes alternate in a stage") {
    constexpr int RUNS = 4, IN_TILE = 2; // of 64 rows, in each half of B
    const area of_b = {30, 44, 110, 28}, of_stage = {270, 100, 110, 28}, of_c = {490, 100, 200, 56};
    text(of_b.x, 24, BOLD, "B, in 64s of rows");
    text(of_stage.x, 80, BOLD, "A stage's tile of B");
    text(of_c.x, 80, BOLD, "C, in 64s of columns");
    for (int is_up = 0; is_up < 2; is_up++)
        for (int run = 0; run < RUNS; run++) {
            const char *name = is_up ? "up" : "gate";
            const fill with = run >= IN_TILE ? WHITE : is_up ? PALE : MID;
            const area from = box(of_b.cell(is_up * RUNS + run, 0), with, "%s %d", name, run);
            if (run >= IN_TILE)
                continue;
            const area to = box(of_stage.cell(2 * run + is_up, 0), with, "%s %d", name, run);
            arrow(from.right(), to.left());
            arrow(to.right(), {of_c.x, to.right().y});
        }
    for (int run = 0; run < IN_TILE; run++)
        box(of_c.cell(run, 0), GREY, "SiLU(gate %d) × up %d", run, run);
}
