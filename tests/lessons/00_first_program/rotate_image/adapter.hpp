#pragma once

#include <cuda_runtime_api.h>

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::rotate_image {

struct Calls {
  cudaError_t (*rotate)(unsigned char* output, const unsigned char* input, int width, int height);
};

}  // namespace hostside::exercises::rotate_image

#ifdef HOSTSIDE_BUILDING_ANSWER
HOSTSIDE_EXPORT_ANSWER(rotate_image, .rotate = rotate_image)
#endif
