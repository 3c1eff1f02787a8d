#pragma once

/// @file
/// Questions about contexts, and who owns what.

#include <cstddef>
#include <string>
#include <vector>

#include "common/cuda/error.hpp"
#include "common/grading/grading.hpp"

namespace hostside::grading {

/// More than any device has.
inline constexpr std::size_t too_many_bytes = std::size_t{1} << 46;

inline std::size_t some_bytes() { return random_between<std::size_t>(1001, 9001); }

inline CUdevice device_at(int ordinal) {
  must(cuInit(0));
  CUdevice device = 0;
  must(cuDeviceGet(&device, ordinal));
  return device;
}

/// Pushes a new private context, as a caller might have, and gives the stack.
inline std::vector<CUcontext> push_callers_context() {
  must(cuCtxPushCurrent(create_context()));
  return context_stack();
}

inline CUdevice device_of(CUcontext context) {
  CUdevice device = 0;
  must(cuCtxPushCurrent(context));
  must(cuCtxGetDevice(&device));
  must(cuCtxPopCurrent(nullptr));
  return device;
}

/// Null if nothing is allocated there.
inline CUcontext owner_of(CUdeviceptr address) {
  CUcontext owner = nullptr;
  const CUresult status = cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, address);
  return status == CUDA_SUCCESS ? owner : nullptr;
}

/// Rule `wrong-context`. `wanted` describes `context` to the student.
inline void expect_owned_by(CUdeviceptr address, CUcontext context, const std::string& wanted,
                            const Where& fallback) {
  const CUcontext owner = owner_of(address);
  expect(owner != nullptr, {.rule = "not-allocated",
                            .message = fmt::format("gave the address {:#x}, where nothing is "
                                                   "allocated",
                                                   address),
                            .why = "Memory lasts only as long as the context that it was made in.",
                            .at = fallback});
  expect(owner == context,
         {.rule = "wrong-context",
          .message = "allocated memory that does not belong to " + wanted,
          .why = "Memory belongs to the context that is on top of the calling thread's stack when "
                 "it is allocated.",
          .at = last_call({"cuMemAlloc"}, fallback)});
}

inline void expect_size(CUdeviceptr address, std::size_t bytes, const Where& fallback) {
  std::size_t size = 0;
  must(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, address));
  expect(size >= bytes, {.rule = "wrong-result",
                         .message = fmt::format("allocated {} bytes, not {}", size, bytes),
                         .at = last_call({"cuMemAlloc"}, fallback)});
}

template <typename Action>
bool throws_cuda_error(const Action& action) {
  try {
    action();
  } catch (const CudaError&) {
    return true;
  }
  return false;
}

/// Rule `error-swallowed`. `cause` completes "did not throw hostside::CudaError ...".
template <typename Action>
void expect_cuda_error(const Action& action, const std::string& cause, const Where& at,
                       const char* rule = "error-swallowed") {
  expect(throws_cuda_error(action), {.rule = rule,
                                     .message = "did not throw hostside::CudaError " + cause,
                                     .why = "If you do not report a failure, the caller continues. "
                                            "It then gets an error later, far from the cause.",
                                     .at = at});
}

/// The same, for exercises whose rule is `error-ignored`. Stored progress holds these names.
template <typename Action>
void expect_error(const Action& action, const std::string& cause, const Where& at) {
  expect_cuda_error(action, cause, at, "error-ignored");
}

}  // namespace hostside::grading
