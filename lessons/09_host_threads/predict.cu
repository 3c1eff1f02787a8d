// A main thread and a worker look at the same things. Which of them do they share?

#include <cstdio>
#include <thread>

#include "common/cuda/check.hpp"

__global__ void nothing() {}

struct View {
  CUcontext context = nullptr;
  cudaError_t last_error = cudaSuccess;
  unsigned long long legacy_stream = 0;
  unsigned long long per_thread_stream = 0;
  int shared_limit = 0;
};

View look() {
  View view;
  HOSTSIDE_CHECK(cuCtxGetCurrent(&view.context));
  view.last_error = cudaGetLastError();
  HOSTSIDE_CHECK(cudaSetDevice(0));
  HOSTSIDE_CHECK(cudaStreamGetId(cudaStreamLegacy, &view.legacy_stream));
  HOSTSIDE_CHECK(cudaStreamGetId(cudaStreamPerThread, &view.per_thread_stream));
  cudaFuncAttributes attributes{};
  HOSTSIDE_CHECK(cudaFuncGetAttributes(&attributes, nothing));
  view.shared_limit = attributes.maxDynamicSharedSizeBytes;
  return view;
}

void compare(const char* what, bool same) {
  std::printf("%-22s %s\n", what, same ? "the same" : "different");
}

int main() {
  HOSTSIDE_CHECK(cudaSetDevice(0));
  HOSTSIDE_CHECK(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024));
  nothing<<<1, 2048>>>();  // CUDA refuses this launch, and nothing checks it.

  View worker;
  std::thread([&] { worker = look(); }).join();
  const View own = look();

  compare("current context", worker.context == own.context);
  compare("last error", worker.last_error == own.last_error);
  compare("cudaStreamLegacy", worker.legacy_stream == own.legacy_stream);
  compare("cudaStreamPerThread", worker.per_thread_stream == own.per_thread_stream);
  compare("shared-memory limit", worker.shared_limit == own.shared_limit);
}
