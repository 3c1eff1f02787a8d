// Fix this launch. It has three mistakes. It compiles without a warning, because the compiler does
// not see the kernel. The module was built from this source:
//
//     __global__ void label(long long* ids, float* weights, long long first_id, float weight,
//                           int count) {
//       const int i = blockIdx.x * blockDim.x + threadIdx.x;
//       if (i >= count) return;
//       ids[i] = first_id + i;
//       weights[i] = weight;
//     }
//
// The PTX of the kernel begins like this:
//
//     .visible .entry _Z5labelPxPfxfi(
//         .param .u64 ids, .param .u64 weights, .param .u64 first_id, .param .f32 weight,
//         .param .u32 count)

#include <cuda.h>

#include "common/cuda/check.hpp"

/// Queues `label` in the default stream, for `count` elements. `count` is at least 1. The kernel
/// must receive these values, as it would in an ordinary C++ call. If a CUDA call fails, throws
/// hostside::CudaError.
void launch_label(CUmodule module, CUdeviceptr ids, CUdeviceptr weights, int first_id,
                  double weight, int count) {
  CUfunction kernel = nullptr;
#ifdef STARTER
  // TODO: this call must find the kernel (1 line).
  HOSTSIDE_CHECK(cuModuleGetFunction(&kernel, module, "label"));
#else
  // Without extern "C", the name in the module also encodes the parameter types.
  HOSTSIDE_CHECK(cuModuleGetFunction(&kernel, module, "_Z5labelPxPfxfi"));
#endif

#ifdef STARTER
  // TODO: every parameter of the kernel must receive the right value (about 3 lines).
  void* arguments[] = {&ids, &weights, &first_id, &weight, &count};
#else
  // The driver copies as many bytes as the kernel's parameter has, and converts nothing.
  long long wide_id = first_id;
  auto narrow_weight = static_cast<float>(weight);
  void* arguments[] = {&ids, &weights, &wide_id, &narrow_weight, &count};
#endif

  const unsigned blocks = (count + 127U) / 128;
  HOSTSIDE_CHECK(cuLaunchKernel(kernel, blocks, 1, 1, 128, 1, 1, 0, nullptr, arguments, nullptr));
}
