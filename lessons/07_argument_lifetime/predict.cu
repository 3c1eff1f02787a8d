// Three numbers start as 1, and are changed to 2 while the program runs.
// Which values does the device get? Decide, and then run:
//
//     ./course run lessons/07_argument_lifetime/predict.cu

#include <cstdio>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

// 32,000 bytes. That is much more than the old limit of 4 KB for a kernel's arguments.
struct Large {
  int values[8000];
};

struct View {
  const int* value;
};

__global__ void from_struct(int* result, Large large) { *result = large.values[7999]; }
__global__ void from_view(int* result, View view) { *result = *view.value; }

Large large;

int main() {
  hostside::DeviceBuffer<int> results(3);
  hostside::PinnedBuffer<int> pinned(1);
  large.values[7999] = pinned[0] = 1;

  // cudaLaunchHostFunc queues a function of the host in a stream. The stream runs this function
  // first, before the two kernels and the copy.
  const auto change = [](void* number) { *static_cast<int*>(number) = 2; };
  HOSTSIDE_CHECK(cudaLaunchHostFunc(nullptr, change, pinned.data()));

  from_struct<<<1, 1>>>(results.data(), large);
  large.values[7999] = 2;
  // device_data() is the address at which a kernel can use the pinned memory.
  from_view<<<1, 1>>>(results.data() + 1, View{pinned.device_data()});
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(
      cudaMemcpyAsync(results.data() + 2, pinned.data(), sizeof(int), cudaMemcpyHostToDevice));

  const auto got = results.download();
  std::printf("1. in a struct of %zu bytes: %d\n", sizeof large, got[0]);
  std::printf("2. behind a pointer in a struct: %d\n", got[1]);
  std::printf("3. the pinned source of a copy: %d\n", got[2]);
}
