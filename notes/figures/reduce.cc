// The figures of notes/reduce.md.
#include "canvas.h"

#include "reduce/exact_total.cuh"

#include <cmath>

FIGURE(reduce_tree, 720, 290, "A tree of additions in shared memory") {
    constexpr int COUNT = 16;
    const area grid = {110, 20, 37, 24};
    int sums[COUNT] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
    double down = 0;
    for (int live = COUNT; live > 0; live /= 2, down += 2.35) {
        text(100, grid.cell(down, 0).left().y, RIGHT, live == COUNT ? "sums[]" : "half = %d", live);
        for (int i = 0; i < COUNT; i++) {
            if (i >= live) {
                box(grid.cell(down, i), GREY);
                continue;
            }
            box(grid.cell(down, i), live == 1 ? DARK : PALE, "%d", sums[i]);
        }
        const int half = live / 2;
        for (int i = 0; i < half; i++) {
            const point to = grid.cell(down + 2.35, i).top();
            line(grid.cell(down, i).bottom(), to, FAINT);
            line(grid.cell(down, i + half).bottom(), to);
            sums[i] += sums[i + half];
        }
    }
}

FIGURE(reduce_butterfly, 720, 250, "Eight lanes add by butterfly shuffles") {
    constexpr int LANES = 8;
    const area grid = {130, 36, 70, 24};
    int values[LANES] = {3, 1, 4, 1, 5, 9, 2, 6};
    const auto cell = [&](int step, int lane) {
        const area whole = grid.cell(2.4 * step, lane);
        return area{whole.x + 12, whole.y, 46, whole.height};
    };
    for (int lane = 0; lane < LANES; lane++)
        text(box(cell(0, lane), PALE, "%d", values[lane]).top().x, 22, CENTRE | SMALL, "lane %d",
             lane);
    for (int step = 1, distance = LANES / 2; distance > 0; step++, distance /= 2) {
        text(120, cell(step, 0).left().y, RIGHT, "distance = %d", distance);
        for (int lane = 0; lane < LANES; lane++) {
            if (lane < (lane ^ distance))
                values[lane] = values[lane ^ distance] += values[lane];
            line(cell(step - 1, lane).bottom(), cell(step, lane).top(), FAINT);
            line(cell(step - 1, lane ^ distance).bottom(), cell(step, lane).top());
            box(cell(step, lane), distance == 1 ? DARK : PALE, "%d", values[lane]);
        }
    }
}

FIGURE(reduce_ticket, 720, 330, "The chain from a block's write to the last block's read") {
    const char *const rows[] = {"block A, thread 0", "block B, thread 0", "block C, thread 0",
                                "block C, the others"};
    area tickets[3];
    for (int row = 0; row < 4; row++) {
        const double y = 24 + 64 * row;
        text(136, y + 20, RIGHT, "%s", rows[row]);
        line({144, y + 20}, {710, y + 20}, FAINT);
        if (row == 3)
            break;
        const area write = box(rect(150 + 70 * row, y, 84, 40), PALE, "write its\npartial");
        tickets[row] = box(rect(write.x + 112, y, 84, 40), DARK, "ticket %d", row);
        arrow(write.right(), tickets[row].left(), THICK);
        if (row > 0)
            arrow({tickets[row].x + 7, y - 24}, {tickets[row].x + 7, y}, THICK);
    }
    const area barrier = box({540, 152, 56, 104}, GREY, "barrier");
    arrow(tickets[2].right(), {barrier.x, 172}, THICK | DASHED);
    text(513, 158, CENTRE | SMALL | BOLD, "acquire");
    text(248, 14, CENTRE | SMALL | BOLD, "release");
    arrow({596, 236}, box({622, 216, 88, 40}, WARM, "read every\npartial").left(), THICK);
    text(364, 76, SMALL, "each ticket continues from the one before");
    text(20, 288, LEFT,
         "A read is sure to see a write only if arrows lead from the one to the other.\n"
         "Attempt 06 lacks the dashed arrow.");
}

FIGURE(reduce_tie, 720, 210, "Two roundings of a sum that is just above a tie") {
    constexpr double ONE = 90, NEXT = 630, TIE = 360, SUM = 420, Y = 120;
    line({40, Y}, {680, Y});
    line({ONE, Y - 10}, {ONE, Y + 10}, THICK);
    line({NEXT, Y - 10}, {NEXT, Y + 10}, THICK);
    line({TIE, Y - 6}, {TIE, Y + 6});
    box({SUM - 5, Y - 5, 10, 10}, DARK);
    text(ONE, Y + 26, CENTRE, "1\na float (even)");
    text(NEXT, Y + 26, CENTRE, "1 + 2⁻²³\nthe next float");
    text(TIE + 10, Y + 26, RIGHT, "1 + 2⁻²⁴\na double, and a tie");
    text(SUM - 10, Y + 26, LEFT, "1 + 2⁻²⁴ + 2⁻⁸⁰\nthe sum (not to scale)");
    curve({SUM, Y - 8}, {525, 30}, {NEXT, Y - 12}, HEAD | THICK);
    curve({SUM - 3, Y - 8}, {390, 70}, {TIE + 2, Y - 8}, HEAD | DASHED);
    curve({TIE - 2, Y - 8}, {225, 30}, {ONE, Y - 12}, HEAD | DASHED);
    text(525, 50, CENTRE | BOLD, "rounded once: right");
    text(225, 50, CENTRE | BOLD, "rounded twice: wrong");
}

