// The figures of notes/gemm-portable.md.
#include "chronology.h"

// A tile of C, with the rows of A at its left and those of B above it.
static void draw_warps(double x, const char *title, int warps_across) {
    constexpr int TILE = 128, WARPS_DOWN = 2, WARP_ROWS = TILE / WARPS_DOWN;
    constexpr double TOP = 76, SIDE = 192, STRIP = 26, GAP = 8;
    const int warp_columns = TILE / warps_across, warps = WARPS_DOWN * warps_across;
    const area warp = rect(x + STRIP + GAP, TOP, SIDE / warps_across, SIDE / WARPS_DOWN);
    text(x, 20, BOLD, "%s", title);
    box(rect(x, TOP, STRIP, SIDE), WHITE);
    box(rect(x, TOP, STRIP, warp.height), MID, "A");
    box(rect(warp.x, TOP - GAP - STRIP, SIDE, STRIP), WHITE);
    box(rect(warp.x, TOP - GAP - STRIP, warp.width, STRIP), MID, "B");
    for (int index = 0; index < warps; index++) {
        const int row = index / warps_across;
        box(warp.cell(row, index % warps_across), index == 0 ? DARK : PALE, "%d", index);
    }
    text(x, TOP + SIDE + 20, LEFT, "%d warps read %d + %d rows each: %d in all", warps, WARP_ROWS,
         warp_columns, warps * (WARP_ROWS + warp_columns));
}

FIGURE(gemm_portable_warps, 720, 335, "One tile among four warps and among eight") {
    draw_warps(30, "Attempt 09", 2);
    draw_warps(390, "Attempt 29", 4);
    legend(30, 318, DARK, "warp 0's sums");
    legend(190, 318, MID, "the rows that it reads");
}

// Each step's fragments are loaded in the slot before its products. A pause follows the barrier if
// the warp reaches it with none in hand.
static void draw_steps(double y, const char *title, bool loads_ahead) {
    constexpr int STEPS = 4;
    const track loads = track{110, y + 34, 58}.named("ldmatrix"),
                products = loads.below().named("mma.sync");
    text(20, y, BOLD, "%s", title);
    for (int step = 0; step < 2 * STEPS; step++) {
        const bool is_next = step >= STEPS;
        const int slot = step + (is_next && !loads_ahead);
        box(loads.span(slot, slot + 1), is_next ? MID : PALE, "%d", step % STEPS);
        box(products.span(slot + 1, slot + 2), is_next ? MID : PALE, "%d", step % STEPS);
    }
    if (!loads_ahead)
        box(products.span(STEPS + 1, STEPS + 2), HATCHED);
    const double barrier = loads.span(loads_ahead ? STEPS : STEPS + 1, 0).x;
    line({barrier, loads.y - 8}, {barrier, products.y + products.height + 8}, THICK);
    text(barrier, loads.y - 16, CENTRE | SMALL, "barrier");
}

FIGURE(gemm_portable_steps, 720, 280, "The steps of two K tiles, and the barrier between them") {
    draw_steps(20, "Attempt 29", false);
    draw_steps(140, "The final", true);
    legend(110, 262, PALE, "steps of one K tile");
    legend(290, 262, MID, "of the next");
    legend(420, 262, HATCHED, "idle tensor cores");
}
