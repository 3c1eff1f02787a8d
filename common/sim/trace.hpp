#pragma once

/// @file
/// The typed fields of the simulator's trace, and what a grader adds to it. docs/timeline.md has
/// the format. With no trace, or on a real driver, the functions record nothing.

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>

namespace hostside::sim {

/// A copy or a fill of at most this size may be raising a flag for a kernel.
inline constexpr std::size_t largest_signal_bytes = 64;

/// What a piece of work does.
enum class TracedWork : std::uint8_t {
  kernel,
  upload,
  download,
  other_copy,
  fill,
  host_function,
  event_record,
  event_wait,
  graph_edge,  ///< The start or end of a graph's launch, or an empty node.
  wait_value,
  write_value,
  allocate,
  free,
};

/// What a call did, where its name does not tell.
enum class CallEffect : std::uint8_t { as_named, captured, waited_for_no_record, not_ready };

/// What the program has said through NVTX. A push is a start, and a pop is an end.
enum class Annotation : std::uint8_t { mark, range_start, range_end };

/// Tells how an expectation came out, and gives the id for its finding if it failed. It is taken to
/// be about the two operations that this thread has last compared with could_overlap(), if any.
inline std::uint64_t trace_expectation(bool holds) {
  static void* const entry = dlsym(RTLD_DEFAULT, "hostside_trace_expectation");
  return entry == nullptr ? 0 : reinterpret_cast<std::uint64_t (*)(bool)>(entry)(holds);
}

/// Has this thread drawn in the main thread's lane. Call it before the thread's first CUDA call.
inline void trace_as_main_thread() {
  void* const entry = dlsym(RTLD_DEFAULT, "hostside_trace_as_main_thread");
  if (entry != nullptr) reinterpret_cast<void (*)()>(entry)();
}

}  // namespace hostside::sim
