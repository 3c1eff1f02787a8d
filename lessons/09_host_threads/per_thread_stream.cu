// Fix this code. A server handles each request on its own thread. Every result is right, but one
// slow request delays all the others. This file is compiled without --default-stream.

#include "common/cuda/check.hpp"

__global__ void count_kernel(const int* values, int size, int threshold, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size && values[i] > threshold) atomicAdd(total, 1);
}

/// Two ints that belong to the calling thread, and have unknown values at first.
struct Scratch {
  int* on_device;
  int* pinned;
};

/// Returns how many of `values` are above `threshold`. `values` is in device memory, and `size` is
/// at least 1.
///
/// The work that writes `values` may still be queued in the calling thread's per-thread default
/// stream. The count must run after that work. Many threads call this function at the same time. No
/// thread may wait for another thread, or for work that another thread has queued.
int count_above(const int* values, int size, int threshold, Scratch scratch) {
  const int blocks = (size + 255) / 256;
  // TODO: nothing in this function may wait for the work of another thread (about 5 lines).
  HOSTSIDE_CHECK(cudaMemset(scratch.on_device, 0, sizeof(int)));
  count_kernel<<<blocks, 256>>>(values, size, threshold, scratch.on_device);
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  HOSTSIDE_CHECK(
      cudaMemcpy(scratch.pinned, scratch.on_device, sizeof(int), cudaMemcpyDeviceToHost));
  return *scratch.pinned;
}
