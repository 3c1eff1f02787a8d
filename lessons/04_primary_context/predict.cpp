// Predict each line of the output before you run this program.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>

#include "common/cuda/check.hpp"
#include "common/cuda/context.hpp"

CUdevice device = 0;
CUcontext primary = nullptr;

const char* name(CUcontext context) {
  if (context == nullptr) return "none";
  return context == primary ? "primary" : "private";
}

void show(const char* step) {
  unsigned flags = 0;
  int active = 0;
  CUcontext current = nullptr;
  HOSTSIDE_CHECK(cuDevicePrimaryCtxGetState(device, &flags, &active));
  HOSTSIDE_CHECK(cuCtxGetCurrent(&current));
  std::printf("%-26s active: %-4s current: %s\n", step, active ? "yes" : "no", name(current));
}

void show_cuda_malloc(const char* step) {
  void* memory = nullptr;
  CUcontext owner = nullptr;
  HOSTSIDE_CHECK(cudaMalloc(&memory, 100));
  HOSTSIDE_CHECK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT,
                                       reinterpret_cast<CUdeviceptr>(memory)));
  std::printf("%-26s owner: %s\n", step, name(owner));
  HOSTSIDE_CHECK(cudaFree(memory));
}

int main() {
  HOSTSIDE_CHECK(cuInit(0));
  HOSTSIDE_CHECK(cuDeviceGet(&device, 0));
  show("1. cuInit");

  HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&primary, device));
  show("2. retain");

  show_cuda_malloc("3. cudaMalloc");
  HOSTSIDE_CHECK(cuDevicePrimaryCtxRelease(device));
  show("4. release");

  const hostside::Context mine(0);
  HOSTSIDE_CHECK(cuCtxPushCurrent(mine.get()));
  show_cuda_malloc("5. push mine, cudaMalloc");

  HOSTSIDE_CHECK(cudaSetDevice(0));
  HOSTSIDE_CHECK(cuCtxPopCurrent(nullptr));
  show("6. cudaSetDevice, pop");
}
