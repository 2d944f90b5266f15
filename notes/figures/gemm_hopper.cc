// The figures of notes/gemm.md, from attempt 10 on.
#include "attempts.h"
#include "chronology.h"

#include "gemm/warpgroup_tile.cuh"

#include <initializer_list>

namespace attempt_14 {
#include "gemm/14_persistent.cu"
}

constexpr int SMS = 132, SIZE = 4096;

FIGURE(gemm_tensor_map, 720, 330,
       "A tensor map describes a matrix and a box; a copy adds a corner") {
    text(20, 20, BOLD, "Global memory");
    box({70, 76, 300, 190}, GREY);
    box({70, 76, 260, 190}, PALE);
    text(64, 66, RIGHT | SMALL, "base");
    arrow({70, 44}, {370, 44}, TAIL);
    text(376, 44, SMALL, "pitch");
    arrow({70, 64}, {330, 64}, TAIL);
    text(336, 64, SMALL, "extent 0");
    arrow({54, 76}, {54, 266}, TAIL);
    text(40, 171, CENTRE | UP | SMALL, "extent 1");
    const area inside = box({170, 110, 64, 90}, DARK, "box");
    text(166, 100, CENTRE | SMALL, "corner: (column, row)");
    box({296, 226, 64, 76}, HATCHED);
    box({296, 226, 34, 40}, DARK);
    text(288, 288, RIGHT | SMALL, "what lies beyond an extent arrives as zeros");
    text(500, 20, BOLD, "Shared memory");
    const area chunk = {500, 76, 20, 10};
    static swizzled_tile<16> tile;
    for (int row = 0; row < 16; row++)
        for (int i = 0; i < ROW_CHUNKS; i++)
            box(chunk.cell(row, (double)(chunk_at(tile, row, i) - tile.chunks[row])),
                i == 0 ? DARK : MID);
    text(580, 48, CENTRE | SMALL, "rows of 128 bytes, swizzled;\neach one's first chunk is dark");
    arrow(inside.right(), {498, 155}, THICK);
    text(434, 142, CENTRE, "TMA");
    arrow({580, 236}, {580, 268});
    box({500, 270, 160, 40}, WARM, "mbarrier: counts\nthe bytes as they land");
}

FIGURE(gemm_descriptor, 720, 420, "How wgmma's descriptors address a stage") {
    const area a = {90, 64, 40, 7}, b = {400, 64, 40, 7};
    text(170, 22, CENTRE | BOLD, "A: %d rows of %d k", TILE_M, TILE_K);
    text(480, 22, CENTRE | BOLD, "B: %d rows of %d k", TILE_N, TILE_K);
    for (int step = 0; step < TILE_K / 16; step++) {
        for (int group = 0; group < TILE_N / 8; group++) {
            box(b.cell(group, step), step == 1 ? DARK : PALE);
            if (group < TILE_M / 8)
                box(a.cell(group, step), step == 1 && group < 8 ? DARK : PALE);
        }
        for (const area &tile : {a, b})
            text(tile.cell(0, step).top().x, 52, CENTRE | SMALL, "+%d", step * DESCRIPTOR_K_STEP);
    }
    box(a.cell(0, 0, 8, 4), OUTLINE);
    box(a.cell(8, 0, 8, 4), OUTLINE);
    text(256, 92, SMALL, "warpgroup 0");
    text(256, 148, SMALL, "warpgroup 1");
    text(84, 52, RIGHT | SMALL, "descriptor");
    text(570, 70, SMALL, "A stripe is 8 rows, and\nstarts %d bytes after\nthe one above it.",
         SWIZZLE_BYTES);
    text(570, 170, SMALL, "Both warpgroups\nread all of B.");
    legend(90, 214, DARK, "what warpgroup 0's second wgmma");
    text(110, 232, LEFT, "reads: 64 × 16 of A, 256 × 16 of B");
    text(20, 314, BOLD, "A descriptor, from its high bits to its low");
    const area field = {20, 348, 136, 54};
    const char *const bits[] = {"63–62", "51–49", "45–32", "29–16", "13–0"};
    for (int i = 0; i < 5; i++)
        text(field.cell(0, i).top().x, 338, CENTRE | SMALL, "%s", bits[i]);
    box(field, MID, "swizzle\n1: 128 bytes");
    box(field.cell(0, 1), WHITE, "base offset\n0: tile is aligned");
    box(field.cell(0, 2), MID, "stride offset\n%d / 16", SWIZZLE_BYTES);
    box(field.cell(0, 3), WHITE, "leading offset\nunused here");
    box(field.cell(0, 4), MID, "start address\n/ 16");
}

