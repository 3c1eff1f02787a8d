#pragma once

/// @file
/// What every entry point of either library runs inside.

#include <cuda.h>

#include <cstdint>

#include "common/sim/device/function_ref.hpp"

namespace hostside::sim {

using CallBody = FunctionRef<void()>;

enum class Api : std::uint8_t { driver, runtime };

enum class CallKind : std::uint8_t {
  driver,        ///< Needs cuInit, and holds the machine's lock.
  initialising,  ///< cuInit itself.
  anytime,       ///< Works before cuInit, after a fork and in a host function. Holds no lock.
  runtime,       ///< Holds no lock, and works through driver calls.
};

/// Runs the body, and turns what it throws into the result. Logs the call, and lets a grader's hook
/// delay or fail it. `name` must be a string literal or `__func__`.
int run_call(const char* name, Api api, CallKind kind, CallBody body);

inline CUresult driver_call(const char* name, CallBody body, CallKind kind = CallKind::driver) {
  return static_cast<CUresult>(run_call(name, Api::driver, kind, body));
}

/// For a call of NVTX's. It is no CUDA call: it is not logged, works at any time, and cannot fail.
void run_nvtx_call(const char* name, CallBody body);

/// Fails a runtime call as its nested driver call did, and for the same reason.
void check(CUresult nested);

/// While it lives, stream 0 means this thread's own default stream.
class PerThreadDefaultStream {
 public:
  PerThreadDefaultStream();
  PerThreadDefaultStream(const PerThreadDefaultStream&) = delete;
  PerThreadDefaultStream& operator=(const PerThreadDefaultStream&) = delete;
  ~PerThreadDefaultStream();
};

}  // namespace hostside::sim
