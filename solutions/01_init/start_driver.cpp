// The runtime API starts the driver for you. With the driver API, you must start it yourself. If
// the driver cannot start, the user needs to know why.

#include <cuda.h>

#include <cstdio>

#include "common/cuda/error.hpp"

/// Given: writes the name of a status, such as CUDA_ERROR_NO_DEVICE, to stderr.
void print_failure(CUresult status) {
  std::fprintf(stderr, "CUDA could not start: %s\n", hostside::error_name(status));
}

/// Starts the CUDA driver, so that the caller can make other driver calls.
///
/// - If the driver starts, returns true and prints nothing.
/// - If it does not start, prints the error's name with print_failure and returns false.
/// - May be called many times. Each call returns whether the driver is running.
/// - Nothing starts the driver before this function is called.
bool start_driver() {
#ifdef STARTER
  // TODO: make the description above true (about 4 lines).
  return true;
#else
  // Calling cuInit again does no harm, so we do not need an "already started" flag.
  const CUresult status = cuInit(0);
  if (status != CUDA_SUCCESS) print_failure(status);
  return status == CUDA_SUCCESS;
#endif
}
