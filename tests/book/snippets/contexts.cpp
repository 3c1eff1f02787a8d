// Lessons 01 to 04.

#include <string>

#include "tests/book/snippets/snippet.hpp"

// The solution is a whole file, with no header of its own.
#include "solutions/02_error_checks/return_on_error.cpp"  // NOLINT(bugprone-suspicious-include)

namespace {

CUcontext current() {
  CUcontext context = nullptr;
  HOSTSIDE_CHECK(cuCtxGetCurrent(&context));
  return context;
}

TEST_CASE("01: a call gives a status") {
  int count = 0;
  const CUresult status = cuDeviceGetCount(&count);
  if (status != CUDA_SUCCESS) {
    // `count` means nothing here.
  }
  CHECK(status == CUDA_ERROR_NOT_INITIALIZED);
}

CUresult first_device(CUdevice& device) {
  RETURN_ON_ERROR(cuInit(0));
  RETURN_ON_ERROR(cuDeviceGet(&device, 0));
  return CUDA_SUCCESS;
}

TEST_CASE("02: a check that returns is one statement") {
  CUdevice device = -1;
  CHECK(first_device(device) == CUDA_SUCCESS);
  CHECK(device == 0);

  int calls_of_g = 0;
  const auto f = [] { return CUDA_SUCCESS; };
  const auto g = [&] { ++calls_of_g; };
  const auto choose = [&](bool wanted) {
    if (wanted)
      RETURN_ON_ERROR(f());
    else
      g();
    return CUDA_SUCCESS;
  };
  choose(true);
  CHECK(calls_of_g == 0);
  choose(false);
  CHECK(calls_of_g == 1);
}

TEST_CASE("02: errors have names") {
  const char* text = nullptr;
  cuGetErrorName(CUDA_ERROR_OUT_OF_MEMORY, &text);
  cuGetErrorString(CUDA_ERROR_OUT_OF_MEMORY, &text);
  CHECK(std::string(text) == "out of memory");
}

TEST_CASE("03: a new context is current, and owns what is allocated") {
  CUdevice device = 0;
  REQUIRE(first_device(device) == CUDA_SUCCESS);
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  cuCtxCreate(&context, /*params=*/nullptr, /*flags=*/0, device);
#else
  cuCtxCreate(&context, /*flags=*/0, device);
#endif

  const std::size_t bytes = 64;
  CUdeviceptr address = 0;
  HOSTSIDE_CHECK(cuMemAlloc(&address, bytes));
  CUcontext owner = nullptr;
  HOSTSIDE_CHECK(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, address));
  CHECK(owner == context);
}

bool is_active(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  HOSTSIDE_CHECK(cuDevicePrimaryCtxGetState(device, &flags, &active));
  return active != 0;
}

TEST_CASE("04: a retain makes the context active, and not current") {
  CUdevice device = 0;
  REQUIRE(first_device(device) == CUDA_SUCCESS);
  CUcontext primary = nullptr;
  HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&primary, device));
  CHECK(is_active(device));
  CHECK(current() == nullptr);
  HOSTSIDE_WARN(cuDevicePrimaryCtxRelease(device));
  CHECK_FALSE(is_active(device));
}

TEST_CASE("04: both APIs use one buffer") {
  const hostside::PrimaryContext primary(0);
  const hostside::ScopedContext scope(primary.get());
  CUdeviceptr address = 0;
  HOSTSIDE_CHECK(cuMemAlloc(&address, sizeof(int)));
  HOSTSIDE_CHECK(cuMemsetD32(address, 7, 1));
  int* pointer = reinterpret_cast<int*>(address);
  CHECK(read_int(pointer) == 7);
}

}  // namespace
