// An application for the gpu_store plug-in. It uses the runtime API, and names no context.

#include <cuda.h>

#include <cstdio>

#include "common/cuda/check.hpp"

struct GpuStore;

extern "C" {
CUresult gpu_store_open(int ordinal, GpuStore** store);
void gpu_store_close(GpuStore* store);
CUresult gpu_store_put(GpuStore* store, const char* name, const void* data, size_t bytes);
CUresult gpu_store_get(GpuStore* store, const char* name, void* data, size_t capacity);
CUresult gpu_store_find(GpuStore* store, const char* name, void** address, size_t* bytes);
CUresult gpu_store_remove(GpuStore* store, const char* name);
CUresult gpu_store_move(GpuStore* store, int ordinal);
}

__global__ void square(int* values) { values[threadIdx.x] *= values[threadIdx.x]; }

void show_numbers(GpuStore* store, const char* step) {
  int numbers[4] = {};
  HOSTSIDE_CHECK(gpu_store_get(store, "numbers", numbers, sizeof numbers));
  std::printf("%s: %d %d %d %d\n", step, numbers[0], numbers[1], numbers[2], numbers[3]);
}

int main() {
  GpuStore* store = nullptr;
  HOSTSIDE_CHECK(gpu_store_open(-1, &store));
  const int numbers[4] = {1, 2, 3, 4};
  HOSTSIDE_CHECK(gpu_store_put(store, "numbers", numbers, sizeof numbers));
  show_numbers(store, "after put");

  // The store uses the primary context, so this program's kernel can use the store's memory.
  void* address = nullptr;
  size_t bytes = 0;
  HOSTSIDE_CHECK(gpu_store_find(store, "numbers", &address, &bytes));
  square<<<1, bytes / sizeof(int)>>>(static_cast<int*>(address));
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  show_numbers(store, "after the kernel");

  int device_count = 0;
  HOSTSIDE_CHECK(cudaGetDeviceCount(&device_count));
  HOSTSIDE_CHECK(gpu_store_move(store, device_count - 1));
  show_numbers(store, "on the last device");

  HOSTSIDE_CHECK(gpu_store_remove(store, "numbers"));
  const CUresult status = gpu_store_find(store, "numbers", &address, &bytes);
  std::printf("after remove: %s\n", hostside::error_name(status));
  gpu_store_close(store);
}
