#include "common/grading/context_checks.hpp"
#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/03_context_stack/owned_context/adapter.hpp"

namespace hostside::grading::owned_context_grader {
namespace {

void expect_a_context(CUcontext context) {
  expect(context != nullptr, {.rule = "no-context",
                              .message = "get() gave a null context",
                              .why = "The constructor must create a context and keep its handle.",
                              .at = "Context"});
}

}  // namespace

GRADE(owned_context, "creates a context and leaves an empty stack empty", "create-and-destroy") {
  void* const owner = answer().make(device_at(0));
  const CUcontext context = answer().get(owner);
  expect_a_context(context);
  expect_context_stack({}, "Context");

  must(cuCtxPushCurrent(context));
  const DeviceArray<char> memory(some_bytes());
  expect_owned_by(memory.address(), context, "the context from get()", "Context");
}

GRADE(owned_context, "keeps the caller's context current", "create-and-destroy") {
  const CUcontext primary = use_primary_context();
  void* const owner = answer().make(device_at(0));
  expect(answer().get(owner) != primary,
         {.rule = "context-not-new",
          .message = "get() gave the caller's own context",
          .why = "An owner destroys its context, so it must create that context itself.",
          .at = "Context"});
  expect_context_stack({primary}, "Context");
  answer().drop(owner);
  expect_context_stack({primary}, "Context");
}

GRADE(owned_context, "destroys the context once, when its last owner is destroyed",
      "create-and-destroy") {
  use_primary_context();
  void* const first = answer().make(device_at(0));
  expect_a_context(answer().get(first));
  must(cuCtxPushCurrent(answer().get(first)));
  const DeviceArray<char> memory(some_bytes());
  must(cuCtxPopCurrent(nullptr));

  void* const second = answer().move(first);
  answer().drop(first);
  const Mistake destroyed_early{
      .rule = "moved-from-destroys",
      .message = "called cuCtxDestroy for a Context that had been moved from",
      .why =
          "After a move, the source holds a null handle. Unlike delete, cuCtxDestroy gives an "
          "error for null.",
      .at = last_call({"cuCtxDestroy"}, "Context")};
  expect(owner_of(memory.address()) != nullptr, destroyed_early);
  if (can_check("that a Context that was moved from makes no call to destroy")) {
    expect(answer_calls({"cuCtxDestroy"}).empty(), destroyed_early);
  }

  answer().drop(second);
  expect_no_leaks();
  expect(owner_of(memory.address()) == nullptr,
         {.rule = "leak",
          .message = "memory in the context still existed after the Context was destroyed",
          .why = "A context keeps all its resources until the context is destroyed.",
          .at = "Context"});
}

GRADE(owned_context, "throws if the device does not exist", "create-and-destroy") {
  const CUcontext primary = use_primary_context();
  expect_cuda_error([&] { answer().make(1000); }, "for device 1000", "Context");
  expect_context_stack({primary}, "Context");
}

GRADE(owned_context, "creates the context on the requested device", "what-a-context-is", "[sim]") {
  const CUdevice device = device_at(1);
  const CUcontext context = answer().get(answer().make(device));
  expect_a_context(context);
  expect(device_of(context) == device,
         {.rule = "wrong-device",
          .message = fmt::format("created the context on device {}, not on device {}",
                                 device_of(context), device),
          .why = "A context stays on the device that it was created on.",
          .at = last_call({"cuCtxCreate"}, "Context")});
}

GRADE(owned_context, "does not throw from its destructor", "create-and-destroy", "[sim]") {
  for (const char* call : {"cuCtxDestroy", "cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxSetCurrent",
                           "cuCtxSynchronize", "cuCtxPopCurrent"}) {
    use_primary_context();
    void* const owner = answer().make(device_at(0));
    expect_destructor_survives({call}, [&] { answer().drop(owner); });
  }
}

GRADE(owned_context, "gives each object a context of its own", "create-and-destroy") {
  void* const first = answer().make(device_at(0));
  const std::vector<CUcontext> stack = push_callers_context();
  void* const second = answer().make(device_at(0));
  expect_context_stack(stack, "Context");
  expect(answer().get(first) != answer().get(second),
         {.rule = "context-not-new",
          .message = "two objects gave the same context",
          .why = "An owner destroys its context, so it must create that context itself.",
          .at = "Context"});

  // Each is destroyed under another stack than the one that it was made under.
  answer().drop(first);
  expect_context_stack(stack, "Context");
  must(cuCtxPopCurrent(nullptr));
  answer().drop(second);
  expect_context_stack({}, "Context");
  expect_no_leaks();
}

}  // namespace hostside::grading::owned_context_grader
