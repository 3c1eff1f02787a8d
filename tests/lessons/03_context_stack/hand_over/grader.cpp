#include <atomic>
#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <thread>

#include "common/cuda/check.hpp"
#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/thrown.hpp"
#include "tests/lessons/03_context_stack/failures.hpp"
#include "tests/lessons/03_context_stack/hand_over/adapter.hpp"

// The test's own thread plays the worker, since only it may reject an answer.

namespace hostside::grading::hand_over_grader {
namespace {

using Job = std::function<void()>;

/// Wraps `job` on a new thread, which has `context` current and has ended before the job runs.
Job submit(const exercises::hand_over::Calls& calls, CUcontext context, const Job& job) {
  const auto submitter = [&] {
    HOSTSIDE_CHECK(cuCtxSetCurrent(context));
    return calls.wrap(job);
  };
  return std::async(std::launch::async, submitter).get();
}

/// A job that notes the context of each of its runs.
Job noting_context(std::vector<CUcontext>& runs) {
  return [&runs] { cuCtxGetCurrent(&runs.emplace_back()); };
}

void run_and_check(const Job& job, std::vector<CUcontext>& runs, CUcontext wanted) {
  const std::vector<CUcontext> before = context_stack();
  runs.clear();
  const bool threw = throws_cuda_error(job);
  const std::string why =
      "Each thread has its own stack. A worker gets no context from the thread that submitted the "
      "job. Only the submitting thread can ask which context it has.";
  expect(!threw, {.rule = "context-not-current",
                  .message = "the wrapped job threw hostside::CudaError on the worker's thread",
                  .why = why,
                  .at = "with_my_context"});
  expect(runs.size() == 1, {.rule = "wrong-result",
                            .message = fmt::format("one call ran the job {} times", runs.size()),
                            .at = "with_my_context"});
  expect(runs[0] == wanted,
         {.rule = runs[0] == nullptr ? "context-not-current" : "wrong-context",
          .message = runs[0] == nullptr
                         ? "on another thread, the job ran with no current context"
                         : "the job did not run in the context of the thread that submitted it",
          .why = why,
          .at = "with_my_context"});
  expect_context_stack(before, "with_my_context");
}

template <typename Error>
void expect_passed_on(const exercises::hand_over::Calls& calls, CUcontext context,
                      const Error& error) {
  const std::vector<CUcontext> before = context_stack();
  const Job job = submit(calls, context, [&] { throw Error(error); });
  bool passed_on = false;
  try {
    job();
  } catch (const Error&) {
    passed_on = true;
  } catch (...) {
    passed_on = false;
  }
  expect(passed_on,
         {.rule = "error-swallowed",
          .message =
              "the job threw an exception, and the wrapped job did not throw the same exception",
          .why = "The code that runs a job must learn that the job failed, and why.",
          .at = "with_my_context"});
  expect_context_stack(before, "with_my_context");
}

}  // namespace

GRADE(hand_over, "runs the job in the submitting thread's context",
      "each-thread-has-its-own-stack") {
  const CUcontext context = create_context();
  // First, because running a job that has been destroyed could do anything.
  const auto captured = std::make_shared<int>();
  const Job kept = submit(answer(), context, [captured] {});
  expect(captured.use_count() > 1,
         {.rule = "job-not-kept",
          .message = "the job was destroyed when with_my_context returned",
          .why = "The wrapped job runs later, so it must own the job. A reference to a parameter "
                 "is not valid after its function returns.",
          .at = "with_my_context"});

  std::vector<CUcontext> runs;
  const Job job = submit(answer(), context, noting_context(runs));
  for (int time = 0; time < 2; ++time) run_and_check(job, runs, context);
}

GRADE(hand_over, "does not change the submitting thread's stack", "each-thread-has-its-own-stack") {
  const std::vector<CUcontext> stack = push_callers_context();
  std::vector<CUcontext> runs;
  const Job job = answer().wrap(noting_context(runs));
  expect_context_stack(stack, "with_my_context");
  expect(runs.empty(), {.rule = "wrong-result",
                        .message = "ran the job when it was only asked to wrap it",
                        .at = "with_my_context"});
  run_and_check(job, runs, stack.back());
  // The submitter may be a worker too, and have another context by then.
  must(cuCtxPushCurrent(create_context()));
  run_and_check(job, runs, stack.back());
}

GRADE(hand_over, "runs jobs from two threads on one worker", "each-thread-has-its-own-stack") {
  const CUcontext workers = use_primary_context();
  const CUcontext other = create_context();
  std::vector<CUcontext> runs;
  const Job foreign = submit(answer(), other, noting_context(runs));
  const Job local = submit(answer(), workers, noting_context(runs));
  run_and_check(foreign, runs, other);
  run_and_check(local, runs, workers);
}

GRADE(hand_over, "restores the worker's stack when the job throws",
      "restore-the-stack-with-a-guard") {
  const CUcontext context = create_context();
  expect_passed_on(answer(), context, CudaError(CUDA_ERROR_OUT_OF_MEMORY, "a call", "a job", 1));
  use_primary_context();
  expect_passed_on(answer(), context, std::range_error("it fails"));
  // Not every exception is a std::exception.
  expect_passed_on(answer(), context, 42);
}

GRADE(hand_over, "lets one wrapped job run another", "restore-the-stack-with-a-guard") {
  use_primary_context();
  const CUcontext context = create_context();
  const Job inner = submit(answer(), create_context(), [] {});
  std::vector<CUcontext> runs;
  std::thread::id thread;
  const Job outer = submit(answer(), context, [&] {
    inner();
    noting_context(runs)();
    thread = std::this_thread::get_id();
  });
  run_and_check(outer, runs, context);
  expect(thread == std::this_thread::get_id(),
         {.rule = "wrong-thread",
          .message = "did not run the job on the thread that called the wrapped job",
          .why = "The pool chooses the thread. The wrapper only makes the context current on that "
                 "thread.",
          .at = "with_my_context"});
}

GRADE(hand_over, "runs one wrapped job on two workers at once", "each-thread-has-its-own-stack") {
  const CUcontext workers = use_primary_context();
  std::atomic<bool> started{false};
  std::future<CUcontext> left_behind;
  Job job;
  const auto second_worker = [&] {
    job();
    CUcontext current = nullptr;
    cuCtxGetCurrent(&current);
    return current;
  };
  job = submit(answer(), create_context(), [&] {
    if (started.exchange(true)) return;
    left_behind = std::async(std::launch::async, second_worker);
    // With a limit, because a wrapper may let only one worker in at a time.
    left_behind.wait_for(std::chrono::seconds(2));
  });
  job();
  expect(left_behind.valid() && left_behind.get() == nullptr &&
             context_stack() == std::vector{workers},
         {.rule = "context-stack-unbalanced",
          .message = "two workers ran the job at the same time, and the stack of at least one was "
                     "not restored",
          .why = "All runs of a wrapped job share the variables that it has captured. A value that "
                 "belongs to one run must be in a local variable.",
          .at = "with_my_context"});
}

GRADE(hand_over, "never runs the job in the worker's context", "restore-the-stack-with-a-guard",
      "[sim]") {
  const CUcontext workers = use_primary_context();
  std::vector<CUcontext> runs;
  const Job job = submit(answer(), create_context(), noting_context(runs));
  const InjectedFailure failure = fail_to_make_current();
  error_of(job);
  expect(
      runs != std::vector{workers},
      {.rule = "wrong-context",
       .message = "could not make the submitting thread's context current, and still ran the job",
       .why = "After that failure, the job's calls go to the worker's own context.",
       .at = "with_my_context"});
  expect_context_stack({workers}, "with_my_context");
}

}  // namespace hostside::grading::hand_over_grader
