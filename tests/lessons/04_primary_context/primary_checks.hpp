#pragma once

/// @file
/// Questions about primary contexts that this lesson's graders ask.

#include <string>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

inline bool primary_is_active(CUdevice device) {
  unsigned flags = 0;
  int active = 0;
  must(cuDevicePrimaryCtxGetState(device, &flags, &active));
  return active != 0;
}

/// The handle, without keeping a reference.
inline CUcontext primary_of(CUdevice device) {
  CUcontext context = nullptr;
  must(cuDevicePrimaryCtxRetain(&context, device));
  must(cuDevicePrimaryCtxRelease(device));
  return context;
}

/// Rule `leak`, for when the grader itself has no reference. `when` completes "was still active
/// ...".
inline void expect_primary_released(CUdevice device, const std::string& when,
                                    const Where& fallback) {
  expect(!primary_is_active(device),
         {.rule = "leak",
          .message = "the primary context was still active " + when,
          .why = "The driver counts retains and releases. With one release too few, the context "
                 "and its memory stay until the process ends. A runtime call can cause this too, "
                 "because the runtime never releases its reference.",
          .at = last_call({"cuDevicePrimaryCtxRetain"}, fallback)});
}

/// Rule `caller-memory-destroyed`: what the grader put in the primary context is still there.
inline void expect_survived(CUdeviceptr address, const Where& fallback) {
  expect(owner_of(address) != nullptr,
         {.rule = "caller-memory-destroyed",
          .message = "destroyed the primary context, and the caller's memory in it",
          .why = "The whole process shares the primary context. A reset, or one release too many, "
                 "destroys everything that other code has created in it.",
          .at = last_call({"cudaDeviceReset", "cuDevicePrimaryCtxReset"},
                          last_call({"cuDevicePrimaryCtxRelease"}, fallback))});
}

/// Rule `leak`, for memory in a context that is still active. A GPU can tell this too.
inline void expect_freed(CUdeviceptr address, const Where& fallback) {
  expect(owner_of(address) == nullptr,
         {.rule = "leak",
          .message = "the memory was still allocated after its owner was destroyed",
          .why = "The primary context stays active while any code holds a reference. Memory that "
                 "you do not free stays allocated for all of that time.",
          .at = last_call({"cuMemAlloc"}, fallback)});
}

/// The answer's next try to make a context current fails. Later ones work, so it can undo changes.
inline InjectedFailure fail_to_make_current() {
  return {std::vector<std::string>{"cuCtxPushCurrent", "cuCtxSetCurrent"}, 1,
          CUDA_ERROR_INVALID_CONTEXT};
}

/// Rule `destructor-throws`: destroys a new object for each call that may fail in a destructor. The
/// push is not among them, so that a destructor may use hostside::ScopedContext.
template <typename Make>
void expect_no_throw_on_drop(const Make& make, void (*drop)(void*)) {
  for (const char* call : {"cuMemFree", "cuDevicePrimaryCtxRelease", "cuCtxSynchronize",
                           "cuCtxSetCurrent", "cuCtxPopCurrent"}) {
    use_primary_context();
    void* const object = make();
    expect_destructor_survives({call}, [&] { drop(object); });
  }
}

/// Runs `make` with each of its calls failing in turn, and gives `check` each object that it makes.
/// After a throw, the stack must be as it was, and no memory may be left.
template <typename Make, typename Check>
void with_each_call_of_constructor_failing(const Make& make, const Check& check, const Where& at) {
  const std::vector<CUcontext> stack = context_stack();
  const auto attempt = [&](const InjectedFailure& failure) {
    void* object = nullptr;
    const std::string error = error_of([&] { object = make(); });
    simulator().set_call_hook(nullptr);
    if (!failure.happened()) expect_no_error(error, at);
    expect_context_stack(stack, at);
    if (object != nullptr) check(object);
    for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
      reject({.rule = "leak",
              .message = failure.happened()
                             ? fmt::format("this memory was never freed after {} failed",
                                           failure.call().made_by)
                             : "this memory was never freed",
              .why = "The destructor does not run when the constructor throws. The memory stays "
                     "allocated while any code holds a reference to the primary context.",
              .at = memory});
    }
  };
  // An answer may use these to save and restore the stack, and may then only warn.
  with_each_call_failing(attempt,
                         {"cuInit", "cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxSetCurrent"});
  attempt(fail_to_make_current());
}

}  // namespace hostside::grading
