// The figures of notes/conv-narrow.md.
#include "chronology.h"

#include "common/swizzle.cuh"

constexpr int SIDE = 3, WIDTH = 4, ROWS = 2; // of a filter, and of a small tile's outputs

// A numbered pixel of a patch at the top of an image. Padding is grey.
static void draw_pixel(area cell, int pixel, int border) {
    const int pitch = WIDTH + 2 * border, column = pixel % pitch - border;
    box(cell, pixel < pitch || column < 0 || column >= WIDTH ? GREY : WHITE, "%d", pixel);
}

FIGURE(conv_narrow_runs, 720, 400, "Each tap is the same run of the patch, from a later start") {
    constexpr int PITCH = WIDTH + 2, PIXELS = (ROWS + 2) * PITCH, RUN = ROWS * PITCH;
    const area patch = {84, 40, 24, 24}, tile = {420, 64, 24, 24}, memory = {84, 190, 24, 24};
    text(84, 22, BOLD, "The patch, at a pitch of %d", PITCH);
    text(420, 46, BOLD, "The outputs, at the same pitch");
    text(84, 174, BOLD, "The patch in shared memory: a row of 128 bytes for each pixel");
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        const int row = pixel / PITCH;
        draw_pixel(patch.cell(row, pixel % PITCH), pixel, 1);
        draw_pixel(memory.cell(0, pixel), pixel, 1);
    }
    arrow(box(patch.cell(0, 3, SIDE, SIDE), OUTLINE).right(), {410, 76});
    text(320, 62, CENTRE | SMALL, "the window of output 3");
    const auto draw_output = [](area cell, int output) {
        box(cell, output % PITCH < WIDTH ? PALE : DARK, "%d", output);
    };
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < PITCH; column++)
            draw_output(tile.cell(row, column), row * PITCH + column);
    area run = memory.cell(0.3, 0);
    for (const int tap : {0, 1, 3, 8}) {
        const int down = tap / SIDE, across = tap % SIDE;
        run = run.cell(1.25, 0);
        text(76, run.left().y, RIGHT, "tap %d, %d", down, across);
        for (int output = 0; output < RUN; output++)
            draw_output(run.cell(0, down * PITCH + across + output), output);
    }
    legend(84, 376, GREY, "padding");
    legend(204, 376, PALE, "an output, under the pixel that it reads");
    legend(524, 376, DARK, "dropped");
}

FIGURE(conv_narrow_any_row, 720, 340, "An operand that starts at row 3 of a swizzled tile") {
    constexpr int SHOWN = 12, START = 3;
    static swizzled_tile<16> tile;
    const area grid = {230, 50, 36, 21};
    text(60, 34, CENTRE | SMALL, "row of the patch");
    text(166, 34, CENTRE | SMALL, "address, bits 7 to 9");
    text(374, 34, CENTRE | SMALL, "the chunk that TMA puts in each position");
    for (int row = 0; row < SHOWN; row++) {
        const double y = grid.cell(row, 0).left().y;
        text(60, y, CENTRE, "%d", row);
        text(166, y, CENTRE, "%d", (row * ROW_BYTES >> 7) & 7);
        for (int chunk = 0; chunk < ROW_CHUNKS; chunk++) {
            const int position = (int)(chunk_at(tile, row, chunk) - tile.chunks[row]);
            box(grid.cell(row, position), row >= START && chunk < 2 ? DARK : WHITE, "%d", chunk);
        }
    }
    box(grid.cell(START, 0, 8, ROW_CHUNKS), OUTLINE);
    arrow({560, grid.cell(START, 0).left().y}, grid.cell(START, ROW_CHUNKS - 1).right());
    text(566, grid.cell(START, 0).left().y, LEFT, "the descriptor's start");
    text(530, grid.cell(7, 0).left().y, LEFT, "the operand's first\ngroup of eight rows");
    legend(230, 322, DARK, "what the first step along K reads");
}

FIGURE(conv_narrow_wrapped, 720, 200, "With no border, a window wraps into the neighbouring rows") {
    const area bordered = {60, 44, 28, 28}, bare = {440, 44, 28, 28};
    text(60, 24, BOLD, "Attempt 12: zeros to the left");
    text(440, 24, BOLD, "Attempt 13: the row before");
    for (int row = 0; row < ROWS + 2; row++) {
        for (int column = 0; column < WIDTH + 2; column++)
            draw_pixel(bordered.cell(row, column), row * (WIDTH + 2) + column, 1);
        for (int column = 0; column < WIDTH; column++)
            draw_pixel(bare.cell(row, column), row * WIDTH + column, 0);
    }
    box(bordered.cell(1, 0, SIDE, SIDE), OUTLINE);
    box(bare.cell(1, 0, SIDE, SIDE - 1), OUTLINE);
    box(bare.cell(0, WIDTH - 1, SIDE, 1), OUTLINE);
    legend(60, 180, GREY, "padding");
    legend(180, 180, OUTLINE, "the window of the second row's first output");
}

