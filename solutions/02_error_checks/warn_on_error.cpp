// Write a check that is an expression. The caller then decides what to do after a failure:
//
//     if (!WARN_ON_ERROR(cuInit(0))) use_the_cpu();
//
// The macro collects the information that a function cannot get. A function does the rest.

#include <cuda.h>

#include <cstdio>

/// Returns true, and prints nothing, if `status` is CUDA_SUCCESS. Otherwise it returns false and
/// writes a line to stderr with FILE:LINE, the call's text, and the error's name, number and
/// description:
///
///     app.cpp:12: cuInit(1) failed with CUDA_ERROR_INVALID_VALUE (1): invalid argument
///
/// If the driver does not know the code, use words of your own for the name and the description.
bool warn_on_error(CUresult status, const char* call, const char* file, int line) {
#ifdef STARTER
  // TODO: every failure must produce the line that is described above (about 8 lines).
  return status == CUDA_SUCCESS;
#else
  if (status == CUDA_SUCCESS) return true;

  // For an unknown code, these calls set the pointer to null. So the default is set after them.
  const char* name = nullptr;
  const char* description = nullptr;
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS) name = "an unknown error";
  if (cuGetErrorString(status, &description) != CUDA_SUCCESS) description = "no description";
  std::fprintf(stderr, "%s:%d: %s failed with %s (%d): %s\n", file, line, call, name,
               static_cast<int>(status), description);
  return false;
#endif
}

/// Evaluates `call` exactly once, and gives the result of warn_on_error. The file and line are
/// those at which the macro is used.
#ifdef STARTER
// TODO: the warning must show which call failed, and where that call is (about 1 line).
#define WARN_ON_ERROR(call) warn_on_error((call), "", "", 0)
#else
// Only a macro can get the text of its argument, and the file and line where it is used.
#define WARN_ON_ERROR(call) warn_on_error((call), #call, __FILE__, __LINE__)
#endif
