#pragma once

/// @file
/// Names for CUDA's status codes, and an exception that holds such a code.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace hostside {

/// The name, such as "CUDA_ERROR_OUT_OF_MEMORY". Never null, even for a code that the driver does
/// not know.
inline const char* error_name(CUresult status) noexcept {
  const char* name = nullptr;
  return cuGetErrorName(status, &name) == CUDA_SUCCESS ? name : "unknown error code";
}

/// The name, such as "cudaErrorMemoryAllocation". Never null.
inline const char* error_name(cudaError_t status) noexcept { return cudaGetErrorName(status); }

/// The description, such as "out of memory". Never null, even for a code that the driver does not
/// know.
inline const char* error_description(CUresult status) noexcept {
  const char* description = nullptr;
  return cuGetErrorString(status, &description) == CUDA_SUCCESS ? description : "no description";
}

/// The description, such as "out of memory". Never null.
inline const char* error_description(cudaError_t status) noexcept {
  return cudaGetErrorString(status);
}

/// A failed call of either API. `what()` returns a text like this:
///
///     app.cpp:12: cuInit(1) failed with CUDA_ERROR_INVALID_VALUE (1): invalid argument
class CudaError : public std::runtime_error {
 public:
  enum class Api { driver, runtime };

  CudaError(CUresult status, const char* call, const char* file, int line)
      : std::runtime_error(describe(status, call, file, line)), code_(status), api_(Api::driver) {}

  CudaError(cudaError_t status, const char* call, const char* file, int line)
      : std::runtime_error(describe(status, call, file, line)), code_(status), api_(Api::runtime) {}

  /// The value of the `CUresult` or `cudaError_t`. api() says which type it is.
  [[nodiscard]] int code() const noexcept { return code_; }

  /// The two APIs give most errors the same number, but some numbers differ.
  [[nodiscard]] Api api() const noexcept { return api_; }

 private:
  template <typename Status>
  static std::string describe(Status status, const char* call, const char* file, int line) {
    return std::string(file) + ':' + std::to_string(line) + ": " + call + " failed with " +
           error_name(status) + " (" + std::to_string(static_cast<int>(status)) +
           "): " + error_description(status);
  }

  int code_;
  Api api_;
};

}  // namespace hostside