FIGURE(conv_narrow_operands, 720, 250, "What one wgmma reads from shared memory, at three widths") {
    constexpr int M = 64, K_BYTES = 32;
    text(20, 20, BOLD, "The operands of one wgmma, with 32 bytes in each row");
    track bar = {130, 44, 1.25, 36};
    for (const int n : {64, 128, 256}) {
        const int bytes = (M + n) * K_BYTES, cycles = n / 2;
        const bool is_swapped = n > M;
        text(20, bar.span(0, 0).left().y, LEFT | MONO, "m64n%dk16", n);
        box(bar.span(0, M), is_swapped ? WARM : PALE, "64 %s", is_swapped ? "filters" : "pixels");
        box(bar.span(M, M + n), is_swapped ? PALE : WARM, "%d %s", n,
            is_swapped ? "pixels" : "filters");
        text(544, bar.y + 9, LEFT, "%d KiB in %d cycles:\n%d bytes a cycle", bytes / 1024, cycles,
             bytes / cycles);
        bar = bar.below(56);
    }
    text(170, 212, CENTRE, "A: along M");
    text(370, 212, CENTRE, "B: along N");
}

FIGURE(conv_narrow_turns, 720, 270, "Two warpgroups share each tile, or take whole tiles in turn") {
    constexpr int TILES = 4;
    constexpr double STORE = 0.2;
    const track together = {120, 40, 120}, in_turn = together.below(120);
    text(20, 22, BOLD, "Attempt 14: half of each tile");
    text(20, 142, BOLD, "Attempt 15: every other tile");
    for (int group = 0; group < 2; group++) {
        const char *name = group ? "warpgroup 1" : "warpgroup 0";
        const track shares = together.below(32 * group).named(name),
                    alone = in_turn.below(32 * group).named(name);
        for (int lap = 0; lap < TILES; lap++) {
            const double start = lap * (1 + STORE);
            box(shares.span(start, start + 1), PALE, "tile %d", lap);
            box(shares.span(start + 1, start + 1 + STORE), WARM);
            if (lap % 2 != group)
                continue;
            box(alone.span(lap, lap + 1), MID, "tile %d", lap);
            box(alone.span(lap + 1, lap + 1 + 2 * STORE), WARM);
        }
    }
    legend(20, 250, PALE, "products, on shared tensor cores");
    legend(290, 250, MID, "products, with them to itself");
    legend(530, 250, WARM, "rounding and storing");
}

FIGURE(conv_narrow_sliding, 720, 230, "Ten pixels in registers serve three taps of eight outputs") {
    constexpr int RUN = 8;
    const area pixels = {190, 44, 50, 28};
    text(20, 20, BOLD, "One thread, one row of the filter, and two channels in every cell");
    text(180, pixels.left().y, RIGHT, "pixels, loaded once");
    for (int i = 0; i < RUN + SIDE - 1; i++)
        box(pixels.cell(0, i), i == 4 ? DARK : WHITE, "%d", i);
    for (int tap = 0; tap < SIDE; tap++) {
        const area sums = pixels.cell(1.5 + 1.2 * tap, tap);
        text(180, sums.left().y, RIGHT, "times weight %d, into sum", tap);
        for (int i = 0; i < RUN; i++)
            box(sums.cell(0, i), i + tap == 4 ? DARK : PALE, "%d", i);
    }
    legend(190, 208, DARK, "one load, and its three uses");
}

