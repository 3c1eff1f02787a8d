// Write one throwing check for both APIs. The course's HOSTSIDE_CHECK works in the same way.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

/// Given: the exception. `code` is the status as a number.
struct CallFailed : std::runtime_error {
  CallFailed(int status, const std::string& message) : std::runtime_error(message), code(status) {}
  int code;
};

/// Given: throws a CallFailed whose message holds all of these. No pointer may be null.
[[noreturn]] void fail(int code, const char* name, const char* call, const char* file, int line) {
  throw CallFailed(code, std::string(file) + ':' + std::to_string(line) + ": " + call +
                             " failed with " + std::string(name) + " (" + std::to_string(code) +
                             ')');
}

/// Checks a driver call. On success it does nothing. Otherwise it throws a CallFailed with the
/// driver's name for the error, or with words of your own if the driver does not know the code.
void check_driver(CUresult status, const char* call, const char* file, int line) {
#ifdef STARTER
  // TODO: every failed driver call must become an exception (about 4 lines).
#else
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS) name = "an unknown error";
  fail(status, name, call, file, line);
#endif
}

/// Checks a runtime call. On success it does nothing, and does not change the last-error slot.
/// Otherwise it throws a CallFailed with the runtime's name for the error. The code that catches
/// the exception handles the error, so the error must not stay in the slot.
void check_runtime(cudaError_t status, const char* call, const char* file, int line) {
#ifdef STARTER
  // TODO: every failed runtime call must be reported once, by an exception (about 3 lines).
#else
  if (status == cudaSuccess) return;
  // Empty the slot now. The code that catches the exception may not know about the slot.
  cudaGetLastError();
  // Unlike cuGetErrorName, this call never gives a null pointer.
  fail(status, cudaGetErrorName(status), call, file, line);
#endif
}

/// Given: two overloads. The type of the status chooses the check.
void throw_on_error(CUresult status, const char* call, const char* file, int line) {
  check_driver(status, call, file, line);
}
void throw_on_error(cudaError_t status, const char* call, const char* file, int line) {
  check_runtime(status, call, file, line);
}

#define THROW_ON_ERROR(call) throw_on_error((call), #call, __FILE__, __LINE__)
