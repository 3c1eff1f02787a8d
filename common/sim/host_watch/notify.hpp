#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdint>

#include "common/sim/host_watch/host_access.hpp"

// The linker defines these at the start of this module and at the end of its code.
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[];  // NOLINT
extern "C" [[gnu::visibility("hidden")]] const char __etext[];       // NOLINT

namespace hostside::sim {

struct ThreadStack {
  void* lowest = nullptr;
  std::size_t size = 0;

  [[nodiscard]] bool holds(const void* object, std::size_t bytes) const {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(lowest);
    return offset < size && bytes <= size - offset;
  }
};

inline ThreadStack this_threads_stack() {
  thread_local ThreadStack stack;
  pthread_attr_t attributes;
  if (stack.size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &stack.lowest, &stack.size);
    pthread_attr_destroy(&attributes);
  }
  return stack;
}

/// Tells the simulator of an access, with the call stack that starts at `hook_frame`.
[[gnu::noinline]] inline void tell_access(const void* address, std::size_t size, HostAccess access,
                                          const void* hook_frame) {
  // Unwinding would cost microseconds. Frame pointers are nearly free, and this module has them.
  struct Frame {
    const Frame* caller;
    const char* return_address;
  };
  std::array<std::uintptr_t, 16> stack;
  std::size_t depth = 0;
  const auto* frame = static_cast<const Frame*>(hook_frame);
  const ThreadStack bounds = this_threads_stack();
  while (depth < stack.size()) {
    // The last is the caller in another module: a template's one copy may be here and serve both.
    stack[depth++] = reinterpret_cast<std::uintptr_t>(frame->return_address);
    if (frame->return_address < __ehdr_start || frame->return_address >= __etext) break;
    // A static library in this module may use the frame pointer's register for something else.
    if (frame->caller <= frame || !bounds.holds(frame->caller, sizeof(Frame))) break;
    frame = frame->caller;
  }
  hostside_on_host_access(address, size, access, stack.data(), depth);
}

/// Must be inlined into the hook, whose frame is where the walk starts.
[[gnu::always_inline]] inline void notify(const volatile void* target, std::size_t size,
                                          HostAccess access) {
  const void* address = const_cast<const void*>(target);
  if (hostside_wants_host_access == nullptr || !hostside_wants_host_access(address, size)) return;
  tell_access(address, size, access, __builtin_frame_address(0));
}

}  // namespace hostside::sim
