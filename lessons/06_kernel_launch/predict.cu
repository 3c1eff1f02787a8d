// This program launches one kernel three times, each time with the value 1.5. What does each launch
// store? Decide first, and then run the program:
//
//     ./course run lessons/06_kernel_launch/predict.cu

#include <cstdio>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

__global__ void store(float* target, float value) { *target = value; }

int main() {
  hostside::DeviceBuffer<float> results(3);
  double as_double = 1.5;
  float as_float = 1.5f;

  float* target = results.data();
  store<<<1, 1>>>(target, as_double);
  HOSTSIDE_CHECK(cudaGetLastError());

  ++target;
  void* with_double[] = {&target, &as_double};
  HOSTSIDE_CHECK(cudaLaunchKernel(store, 1, 1, with_double));

  ++target;
  void* with_float[] = {&target, &as_float};
  HOSTSIDE_CHECK(cudaLaunchKernel(store, 1, 1, with_float));
  as_float = 99;  // The kernel has probably not started yet.

  const auto stored = results.download();
  std::printf("1. <<<>>> with a double:             %g\n", stored[0]);
  std::printf("2. pointer array, to a double:       %g\n", stored[1]);
  std::printf("3. pointer array, to a float, reset: %g\n", stored[2]);
}
