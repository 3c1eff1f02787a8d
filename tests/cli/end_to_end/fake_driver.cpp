// A libcuda.so.1 that only describes devices, so that the tests decide whether there is a GPU.

#include <cstdlib>

extern "C" int cuInit(unsigned /*flags*/) { return 0; }

extern "C" int cuDeviceGetCount(int* count) {
  *count = std::getenv("FAKE_GPU") != nullptr ? 1 : 0;
  return 0;
}

extern "C" int cuDeviceComputeCapability(int* major, int* minor, int /*device*/) {
  *major = 7;
  *minor = std::getenv("FAKE_GPU_IS_OLD") != nullptr ? 0 : 5;
  return 0;
}
