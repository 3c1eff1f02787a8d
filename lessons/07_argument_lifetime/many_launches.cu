// Launches a small kernel 500 times. With the argument `wait`, it waits after each launch.

#include <cstdio>
#include <string_view>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

struct Step {
  int amount;
};

__global__ void add(int* total, Step step) { *total += step.amount; }

int main(int argc, char** argv) {
  const bool wait = argc > 1 && std::string_view(argv[1]) == "wait";
  hostside::DeviceBuffer<int> total(std::vector{0});

  for (int i = 1; i <= 500; ++i) {
    const Step step{i};
    add<<<1, 1>>>(total.data(), step);
    HOSTSIDE_CHECK(cudaGetLastError());
    // This wait is needless, because the launch has already copied `step`.
    if (wait) HOSTSIDE_CHECK(cudaDeviceSynchronize());
  }
  std::printf("total: %d\n", total.download()[0]);
}
