// This macro makes each check one line long. It has two bugs. Fix them.
//
// The grader builds this file with -DNDEBUG, as a release build does.

#include <cuda.h>

/// If `call` gives anything but CUDA_SUCCESS, the macro returns that status from the enclosing
/// function.
///
/// - The macro evaluates `call` exactly once, whether it succeeds or fails, in every kind of build.
/// - With its semicolon the macro is one statement, so it can stand between an `if` and an `else`.
/// - `call` may use the caller's own variables, also those with common names: status, result, code,
///   error, err, res, ret and rc.
// TODO: make all three points above true (about 5 lines).
#define RETURN_ON_ERROR(call) \
  if ((call) != CUDA_SUCCESS) return (call)

/// Given: an example of the macro in use. It counts the devices that the program may use.
CUresult count_allowed_devices(bool gpu_allowed, int& count) {
  RETURN_ON_ERROR(cuInit(0));

  if (gpu_allowed)
    RETURN_ON_ERROR(cuDeviceGetCount(&count));
  else
    count = 0;

  return CUDA_SUCCESS;
}
