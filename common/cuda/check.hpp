#pragma once

/// @file
/// Checks for calls that give a `CUresult` or a `cudaError_t`. Each check evaluates its call
/// exactly once, in every build. After a check reports a runtime error, it clears the last-error
/// slot.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstdio>

#include "common/cuda/error.hpp"

/// Throws hostside::CudaError if the call fails.
///
///     HOSTSIDE_CHECK(cuDeviceGet(&device, 0));
#define HOSTSIDE_CHECK(...) \
  ::hostside::detail::throw_on_error((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// Returns true if the call succeeds. If the call fails, prints a line to stderr and returns false.
/// This check never throws, so use it in destructors.
///
///     ~Buffer() { HOSTSIDE_WARN(cudaFree(data_)); }
#define HOSTSIDE_WARN(...) \
  ::hostside::detail::warn_on_error((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

namespace hostside::detail {

inline bool succeeded(CUresult status) noexcept { return status == CUDA_SUCCESS; }
inline bool succeeded(cudaError_t status) noexcept { return status == cudaSuccess; }

/// The driver API keeps no record of a failed call.
inline void mark_reported(CUresult) noexcept {}

/// The runtime also keeps the error in this thread's last-error slot. If it stayed there, the check
/// after the next launch would report it at the wrong line.
inline void mark_reported(cudaError_t) noexcept { static_cast<void>(cudaGetLastError()); }

template <typename Status>
void throw_on_error(Status status, const char* call, const char* file, int line) {
  if (succeeded(status)) return;
  mark_reported(status);
  throw CudaError(status, call, file, line);
}

template <typename Status>
bool warn_on_error(Status status, const char* call, const char* file, int line) noexcept {
  if (succeeded(status)) return true;
  mark_reported(status);
  // One fprintf keeps lines from two threads apart. Without std::string, nothing can throw.
  std::fprintf(stderr, "%s:%d: %s failed with %s (%d): %s\n", file, line, call, error_name(status),
               static_cast<int>(status), error_description(status));
  return false;
}

}  // namespace hostside::detail
