// This function checks a status after its launch. But it reports success for a kernel that never
// ran. Fix the function.

#include <cuda_runtime.h>

/// Given: the kernel. Each GPU thread calculates its own index, and scales one value.
__global__ void scale_kernel(float* values, int count, float factor) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= factor;
}

enum class Stage {
  done,       ///< Nothing failed.
  launch,     ///< The launch was refused, so the kernel never started.
  execution,  ///< The kernel started, and failed.
};

struct Outcome {
  Stage stage = Stage::done;
  cudaError_t error = cudaSuccess;
};

/// Multiplies `count` floats in device memory by `factor`, and waits until that is done. It uses
/// blocks of `block_size` threads. `block_size` is positive, but may be more than the device
/// allows.
///
/// - On failure, it says at which stage, and with which error.
/// - If `count` is zero, there is no work, and the function succeeds.
/// - Earlier code may have left an error in the last-error slot. The function does not report it.
/// - A refused launch's error does not stay in the slot.
Outcome scale(float* values, int count, float factor, int block_size) {
  const int blocks = (count + block_size - 1) / block_size;
  // TODO: make all four points above true (about 4 lines, in more than one place).

  scale_kernel<<<blocks, block_size>>>(values, count, factor);

  const cudaError_t finished = cudaDeviceSynchronize();
  if (finished != cudaSuccess) return {Stage::execution, finished};
  return {};
}