FIGURE(gemm_phases, 720, 290, "The phases of one stage's two barriers, over three laps") {
    const track producer = track{100, 50, 66}.named("producer"),
                full = producer.below(54).named("full"),
                consumers = full.below(54).named("consumers"),
                empty = consumers.below(54).named("empty");
    text(20, 20, BOLD, "One stage of attempt 12");
    for (int lap = 0; lap < 3; lap++) {
        const double landed = 3 * lap + 1.2, read = 3 * lap + 3;
        const area copy = box(producer.span(3 * lap, landed), MID, "copy %d", lap);
        const area use = box(consumers.span(landed, read), DARK, "multiply %d", lap);
        box(full.span(lap ? landed - 3 : 0, landed), lap % 2 ? GREY : WHITE, "phase %d", lap);
        box(empty.span(read - 3, read), lap % 2 ? GREY : WHITE, "phase %d", lap);
        arrow({use.x, copy.bottom().y}, {use.x, full.y});
        arrow({use.x, full.y + full.height}, {use.x, use.y});
        arrow({use.right().x, use.bottom().y}, {use.right().x, empty.y});
        if (lap < 2)
            curve({use.right().x, empty.y}, {use.right().x + 44, 150},
                  {use.right().x + 4, copy.bottom().y}, HEAD | DASHED);
    }
    box(full.span(7.2, 9), GREY, "phase 3");
    text(100, 258, LEFT,
         "Multiply n needs the end of full's phase n. Copy n needs the end of empty's\nphase n − 1 "
         "(dashed), and copy 0 needs nothing.");
}

FIGURE(gemm_main_loops, 720, 290, "Why the tensor cores pause in attempt 10, and not in 12") {
    constexpr double TILE_CYCLES = 1024, GAP = 200;
    const track waits = track{130, 46, 0.15}.named("warps"),
                cores = waits.below().named("tensor cores");
    text(20, 24, BOLD, "10: wait for everything, then meet");
    for (int i = 0; i < 3; i++) {
        const double start = i * (TILE_CYCLES + GAP), end = start + TILE_CYCLES;
        box(waits.span(start, end), WHITE, "issue %d, wait for %d", i, i);
        box(waits.span(end, end + GAP), WARM);
        box(cores.span(start, end), DARK, "K tile %d", i);
        box(cores.span(end, end + GAP), HATCHED);
    }
    const track ahead = cores.below(84).named("consumers"),
                busy = ahead.below().named("tensor cores");
    text(20, 138, BOLD, "12: queue the next K tile before waiting for this one");
    for (int i = 0; i < 3; i++) {
        box(ahead.span(i * TILE_CYCLES, (i + 1) * TILE_CYCLES), WHITE, "issue %d, wait for %d",
            i + 1, i);
        box(busy.span(i * TILE_CYCLES, (i + 1) * TILE_CYCLES), DARK, "K tile %d", i);
    }
    legend(130, 244, WARM, "barrier, refill, wait on full, descriptors");
    legend(420, 244, HATCHED, "idle");
    text(130, 272, SMALL,
         "A sketch, to the scale of the cycle budget in the text. It is not a trace.");
}

