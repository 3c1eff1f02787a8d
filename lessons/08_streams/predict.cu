// This program keeps the default stream busy, and launches three kernels. Which kernels can finish?
// Decide first, and then run:
//
//     ./course run lessons/08_streams/predict.cu

#include <atomic>
#include <cstdio>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

__global__ void store(int* target, int value) { *target = value; }

std::atomic<bool> released{false};

// Keeps its stream busy until main sets `released`. A real host function should never wait like
// this.
void hold(void*) { released.wait(false); }

const char* state_of(cudaStream_t stream) {
  const cudaError_t status = cudaStreamQuery(stream);
  if (status == cudaErrorNotReady) return "not finished";
  HOSTSIDE_CHECK(status);
  return "finished";
}

int main() {
  hostside::DeviceBuffer<int> values(3);
  cudaStream_t blocking = nullptr;
  cudaStream_t non_blocking = nullptr;
  HOSTSIDE_CHECK(cudaStreamCreate(&blocking));
  HOSTSIDE_CHECK(cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking));
  // A kernel's first launch may wait for the device. So launch the kernel once before the test.
  store<<<1, 1>>>(values.data(), 0);
  HOSTSIDE_CHECK(cudaDeviceSynchronize());

  HOSTSIDE_CHECK(cudaLaunchHostFunc(nullptr, hold, nullptr));
  store<<<1, 1>>>(values.data(), 1);
  store<<<1, 1, 0, blocking>>>(values.data() + 1, 2);
  store<<<1, 1, 0, non_blocking>>>(values.data() + 2, 3);
  HOSTSIDE_CHECK(cudaGetLastError());
  std::puts("all three launches have returned");

  HOSTSIDE_CHECK(cudaStreamSynchronize(non_blocking));
  std::printf("default stream:      %s\n", state_of(nullptr));
  std::printf("blocking stream:     %s\n", state_of(blocking));
  std::printf("non-blocking stream: %s\n", state_of(non_blocking));

  released = true;
  released.notify_one();
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  HOSTSIDE_CHECK(cudaStreamDestroy(blocking));
  HOSTSIDE_CHECK(cudaStreamDestroy(non_blocking));
}
