// Two ints start as 1. One is pageable, and one is pinned. A stream sets both to 2, and then
// uploads both. Which values arrive on the device? Decide, then run:
//
//     ./course run lessons/05_memory_kinds/predict.cpp

#include <cuda_runtime.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include "common/cuda/check.hpp"

int pageable = 1;
int* pinned = nullptr;
std::atomic<bool> all_queued{false};

// This stands for slow work in the stream. It waits until main has queued the rest, or for 5 s.
void set_both_to_two(void*) {
  for (int waited = 0; waited < 5000 && !all_queued; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  pageable = 2;
  *pinned = 2;
}

int main() {
  int* device = nullptr;
  cudaStream_t stream = nullptr;
  HOSTSIDE_CHECK(cudaMalloc(&device, 2 * sizeof(int)));
  HOSTSIDE_CHECK(cudaMallocHost(&pinned, sizeof(int)));
  HOSTSIDE_CHECK(cudaStreamCreate(&stream));
  *pinned = 1;

  HOSTSIDE_CHECK(cudaLaunchHostFunc(stream, set_both_to_two, nullptr));
  HOSTSIDE_CHECK(cudaMemcpyAsync(device, &pageable, sizeof(int), cudaMemcpyHostToDevice, stream));
  HOSTSIDE_CHECK(cudaMemcpyAsync(device + 1, pinned, sizeof(int), cudaMemcpyHostToDevice, stream));
  all_queued = true;
  HOSTSIDE_CHECK(cudaStreamSynchronize(stream));

  int arrived[2] = {};
  HOSTSIDE_CHECK(cudaMemcpy(arrived, device, sizeof arrived, cudaMemcpyDeviceToHost));
  std::printf("from pageable memory: %d\n", arrived[0]);
  std::printf("from pinned memory:   %d\n", arrived[1]);

  HOSTSIDE_CHECK(cudaStreamDestroy(stream));
  HOSTSIDE_CHECK(cudaFreeHost(pinned));
  HOSTSIDE_CHECK(cudaFree(device));
}
