// The Hopper path: two matrices feed the pipeline, each in either layout.
#pragma once

#include "common/pipeline.cuh"
#include "gemm/final/paths.cuh"

template <bool LAYOUT>
struct matrix_source {
    static constexpr bool ALONG_K = LAYOUT;
    CUtensorMap map;
};

struct matrix_cursor {
    int first; // along M or N
    int k, k_step;
};

template <bool ALONG_K>
DEVICE_FUNCTION matrix_cursor cursor_at(const matrix_source<ALONG_K> & /*source*/,
                                        const share & /*part*/, int first, const assignment &work) {
    return {first, (work.first_k_tile + (work.backwards ? work.k_tiles - 1 : 0)) * K_TILE,
            work.backwards ? -K_TILE : K_TILE};
}

// Along K, a half is half the tile's rows. Otherwise it is half the K of each panel.
template <bool ALONG_K>
DEVICE_FUNCTION void fetch(const matrix_source<ALONG_K> &source, const share &part,
                           matrix_cursor &at, uint8_t *tile, mbarrier *full) {
    const auto fetch_box = [&](int tile_row, int row, int column) {
        if (part.ranks)
            tma_multicast(tile + tile_row * ROW_BYTES, &source.map, row, column, full, part.ranks);
        else
            tma_load(tile + tile_row * ROW_BYTES, &source.map, row, column, full);
    };
    const int skipped = part.half * (ALONG_K ? part.tile_rows : K_TILE) / 2;
    if constexpr (ALONG_K)
        fetch_box(skipped, at.first + skipped, at.k);
    else
#pragma unroll 1
        for (int row = 0; row < part.tile_rows; row += WGMMA_ROWS)
            fetch_box(row + skipped, at.k + skipped, at.first + row);
    at.k += at.k_step;
}

static inline cb_status map_factor(CUtensorMap *map, const factor &of, int64_t k, int tile_rows,
                                   int sharers) {
    if (of.along_k)
        return make_tensor_map(map, {of.data, sizeof(bf16), of.extent, k, of.pitch},
                               tile_rows / sharers);
    return make_tensor_map(map, {of.data, sizeof(bf16), k, of.extent, of.pitch}, K_TILE / sharers);
}

template <bool A_ALONG_K, bool B_ALONG_K>
static cb_status multiply_matrices(cb_context *context, const product &job, const tiling &cut) {
    matrix_source<A_ALONG_K> a;
    matrix_source<B_ALONG_K> b;
    TRY(map_factor(&a.map, job.a, job.k, cut.tile_rows, cut.cluster_columns));
    TRY(map_factor(&b.map, job.b, job.k, cut.tile_columns, cut.cluster_rows));
    return run_pipeline(context, a, b, size_of(job), cut, job.c);
}
