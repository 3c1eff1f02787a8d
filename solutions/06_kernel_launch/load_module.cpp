// Write a class that owns a module. A module is device code that the driver has loaded into a
// context.

#include <cuda.h>

#include <string>
#include <string_view>

#include "common/cuda/check.hpp"

class Module {
 public:
  /// Loads `ptx` into the current context. The text may be part of a larger buffer, such as an
  /// archive of many files. So anything may follow its last character. If the driver refuses the
  /// text, throws hostside::CudaError.
  explicit Module(std::string_view ptx) {
#ifdef STARTER
    // TODO: `module_` must hold the code in `ptx`, and nothing else (about 2 lines).
#else
    // The driver reads until it finds a zero byte. A string_view may have none after its text.
    const std::string terminated(ptx);
    HOSTSIDE_CHECK(cuModuleLoadData(&module_, terminated.c_str()));
#endif
  }

  /// Unloads the code. Never throws. You may assume that the same context is current, and that all
  /// launches have finished.
  ~Module() {
#ifdef STARTER
    // TODO: the context must no longer hold the code (about 1 line).
#else
    HOSTSIDE_WARN(cuModuleUnload(module_));
#endif
  }

  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Returns the kernel that has this name in the PTX. The handle is valid for as long as this
  /// object exists. If there is no such kernel, throws hostside::CudaError.
  [[nodiscard]] CUfunction function(const char* name) const {
    CUfunction found = nullptr;
#ifdef STARTER
    // TODO: `found` must be the handle of the kernel (about 1 line).
#else
    // The handle belongs to the module, so the caller does not release it.
    HOSTSIDE_CHECK(cuModuleGetFunction(&found, module_, name));
#endif
    return found;
  }

 private:
  CUmodule module_ = nullptr;
};
