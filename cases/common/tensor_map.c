#include "common/tensor_map.h"

#include <cudaTypedefs.h>
#include <pthread.h>

static PFN_cuTensorMapEncodeTiled_v12000 encode_tiled;

// Through the runtime, so that the program links and starts on a machine with no driver.
static void find_encoder(void) {
    enum { FIRST_VERSION_WITH_TMA = 12000 };
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode_tiled,
                                     FIRST_VERSION_WITH_TMA, cudaEnableDefault, NULL);
}

cb_status make_tensor_map(CUtensorMap *map, tma_matrix matrix, int box_rows) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_encoder);
    if (!encode_tiled)
        return refuse(CB_CUDA_ERROR, "this driver has no cuTensorMapEncodeTiled");

    static const CUtensorMapDataType types[] = {[1] = CU_TENSOR_MAP_DATA_TYPE_UINT8,
                                                [2] = CU_TENSOR_MAP_DATA_TYPE_UINT16,
                                                [4] = CU_TENSOR_MAP_DATA_TYPE_UINT32,
                                                [8] = CU_TENSOR_MAP_DATA_TYPE_UINT64};
    const cuuint64_t extents[] = {matrix.columns, matrix.rows};
    const cuuint64_t pitch_bytes[] = {matrix.pitch * matrix.element_bytes};
    const cuuint32_t box[] = {128 / matrix.element_bytes, box_rows};
    const cuuint32_t steps[] = {1, 1};
    const CUresult result =
        encode_tiled(map, types[matrix.element_bytes], 2, (void *)matrix.base, extents, pitch_bytes,
                     box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                     CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (result != CUDA_SUCCESS)
        return refuse(CB_CUDA_ERROR,
                      "cuTensorMapEncodeTiled refused a %lld x %lld matrix (error %d)",
                      (long long)matrix.rows, (long long)matrix.columns, (int)result);
    return CB_SUCCESS;
}
