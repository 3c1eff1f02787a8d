#include "common/grading/throw_site.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>

#include "common/grading/modules.hpp"

namespace hostside::grading {
namespace {

thread_local CallStack last_throw;

}  // namespace

const CallStack& last_throw_in_answer() { return last_throw; }

// Every `throw` in the process calls __cxa_throw, and the executable's definition comes before the
// C++ library's. By the time that an exception is caught, its stack is gone.
[[noreturn]] void note_and_throw(void* exception, void* type,
                                 void (*destroy)(void*)) asm("__cxa_throw");

void note_and_throw(void* exception, void* type, void (*destroy)(void*)) {
  std::array<void*, 40> frames{};
  CallStack stack;
  for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
    stack.push_back(reinterpret_cast<std::uintptr_t>(frame));
  }
  if (is_from_answer(stack)) last_throw = std::move(stack);

  static const auto real =
      reinterpret_cast<decltype(&note_and_throw)>(dlsym(RTLD_NEXT, "__cxa_throw"));
  real(exception, type, destroy);
  std::abort();
}

}  // namespace hostside::grading