template <typename Corner>
static void draw_first_wave(double x, const char *title, Corner corner_of_tile) {
    constexpr int DOWN = SIZE / TILE_M, ACROSS = SIZE / TILE_N;
    const area cell = {x, 66, 16, 8};
    bool needs_row[DOWN] = {}, needs_column[ACROSS] = {};
    for (int tile = 0; tile < DOWN * ACROSS; tile++) {
        const attempt_14::tile_corner corner = corner_of_tile(tile);
        const int row = corner.row / TILE_M, column = corner.column / TILE_N;
        box(cell.cell(row, column), tile < SMS ? DARK : tile / SMS % 2 ? PALE : WHITE);
        needs_row[row] |= tile < SMS;
        needs_column[column] |= tile < SMS;
    }
    int a_rows = 0, b_rows = 0;
    for (int row = 0; row < DOWN; row++) {
        box(cell.cell(row, -1.2, 1, 0.6), needs_row[row] ? WARM : WHITE);
        a_rows += needs_row[row] * TILE_M;
    }
    for (int column = 0; column < ACROSS; column++) {
        box(cell.cell(-2.4, column, 1.2, 1), needs_column[column] ? WARM : WHITE);
        b_rows += needs_column[column] * TILE_N;
    }
    text(x + 128, 22, CENTRE | BOLD, "%s", title);
    text(x + 128, 342, CENTRE, "%d rows of A and %d of B", a_rows, b_rows);
}

FIGURE(gemm_tile_order, 720, 416, "The tiles of C that run together, in two orders") {
    draw_first_wave(70, "12: along the rows", [](int tile) {
        return attempt_14::tile_corner{tile / (SIZE / TILE_N) * TILE_M,
                                       tile % (SIZE / TILE_N) * TILE_N};
    });
    draw_first_wave(420, "14: down bands of 2048 rows", [](int tile) {
        return attempt_14::corner_of({.m = SIZE, .n = SIZE, .k = SIZE}, tile);
    });
    legend(70, 372, DARK, "wave 1: the first 132 tiles");
    legend(320, 372, PALE, "waves 2 and 4");
    legend(490, 372, WHITE, "wave 3");
    legend(70, 396, WARM, "the parts of A (at the left) and B (above) that wave 1 reads");
}

FIGURE(gemm_multicast, 720, 280, "Two blocks fetch half of B each, and both receive all of it") {
    const area l2 = {40, 40, 160, 34};
    text(20, 20, BOLD, "In the L2");
    const area a[] = {box(l2, PALE, "A, upper tile"), box(l2.cell(0, 3), PALE, "A, lower tile")};
    const area b[] = {box(l2.cell(0, 1), MID, "B, first half"),
                      box(l2.cell(0, 2), WARM, "B, second half")};
    for (int rank = 0; rank < 2; rank++) {
        const area part = {40.0 + 370 * rank, 170, 90, 34};
        arrow(a[rank].bottom(), box(part.cell(0, 2 * rank), PALE, "A").top());
        arrow(b[0].bottom(), box(part.cell(0, 1 - rank), MID, "B").top(), THICK);
        arrow(b[1].bottom(), box(part.cell(0, 2 - rank), WARM, "B").top(), THICK | DASHED);
        text(part.x + 135, 222, CENTRE | BOLD, "A stage of block %d", rank);
        text(part.x + 135, 242, CENTRE,
             "asks for 32 KiB, and receives 48\nempty counts both blocks' 16 warps");
    }
}