FIGURE(conv_narrow_passes, 720, 400,
       "Two tiles of four passes go through the rings of patches and of filters") {
    constexpr int STRIDE = 2, PASSES = STRIDE * STRIDE, PATCHES = 3, FILTER_STAGES = 8, STORE = 2;
    const auto pass_of = [](int tap) { return tap / SIDE % STRIDE * STRIDE + tap % SIDE % STRIDE; };
    const auto fill_of = [](int pass) { return pass % 2 ? MID : PALE; };
    const area filter = {120, 16, 40, 24};
    text(112, filter.cell(1, 0).left().y, RIGHT, "the taps");
    for (int row = 0, tap = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++, tap++)
            box(filter.cell(row, column), fill_of(pass_of(tap)), "%d %c", tap, 'A' + pass_of(tap));
    text(260, 34, LEFT,
         "At a stride of 2, pass A has the even rows and even columns,\n"
         "B even and odd, C odd and even, and D odd and odd.");
    const track products = {120, 130, 29}, filters = products.below(92),
                patches = filters.below(54);
    text(20, 114, BOLD, "The tap that is being multiplied");
    text(20, 206, BOLD, "The ring of filters moves on with every tap");
    text(20, 260, BOLD, "The ring of patches moves on with every pass");
    filters.named("stage");
    products.named("warpgroup 0").below(28).named("warpgroup 1");
    patches.named("stage 0").below(28).named("stage 1").below(28).named("stage 2");
    for (int lap = 0, time = 0; lap < 2; lap++) {
        const track own = products.below(28 * lap);
        for (int pass = 0; pass < PASSES; pass++) {
            const int start = time;
            for (int tap = 0; tap < SIDE * SIDE; tap++) {
                if (pass_of(tap) != pass)
                    continue;
                box(own.span(time, time + 1), fill_of(pass), "%d", tap);
                box(filters.span(time, time + 1), WHITE, "%d", time % FILTER_STAGES);
                time++;
            }
            const track stage = patches.below(28 * ((lap * PASSES + pass) % PATCHES));
            box(stage.span(start, time), fill_of(pass), "%c", 'A' + pass);
            if (pass == PASSES - 1) {
                box(stage.span(time, time + STORE), WARM, "out");
                box(own.span(time, time + STORE), WARM, "out");
            }
        }
    }
    legend(120, 380, WARM, "the outputs leave through the tile's last patch");
    text(700, 380, RIGHT, "time runs to the right");
}

FIGURE(conv_narrow_boxes, 720, 290, "Three ways to load a pixel of 32 channels into a row of 64") {
    constexpr int REAL_CHUNKS = 4, STEP_CHUNKS = 2;
    static const struct {
        const char *name, *rest;
        fill with;
        int box_chunks, steps;
    } WAYS[] = {
        {"A box of 64 channels", "zeros from TMA, in every load", WARM, ROW_CHUNKS, 4},
        {"A narrow box, in a halo", "stale, and never read", GREY, REAL_CHUNKS, 2},
        {"A narrow box, in the engine", "zeros from the consumers, once", WHITE, REAL_CHUNKS, 4},
    };
    text(20, 20, BOLD, "One row of 128 bytes, before the swizzle");
    area chunk = {220, 44, 60, 30};
    for (const auto &way : WAYS) {
        text(210, chunk.left().y, RIGHT, "%s", way.name);
        box(chunk.cell(0, 0, 1, REAL_CHUNKS), PALE, "32 channels");
        box(chunk.cell(0, REAL_CHUNKS, 1, ROW_CHUNKS - REAL_CHUNKS), way.with, "%s", way.rest);
        box(chunk.cell(0, 0, 1, way.box_chunks), OUTLINE);
        for (int step = 0; step < way.steps; step++) {
            const point under = chunk.cell(0, step * STEP_CHUNKS, 1, STEP_CHUNKS).bottom();
            text(under.x, under.y + 14, CENTRE | SMALL, "step %d", step);
        }
        chunk = chunk.cell(2.4, 0);
    }
    legend(220, 268, OUTLINE, "what TMA writes");
}

FIGURE(conv_narrow_rounds, 720, 360,
       "Two tiles of like size whose patches take two rounds and four") {
    constexpr int BUILT_ROWS = 10, BUILT_COLUMNS = 16, HALO = 3;
    const auto draw_patch = [](area pixel, int rows, int columns) {
        const int down = (int)ceil_div(rows + HALO, BUILT_ROWS),
                  across = (int)ceil_div(columns, BUILT_COLUMNS);
        text(pixel.x, 22, BOLD, "A tile of %d × %d: %d rounds", rows, columns, down * across);
        box(pixel.cell(0, 0, down * BUILT_ROWS, across * BUILT_COLUMNS), GREY);
        for (int row = 0; row < rows + HALO; row++)
            for (int column = 0; column < columns; column++)
                box(pixel.cell(row, column), column == 2 && row < BUILT_ROWS ? DARK : PALE);
        for (int column = 0; column < columns; column += BUILT_COLUMNS)
            for (int row = 0; row < down * BUILT_ROWS; row += BUILT_ROWS)
                box(pixel.cell(row, column, BUILT_ROWS, BUILT_COLUMNS), OUTLINE);
    };
    draw_patch({30, 44, 13, 13}, 16, 16);
    draw_patch({284, 44, 13, 13}, 9, 28);
    legend(30, 334, OUTLINE, "a round");
    legend(140, 334, PALE, "the patch");
    legend(260, 334, DARK, "what eight threads build in one round");
    legend(570, 334, GREY, "wasted");
}
