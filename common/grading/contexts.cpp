#include "common/grading/contexts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/grading/backend.hpp"
#include "common/grading/evidence.hpp"

namespace hostside::grading {
namespace {

CUdevice initialised_device(int ordinal) {
  must(cuInit(0));
  CUdevice device = 0;
  must(cuDeviceGet(&device, ordinal));
  return device;
}

Where last_change_of_stack(const Where& fallback) {
  if (!on_simulator()) return fallback;
  const auto changes = answer_calls(
      {"cuCtxCreate", "cuCtxDestroy", "cuCtxPushCurrent", "cuCtxPopCurrent", "cuCtxSetCurrent"});
  return changes.empty() ? fallback : Where(changes.back());
}

std::vector<CUcontext> pop_all() {
  std::vector<CUcontext> stack;
  while (current_context() != nullptr) must(cuCtxPopCurrent(&stack.emplace_back()));
  std::ranges::reverse(stack);
  return stack;
}

void push_all(const std::vector<CUcontext>& stack) {
  for (CUcontext context : stack) must(cuCtxPushCurrent(context));
}

}  // namespace

CUcontext use_primary_context(int ordinal) {
  CUcontext context = nullptr;
  must(cuDevicePrimaryCtxRetain(&context, initialised_device(ordinal)));
  must(cuCtxSetCurrent(context));
  return context;
}

CUcontext create_context(int ordinal) {
  CUcontext context = nullptr;
#if CUDA_VERSION >= 13000
  must(cuCtxCreate(&context, nullptr, 0, initialised_device(ordinal)));
#else
  must(cuCtxCreate(&context, 0, initialised_device(ordinal)));
#endif
  must(cuCtxPopCurrent(nullptr));
  return context;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  must(cuCtxGetCurrent(&context));
  return context;
}

std::vector<CUcontext> context_stack() {
  std::vector<CUcontext> stack = pop_all();
  push_all(stack);
  return stack;
}

void expect_context_stack(const std::vector<CUcontext>& before, const Where& fallback) {
  // Compared before it is pushed back, which fails if the answer left a destroyed context there.
  const std::vector<CUcontext> after = pop_all();
  expect(after == before,
         {.rule = "context-stack-unbalanced",
          .message = after.size() == before.size()
                         ? "replaced the caller's context with another context"
                         : fmt::format("left the context stack {} deep; the caller had it {} deep",
                                       after.size(), before.size()),
          .why = "The caller's next CUDA call goes to whatever is on top of this thread's stack. "
                 "Leave the stack exactly as you found it.",
          .at = last_change_of_stack(fallback)});
  push_all(after);
}

}  // namespace hostside::grading
