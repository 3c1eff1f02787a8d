#include <array>
#include <atomic>
#include <chrono>
#include <future>
#include <optional>
#include <stdexcept>
#include <thread>

#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/many_threads/adapter.hpp"
#include "tests/lessons/04_primary_context/many_threads/request.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"

namespace hostside::grading::many_threads_grader {
namespace {

using exercises::many_threads::Request;

/// Only a wrong answer waits this long.
constexpr std::chrono::seconds patience(5);

Mistake started_too_early() {
  return {.rule = "started-too-early",
          .message = "the primary context was not retained by the first job",
          .why =
              "A context costs time and device memory. A server should not pay that cost before it "
              "has work for the GPU.",
          .at = last_call({"cuDevicePrimaryCtxRetain"}, "LazyDevice")};
}

/// `own` is the context that the thread had before its call.
void expect_served(Request& request, CUdevice device, const std::string& which,
                   CUcontext own = nullptr) {
  const Request::Outcome& outcome = request.finish();
  expect(!outcome.threw && outcome.during != nullptr,
         {.rule = "context-not-current",
          .message = outcome.threw ? "threw instead of running " + which
                                   : which + " ran with no current context",
          .why = "Each thread has its own stack, so each thread must make the context current. A "
                 "thread can do that only after the retain has finished and has given the handle.",
          .at = "run"});
  expect(own == nullptr || outcome.during != own,
         {.rule = "wrong-context",
          .message = which + " ran in the context that its thread already had",
          .why = "The calling thread may have any context current. That context may not be the "
                 "primary context.",
          .at = "run"});
  expect(primary_is_active(device) && outcome.during == primary_of(device),
         {.rule = "primary-not-held",
          .message = "after " + which +
                     ", the job's context was not the active primary context of the device",
          .why = "Jobs share memory through the primary context, and the last release destroys it. "
                 "The context must stay active from the first job on.",
          .at = last_call({"cuDevicePrimaryCtxRelease", "cuCtxCreate"}, "run")});
  expect(outcome.runs == 1, {.rule = "wrong-result",
                             .message = fmt::format("ran {} {} times", which, outcome.runs),
                             .at = "run"});
}

void expect_stack_back(Request& request, const std::string& which, CUcontext own = nullptr) {
  expect(request.finish().after == own,
         {.rule = "context-stack-unbalanced",
          .message = "after " + which + ", the stack of its thread was not restored",
          .why = "Each call must restore its own thread's stack. All threads share the members of "
                 "a LazyDevice.",
          .at = "run"});
}

template <typename Error>
void expect_passed_on(const exercises::many_threads::Calls& calls, void* lazy, const Error& error) {
  const std::vector<CUcontext> before = context_stack();
  bool passed_on = false;
  try {
    calls.run(lazy, [&] { throw Error(error); });
  } catch (const Error&) {
    passed_on = true;
  } catch (...) {
    passed_on = false;
  }
  expect(passed_on, {.rule = "error-swallowed",
                     .message = "the job threw an exception, and run did not pass it on",
                     .why = "The caller of run must learn that the job failed, and why.",
                     .at = "run"});
  expect_context_stack(before, "run");
}

}  // namespace

GRADE(many_threads, "runs each thread's job in the primary context", "one-context-many-threads") {
  const CUdevice device = device_at(0);
  void* const lazy = answer().make(device);
  expect(!primary_is_active(device), started_too_early());

  for (const char* which : {"the first thread's job", "the second thread's job"}) {
    Request request(answer(), lazy);
    expect_served(request, device, which);
  }
  answer().drop(lazy);
  expect_primary_released(device, "after the LazyDevice was destroyed", "LazyDevice");
}

GRADE(many_threads, "restores the stack of each thread", "one-context-many-threads") {
  void* const lazy = answer().make(device_at(0));
  expect_passed_on(answer(), lazy, CudaError(CUDA_ERROR_OUT_OF_MEMORY, "a call", "a job", 1));
  expect(primary_is_active(device_at(0)),
         {.rule = "primary-not-held",
          .message = "the primary context was not active after a job that threw",
          .why = "When a job fails, the context is still good. Other jobs may have memory in it.",
          .at = last_call({"cuDevicePrimaryCtxRelease"}, "run")});
  answer().run(lazy, [] {});
  expect_context_stack({}, "run");

  const std::vector<CUcontext> stack = push_callers_context();
  expect_passed_on(answer(), lazy, std::range_error("the job fails"));
  // Not every exception is a std::exception.
  expect_passed_on(answer(), lazy, 42);
  answer().drop(lazy);
  expect_context_stack(stack, "LazyDevice");
  expect_primary_released(device_at(0), "after the LazyDevice was destroyed", "LazyDevice");
}

GRADE(many_threads, "lets two jobs run at once", "one-context-many-threads") {
  const CUdevice device = device_at(0);
  void* const lazy = answer().make(device);
  const CUcontext own = create_context();
  std::promise<void> second_ran;
  const std::future<void> second_running = second_ran.get_future();
  std::optional<Request> second;
  bool overlapped = false;

  Request first(answer(), lazy, [&] {
    second.emplace(
        answer(), lazy, [&] { second_ran.set_value(); }, [own] { cuCtxSetCurrent(own); });
    overlapped = second_running.wait_for(patience) == std::future_status::ready;
  });
  expect_served(first, device, "the first job");
  expect_served(*second, device, "the second job", own);
  expect(overlapped, {.rule = "jobs-serialised",
                      .message = "a second job could not start until the first had ended",
                      .why = "Many threads may use one context at once. Only your own shared "
                             "variables need a lock, and only while you use them.",
                      .at = "run"});
  expect_stack_back(first, "the first job");
  expect_stack_back(*second, "the second job", own);
}

GRADE(many_threads, "handles two first calls at the same time", "one-context-many-threads",
      "[sim]") {
  const CUdevice device = device_at(0);
  void* const lazy = answer().make(device);
  std::optional<Request> second;
  std::atomic<bool> interrupted{false};
  // The second thread arrives while the first is inside its retain, and gets as far as it can.
  simulator().set_call_hook([&](const sim::Call& call) {
    if (call.name == "cuDevicePrimaryCtxRetain" && !interrupted.exchange(true)) {
      second.emplace(answer(), lazy).wait_until_stopped();
    }
    return CUDA_SUCCESS;
  });

  Request first(answer(), lazy);
  first.finish();
  expect(interrupted, started_too_early());
  expect_served(first, device, "the first job");
  expect_served(*second, device, "a job that arrived during the first one's retain");
  simulator().set_call_hook(nullptr);
  answer().drop(lazy);
  expect(!primary_is_active(device),
         {.rule = "retained-twice",
          .message =
              "two threads both retained the context here, and one reference was never released",
          .why = "A retain can take a tenth of a second. During that time, other threads see that "
                 "the handle is still null.",
          .at = last_call({"cuDevicePrimaryCtxRetain"}, "run")});
}

GRADE(many_threads, "leaks no reference, in whichever order the first calls run",
      "one-context-many-threads", "[sim]") {
  const CUdevice device = device_at(0);
  // The simulator switches threads at each lock and atomic, in another order each time.
  for (int round = 0; round < 25; ++round) {
    void* const lazy = answer().make(device);
    std::array<std::optional<Request>, 3> requests;
    for (auto& request : requests) request.emplace(answer(), lazy);
    for (auto& request : requests) request->finish();
    answer().drop(lazy);
    expect(!primary_is_active(device),
           {.rule = "retained-twice",
            .message =
                "several threads retained the context here, and not every reference was released",
            .why = "Another thread can run between your test and your retain, unless one lock "
                   "covers both.",
            .at = last_call({"cuDevicePrimaryCtxRetain"}, "run")});
  }
}

GRADE(many_threads, "tries again after a failed retain", "one-context-many-threads", "[sim]") {
  const CUdevice device = device_at(1);
  void* const lazy = answer().make(device);
  const InjectedFailure failure({"cuDevicePrimaryCtxRetain"}, 1, CUDA_ERROR_OUT_OF_MEMORY);
  const auto run = [&] { answer().run(lazy, [] {}); };
  expect_cuda_error(run, "when the retain failed", "run");
  expect(!throws_cuda_error(run), {.rule = "never-tries-again",
                                   .message = "after one failed retain, the next call failed too",
                                   .why = "A retain that fails takes no reference. The context is "
                                          "not started until a retain succeeds.",
                                   .at = "run"});
  Request request(answer(), lazy);
  expect_served(request, device, "a job on device 1");
  answer().drop(lazy);
  expect_primary_released(device, "after the LazyDevice was destroyed", "LazyDevice");
}

GRADE(many_threads, "passes the handle safely to a later thread", "one-context-many-threads",
      "[sim]") {
  const CUdevice device = device_at(0);
  void* const lazy = answer().make(device);
  // A relaxed atomic gives no order, so only the answer can order the two calls.
  std::atomic<bool> first_has_ended{false};
  Request later(
      answer(), lazy, [] {},
      [&] {
        while (!first_has_ended.load(std::memory_order_relaxed))
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
      });
  Request first(answer(), lazy);
  first.finish();
  first_has_ended.store(true, std::memory_order_relaxed);
  expect_served(later, device, "a job that arrived after the first one");
}

GRADE(many_threads, "each LazyDevice has its own reference", "retain-and-release", "[sim]") {
  const std::vector<CUdevice> devices{device_at(0), device_at(1), device_at(0)};
  std::vector<void*> objects;
  for (const CUdevice device : devices) {
    objects.push_back(answer().make(device));
    Request request(answer(), objects.back());
    const Request::Outcome& outcome = request.finish();
    expect(!outcome.threw && outcome.during == primary_of(device),
           {.rule = "primary-not-held",
            .message = fmt::format(
                "LazyDevice number {} did not run its job in the primary context of device {}",
                objects.size(), device),
            .why = "Each LazyDevice must take its own reference. A static or global variable "
                   "cannot record that, because all objects share it.",
            .at = "run"});
  }
  // One that has run no job has nothing to release.
  answer().drop(answer().make(devices[0]));
  for (std::size_t i = 0; i < objects.size(); ++i) {
    Request request(answer(), objects[i]);
    expect_served(request, devices[i], "a job that came after another LazyDevice was destroyed");
    answer().drop(objects[i]);
  }
  expect_no_leaks();
}

GRADE(many_threads, "retains a context that is already active", "retain-and-release") {
  const CUdevice device = device_at(0);
  const CUcontext primary = use_primary_context();
  void* const lazy = answer().make(device);
  answer().run(lazy, [] {});
  expect_context_stack({primary}, "run");
  must(cuCtxPopCurrent(nullptr));
  must(cuDevicePrimaryCtxRelease(device));
  expect(primary_is_active(device),
         {.rule = "primary-not-held",
          .message = "ran a job in a primary context that only the caller had retained",
          .why = "Other code may release the context at any time. Only your own reference keeps it "
                 "active.",
          .at = "run"});
}

GRADE(many_threads, "a waiting thread continues after a failed retain", "one-context-many-threads",
      "[sim]") {
  const CUdevice device = device_at(0);
  void* const lazy = answer().make(device);
  std::optional<Request> second;
  std::atomic<bool> interrupted{false};
  simulator().set_call_hook([&](const sim::Call& call) {
    if (call.name != "cuDevicePrimaryCtxRetain" || interrupted.exchange(true)) return CUDA_SUCCESS;
    second.emplace(answer(), lazy).wait_until_stopped();
    return CUDA_ERROR_OUT_OF_MEMORY;
  });

  Request(answer(), lazy).finish();
  // It may share the first thread's failure, or try again by itself.
  if (second && !second->finish().threw)
    expect_served(*second, device, "a job that waited for a failed retain");
  simulator().set_call_hook(nullptr);
  Request third(answer(), lazy);
  expect_served(third, device, "a job that came after a failed retain");
  answer().drop(lazy);
  expect_primary_released(device, "after the LazyDevice was destroyed", "LazyDevice");
}

GRADE(many_threads, "throws if the context cannot be made current", "one-context-many-threads",
      "[sim]") {
  const std::vector<CUcontext> stack = push_callers_context();
  void* const lazy = answer().make(device_at(0));
  const auto run = [&] { answer().run(lazy, [] {}); };
  {
    const InjectedFailure failure = fail_to_make_current();
    expect_cuda_error(run, "when the context could not be made current", "run");
    expect_context_stack(stack, "run");
  }
  expect_no_error(error_of(run), "run");
  answer().drop(lazy);
  expect_primary_released(device_at(0), "after the LazyDevice was destroyed", "LazyDevice");
}

GRADE(many_threads, "does not throw from its destructor", "retain-and-release", "[sim]") {
  const auto make = [] {
    void* const lazy = answer().make(device_at(0));
    answer().run(lazy, [] {});
    return lazy;
  };
  expect_no_throw_on_drop(make, answer().drop);
}

}  // namespace hostside::grading::many_threads_grader