static void draw_seam(double y, const char *title, double store, double restart, double pause) {
    constexpr double LOOP_SHOWN = 10;
    const track cores = track{130, y + 16, 14.5}.named("tensor cores"),
                stores = cores.below(28).named("stores of C");
    const double next = LOOP_SHOWN + store + restart + pause;
    text(20, y, BOLD, "%s", title);
    box(cores.span(0, LOOP_SHOWN), DARK, "end of a tile");
    box(cores.span(LOOP_SHOWN, next), HATCHED);
    box(cores.span(next, 39), DARK, "the next tile");
    if (store > 0)
        box(stores.span(LOOP_SHOWN, LOOP_SHOWN + store), WARM, "4 bytes a lane");
    if (restart > 0)
        box(stores.span(LOOP_SHOWN + store, next), GREY, "start");
    for (int slice = 0; slice < 4 && pause > 0; slice++)
        box(stores.span(next + slice, next + slice + 0.8), WARM);
    if (pause > 0)
        text(stores.span(next + 4.2, 39).x, stores.y + 12, LEFT, "four slices, by TMA");
}

FIGURE(gemm_seams, 720, 330, "What happens between two tiles in attempts 12, 14 and 16") {
    draw_seam(20, "12: store, end the block, start another, fill its ring", 11.6, 2.9, 0);
    draw_seam(116, "14 and 15: store, while the producer fills the ring", 11.6, 0, 0);
    draw_seam(212, "16: round into spare registers, and store later", 0, 0, 1.2);
    legend(130, 308, HATCHED, "idle");
    text(210, 308, SMALL,
         "A sketch, to the scale of the cycle budget in the text. It is not a trace.");
}

FIGURE(gemm_registers, 720, 270, "The registers of attempt 16, before and after setmaxnreg") {
    constexpr int AT_LAUNCH = 168, PRODUCER = 40, CONSUMER = 232, SUMS = TILE_N / 2,
                  HELD = SUMS / 2;
    const track before = {24, 44, 672.0 / (3 * AT_LAUNCH), 40}, after = before.below(92);
    text(20, 24, BOLD, "At launch: registers for each thread of the three warpgroups");
    text(20, 116, BOLD, "After setmaxnreg");
    for (int group = 0; group < 3; group++)
        box(before.span(group * AT_LAUNCH, (group + 1) * AT_LAUNCH), group ? PALE : GREY, "%s: %d",
            group ? "consumer" : "producer", AT_LAUNCH);
    box(after.span(0, PRODUCER), GREY, "%d", PRODUCER);
    for (const int first : {PRODUCER, PRODUCER + CONSUMER}) {
        box(after.span(first, first + SUMS), DARK, "accumulators\n%d", SUMS);
        box(after.span(first + SUMS, first + SUMS + HELD), WARM, "held tile\n%d", HELD);
        box(after.span(first + SUMS + HELD, first + CONSUMER), PALE, "rest\n%d",
            CONSUMER - SUMS - HELD);
        text(box(after.span(first, first + CONSUMER), OUTLINE).bottom().x, 192, CENTRE,
             "consumer: %d", CONSUMER);
    }
    text(24, 192, LEFT, "producer");
    text(360, 238, CENTRE,
         "Both rows come to %d × 128 threads = 64,512 of the SM's 65,536 registers.",
         3 * AT_LAUNCH);
}

FIGURE(gemm_split_k, 720, 250,
       "Sixteen blocks share the K of one tile, and a second kernel adds their parts") {
    constexpr int PARTS = 16;
    const area range = {130, 44, 35, 30};
    text(20, 20, BOLD, "One of the eight tiles of 512 × 512 × 32768");
    text(122, 59, RIGHT, "K, in 2048s");
    text(122, 125, RIGHT, "parts, in fp32");
    const area tile = box({330, 196, 160, 34}, DARK, "the tile of C, in bf16");
    for (int part = 0; part < PARTS; part++) {
        const area sums = box({range.cell(0, part).x + 4, 110, 27, 30}, WARM);
        arrow(box(range.cell(0, part), PALE, "%d", part).bottom(), sums.top());
        line(sums.bottom(), tile.top(), FAINT);
    }
    text(122, 92, RIGHT | SMALL, "a block each");
    text(322, 206, RIGHT, "A second kernel adds them in order,\nand rounds once.");
}
