#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/03_context_stack/failures.hpp"
#include "tests/lessons/03_context_stack/push_or_set/adapter.hpp"

namespace hostside::grading::push_or_set_grader {
namespace {

void expect_switched(const std::vector<CUcontext>& wanted) {
  const std::vector<CUcontext> stack = context_stack();
  const Where at =
      last_call({"cuCtxPushCurrent", "cuCtxPopCurrent", "cuCtxSetCurrent"}, "switch_to");
  expect(!stack.empty() && stack.back() == wanted.back(),
         {.rule = "context-not-current",
          .message = "after switch_to, the context that it was given was not current",
          .why = "The switch must still apply after switch_to returns. The caller's next calls "
                 "must go to the new context.",
          .at = at});
  expect(stack == wanted,
         {.rule = "switch-did-not-replace",
          .message = stack.size() == wanted.size()
                         ? "switch_to changed the stack below its top"
                         : fmt::format("after switch_to the stack had {} entries, not {}",
                                       stack.size(), wanted.size()),
          .why = "A switch changes only the top entry. Otherwise the next pop, in the guard of a "
                 "caller, makes the wrong context current.",
          .at = at});
}

}  // namespace

GRADE(push_or_set, "switch_to replaces the top of the stack and nothing else", "push-or-set") {
  const CUcontext first = use_primary_context();
  const CUcontext second = create_context();
  must(cuCtxPushCurrent(first));
  for (CUcontext context : {second, second, first, second}) {
    answer().switch_to(context);
    expect_switched({first, context});
  }

  // Other code changes the stack too, so the last switch says nothing about it.
  must(cuCtxPushCurrent(first));
  answer().switch_to(second);
  expect_switched({first, second, second});
}

GRADE(push_or_set, "allocate_in restores the caller's context", "push-or-set") {
  const CUcontext callers = use_primary_context();
  for (CUcontext context : {create_context(), callers}) {
    const std::size_t bytes = some_bytes();
    const CUdeviceptr address = answer().allocate_in(context, bytes);
    expect_context_stack({callers}, "allocate_in");
    expect_owned_by(address, context, "the context that was asked for", "allocate_in");
    expect_size(address, bytes, "allocate_in");
  }

  const std::vector<CUcontext> deeper = push_callers_context();
  const CUdeviceptr address = answer().allocate_in(callers, some_bytes());
  expect_context_stack(deeper, "allocate_in");
  expect_owned_by(address, callers, "the context that was asked for", "allocate_in");
}

GRADE(push_or_set, "both functions work on an empty stack", "push-or-set") {
  const CUcontext context = create_context();
  answer().allocate_in(context, some_bytes());
  expect_context_stack({}, "allocate_in");

  expect(!throws_cuda_error([&] { answer().switch_to(context); }),
         {.rule = "needs-current-context",
          .message = "switch_to threw on a thread with no context",
          .why = "Every thread starts with an empty stack, and a pop from an empty stack fails.",
          .at = "switch_to"});
  expect_switched({context});
}

GRADE(push_or_set, "allocate_in restores the stack when memory runs out",
      "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  const CUcontext context = create_context();
  expect_cuda_error([&] { answer().allocate_in(context, too_many_bytes); }, "when asked for 64 TiB",
                    "allocate_in");
  expect_context_stack({callers}, "allocate_in");

  must(cuCtxPopCurrent(nullptr));
  expect_cuda_error([&] { answer().allocate_in(context, too_many_bytes); }, "when asked for 64 TiB",
                    "allocate_in");
  expect_context_stack({}, "allocate_in");
}

GRADE(push_or_set, "allocates on one device while another device's context is current",
      "push-or-set", "[sim]") {
  const std::vector contexts{create_context(0), create_context(1)};
  for (int home : {1, 0}) {
    answer().switch_to(contexts[home]);
    expect_switched({contexts[home]});
    const CUdeviceptr address = answer().allocate_in(contexts[1 - home], some_bytes());
    expect_context_stack({contexts[home]}, "allocate_in");
    expect_owned_by(address, contexts[1 - home], fmt::format("the context on device {}", 1 - home),
                    "allocate_in");
  }
}

GRADE(push_or_set, "both functions throw if a call fails", "push-or-set", "[sim]") {
  const CUcontext callers = use_primary_context();
  const CUcontext context = create_context();
  const auto allocate = [&] { answer().allocate_in(context, some_bytes()); };
  const std::string refused = "when the context could not be made current";
  {
    const InjectedFailure failure = fail_to_make_current();
    expect_cuda_error(allocate, refused, "allocate_in");
    expect_context_stack({callers}, "allocate_in");
  }
  {
    const InjectedFailure failure(allocation_calls, InjectedFailure::every_time,
                                  CUDA_ERROR_NOT_PERMITTED);
    expect_cuda_error(allocate, "when the allocation failed", "allocate_in");
    expect_context_stack({callers}, "allocate_in");
  }
  expect_no_leaks("after a call failed");
  const InjectedFailure failure = fail_to_make_current();
  expect_cuda_error([&] { answer().switch_to(context); }, refused, "switch_to");
}

}  // namespace hostside::grading::push_or_set_grader
