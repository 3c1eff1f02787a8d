#include <future>
#include <memory>
#include <stdexcept>

#include "common/grading/context_checks.hpp"
#include "common/grading/destructor_checks.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/03_context_stack/failures.hpp"
#include "tests/lessons/03_context_stack/scoped_context/adapter.hpp"

namespace hostside::grading::scoped_context_grader {
namespace {

using Guard = std::unique_ptr<void, void (*)(void*)>;

Guard enter(const exercises::scoped_context::Calls& calls, CUcontext context) {
  Guard guard(calls.enter(context), calls.leave);
  const CUcontext current = current_context();
  expect(current == context,
         {.rule = "context-not-current",
          .message = fmt::format("inside the guard's scope, {} was current",
                                 current == nullptr ? "no context" : "another context"),
          .why = "A call that names no context goes to the context on top of this thread's stack.",
          .at = "ScopedContext"});
  return guard;
}

}  // namespace

GRADE(scoped_context, "makes the context current until the scope ends",
      "restore-the-stack-with-a-guard") {
  const CUcontext context = create_context();
  // Twice, since a guard that destroyed what it borrowed would leave the same empty stack.
  for (int visit = 0; visit < 2; ++visit) {
    enter(answer(), context).reset();
    expect_context_stack({}, "ScopedContext");
  }
}

GRADE(scoped_context, "can be nested, also with the context that is already current",
      "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  const CUcontext other = create_context();
  std::vector<CUcontext> contexts{other, other, callers, callers};
  for (int bit : random_values(5, 0, 1)) contexts.push_back(bit == 0 ? callers : other);

  std::vector<std::vector<CUcontext>> stacks;
  std::vector<Guard> guards;
  for (CUcontext context : contexts) {
    stacks.push_back(context_stack());
    guards.push_back(enter(answer(), context));
  }
  for (; !guards.empty(); stacks.pop_back()) {
    guards.pop_back();
    expect_context_stack(stacks.back(), "ScopedContext");
  }
}

GRADE(scoped_context, "restores the stack after a switch inside its scope",
      "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  const CUcontext third = create_context();
  Guard guard = enter(answer(), create_context());
  must(cuCtxSetCurrent(third));
  guard.reset();
  expect_context_stack({callers}, "ScopedContext");
}

GRADE(scoped_context, "restores the stack when an exception ends the scope",
      "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  const CUcontext other = create_context();
  try {
    const Guard guard = enter(answer(), other);
    throw std::range_error("the guarded code fails");
  } catch (const std::range_error&) {
    expect_context_stack({callers}, "ScopedContext");
  }
}

GRADE(scoped_context, "throws for a null context, with the stack unchanged",
      "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  expect_cuda_error([&] { answer().enter(nullptr); }, "for a null context", "ScopedContext");
  expect_context_stack({callers}, "ScopedContext");

  must(cuCtxPopCurrent(nullptr));
  expect_cuda_error([&] { answer().enter(nullptr); }, "for a null context on an empty stack",
                    "ScopedContext");
  expect_context_stack({}, "ScopedContext");
}

GRADE(scoped_context, "throws if the driver refuses the context", "restore-the-stack-with-a-guard",
      "[sim]") {
  const CUcontext callers = use_primary_context();
  const CUcontext other = create_context();
  const InjectedFailure failure = fail_to_make_current();
  expect_cuda_error([&] { answer().enter(other); }, "when the context could not be made current",
                    "ScopedContext");
  expect_context_stack({callers}, "ScopedContext");
}

GRADE(scoped_context, "works on two threads at once", "each-thread-has-its-own-stack") {
  const CUcontext callers = use_primary_context();
  const CUcontext other = create_context();
  Guard guard = enter(answer(), other);

  // The other thread's guard begins later than this one, and ends later too.
  std::promise<void> entered;
  std::promise<void> may_leave;
  const std::future<void> has_entered = entered.get_future();
  const std::future<void> leaving = may_leave.get_future();
  auto left_behind = std::async(std::launch::async, [&] {
    void* second = nullptr;
    throws_cuda_error([&] { second = answer().enter(other); });
    entered.set_value();
    leaving.wait();
    answer().leave(second);
    CUcontext current = nullptr;
    cuCtxGetCurrent(&current);
    return current;
  });
  has_entered.wait();
  guard.reset();
  may_leave.set_value();
  expect(
      left_behind.get() == nullptr && context_stack() == std::vector{callers},
      {.rule = "context-stack-unbalanced",
       .message =
           "two threads each had a guard, and the stack of at least one thread was not restored",
       .why = "Each thread has its own stack, but all threads share a static or global variable.",
       .at = "ScopedContext"});
}

GRADE(scoped_context, "cannot be copied", "restore-the-stack-with-a-guard") {
  expect(!answer().copy_constructible && !answer().copy_assignable,
         {.rule = "guard-copyable",
          .message = answer().copy_constructible ? "a guard can be copied"
                                                 : "one guard can be assigned to another",
          .why = "A copy does not run your constructor, but it runs your destructor. So it undoes "
                 "a change to the stack that it never made.",
          .at = "ScopedContext"});
}

GRADE(scoped_context, "does not throw from its destructor", "restore-the-stack-with-a-guard",
      "[sim]") {
  use_primary_context();
  for (const char* call :
       {"cuCtxPopCurrent", "cuCtxSetCurrent", "cuCtxGetCurrent", "cuCtxPushCurrent"}) {
    void* const guard = enter(answer(), create_context()).release();
    expect_destructor_survives({call}, [&] { answer().leave(guard); });
  }
}

GRADE(scoped_context, "pops once, even if it can be moved", "restore-the-stack-with-a-guard") {
  const CUcontext callers = use_primary_context();
  Guard first = enter(answer(), create_context());
  Guard second(answer().move(first.get()), answer().leave);
  second.reset();
  first.reset();
  expect(
      context_stack() == std::vector{callers},
      {.rule = "context-stack-unbalanced",
       .message = "a guard was moved, and the two objects did not restore the stack exactly once",
       .why = "The destructor also runs for an object that has been moved from. With a defaulted "
              "move, both objects undo the change. A guard does not need to be movable.",
       .at = "ScopedContext"});
}

}  // namespace hostside::grading::scoped_context_grader