FIGURE(reduce_bins, 720, 440, "The sixteen bins, and three values in them") {
    constexpr int MANTISSA_BITS = 24, BIN_BITS = MANTISSA_BITS + BIN_STEP - 1;
    text(20, 32, BOLD, "A float");
    box({90, 12, 40, 40}, GREY, "sign");
    box({130, 12, 100, 40}, DARK, "4 bits:\nthe bin");
    box({230, 12, 100, 40}, MID, "4 bits:\nthe shift");
    box({330, 12, 370, 40}, PALE, "23 bits of mantissa, and the hidden 1");
    text(230, 64, CENTRE | SMALL, "the exponent");

    const area grid = {70, 84, 2.2, 19};
    for (int bin = 0; bin < BINS; bin++) {
        text(60, grid.cell(bin, 0).left().y, RIGHT | SMALL, "bin %d", bin);
        box(grid.cell(bin, bin * BIN_STEP, 0.85, BIN_BITS), GREY);
    }
    for (const int exponent : {0, -24, -80}) {
        const int bin = bin_of(std::ldexp(1.0F, exponent));
        const int top = std::ilogb((double)in_units(std::ldexp(1.0, exponent), bin));
        box(grid.cell(bin, bin * BIN_STEP + top + 1 - MANTISSA_BITS, 0.85, MANTISSA_BITS), DARK);
        const point end = grid.cell(bin, bin * BIN_STEP, 0.85, BIN_BITS).right();
        text(end.x + 44, end.y, MONO, "2^%d is 2^%d units of 2^%d", exponent, top,
             std::ilogb(unit_of(bin)));
        line({end.x + 3, end.y}, {end.x + 40, end.y}, FAINT);
    }
    line({70, 396}, {690, 396});
    for (int exponent = LOWEST_UNIT; exponent <= 128; exponent += 50) {
        const double x = grid.cell(0, exponent - LOWEST_UNIT).x;
        line({x, 396}, {x, 401});
        text(x, 410, CENTRE | SMALL, "%d", exponent);
    }
    text(380, 428, CENTRE | SMALL, "the weight of a bit, as a power of two");
    legend(150, 340, GREY, "a bin's 39 bits");
    legend(150, 364, DARK, "a value's 24");
}

FIGURE(reduce_bin_banks, 720, 250, "The banks of the final's bins") {
    constexpr int LANES = 16, CHOSEN[LANES] = {7, 7, 6, 7, 8, 7, 7, 5, 7, 6, 7, 7, 8, 7, 7, 7};
    const area grid = {110, 76, 37, 28};
    text(20, 20, BOLD, "Half a warp adds 16 values to bins[bin][thread]");
    text(100, 46, RIGHT | SMALL, "lane");
    text(100, 64, RIGHT | SMALL, "banks");
    for (int lane = 0; lane < LANES; lane++) {
        text(grid.cell(0, lane).top().x, 46, CENTRE | SMALL, "%d", lane);
        text(grid.cell(0, lane).top().x, 64, CENTRE | SMALL, "%d,%d", 2 * lane, 2 * lane + 1);
        for (int bin = 5; bin <= 8; bin++)
            box(grid.cell(bin - 5, lane), bin == CHOSEN[lane] ? DARK : WHITE);
    }
    for (int bin = 5; bin <= 8; bin++)
        text(100, grid.cell(bin - 5, 0).left().y, RIGHT, "bins[%d]", bin);
    legend(110, 216, DARK, "the double that the lane's value selects: one in each column, always");
}

FIGURE(reduce_dmma, 720, 450, "Two products with ones sum a warp's values") {
    constexpr int SIDE = 8, DEPTH = 4;
    const auto sign = [](double x, double y, const char *which) {
        text(x, y, CENTRE, "%s", which);
    };

    text(20, 20, BOLD, "1. Ones times the values. Each number is a lane, and each range a sum.");
    const area values = {116, 80, 26, 20}, fours = {356, 40, 44, 20};
    box({20, 40, 64, 160}, GREY, "A:\nones");
    sign(100, 120, "×");
    text(values.cell(0, 0, 1, SIDE).top().x, 68, CENTRE | SMALL, "B");
    for (int lane = 0; lane < WARP; lane++) {
        const int column = lane / DEPTH;
        box(values.cell(lane % DEPTH, column), lane < 8 ? MID : PALE, "%d", lane);
    }
    sign(340, 120, "=");
    box(fours.cell(1, 0, SIDE - 1, SIDE), PALE, "D: seven more rows, all the same");
    for (int column = 0; column < SIDE; column++) {
        const point at = box(fours.cell(0, column), column < 2 ? MID : PALE).centre();
        text(at.x, at.y, CENTRE | SMALL, "%d–%d", DEPTH * column, DEPTH * column + DEPTH - 1);
    }
    box(fours.cell(0, 0, 1, 2), OUTLINE);

    text(20, 226, BOLD, "2. Each lane adds its two elements of D. Lane 0's are framed.");

    text(20, 256, BOLD, "3. Those sums times ones.");
    const area eights = {20, 276, 52, 20};
    box(eights.cell(1, 0, SIDE - 1, DEPTH), PALE, "A: seven more rows,\nall the same");
    for (int column = 0; column < DEPTH; column++) {
        const point at = box(eights.cell(0, column), column == 0 ? MID : PALE).centre();
        text(at.x, at.y, CENTRE | SMALL, "%d–%d", 8 * column, 8 * column + 7);
    }
    box(eights.cell(0, 0), OUTLINE);
    sign(244, 356, "×");
    box({260, 316, 208, 80}, GREY, "B: ones");
    sign(484, 356, "=");
    box({500, 276, 208, 160}, DARK, "D: 0–31\nin every element");
}
