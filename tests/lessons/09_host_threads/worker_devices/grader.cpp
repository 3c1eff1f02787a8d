#include <atomic>
#include <functional>
#include <stdexcept>
#include <utility>

#include "tests/lessons/09_host_threads/thread_checks.hpp"
#include "tests/lessons/09_host_threads/worker_devices/adapter.hpp"

namespace hostside::grading::worker_devices_grader {
namespace {

using exercises::worker_devices::Calls;

/// Holds a device's primary context, and leaves this thread with none current.
CUcontext hold_primary(int device) {
  CUcontext context = use_primary_context(device);
  must(cuCtxPopCurrent(nullptr));
  return context;
}

Where choice_of_device() { return last_call({"cudaSetDevice"}, "run_on_devices"); }

/// A harmless call at which a Rendezvous can stop a job.
void ask_for_memory_sizes() {
  std::size_t bytes = 0;
  cuMemGetInfo(&bytes, &bytes);
}

/// Not a std::exception.
struct JobError {};

void expect_jobs_in_place(const Calls& calls, const std::vector<int>& devices) {
  struct Seen {
    std::atomic<int> runs{0};
    CUcontext context = nullptr;
    bool on_new_thread = false;
  };
  std::vector<CUcontext> primaries;
  primaries.reserve(devices.size());
  for (const int device : devices) primaries.push_back(hold_primary(device));
  std::vector<Seen> seen(devices.size());
  static thread_local bool thread_was_used = false;
  thread_was_used = true;
  const auto job = [&](std::size_t i) {
    cuCtxGetCurrent(&seen.at(i).context);
    seen[i].on_new_thread = !std::exchange(thread_was_used, true);
    ++seen[i].runs;
  };
  expect_no_error(error_of([&] { calls.run(devices, job); }), "run_on_devices");

  for (std::size_t i = 0; i < devices.size(); ++i) {
    expect(seen[i].runs == 1 && seen[i].on_new_thread,
           {.rule = "job-not-run",
            .message = fmt::format("job {} did not run exactly once, on a new thread", i),
            .at = "run_on_devices"});
    expect(seen[i].context != nullptr,
           {.rule = "context-not-current",
            .message = fmt::format("job {} started with no current context", i),
            .why = "A new thread starts with an empty context stack. A driver call on that thread "
                   "fails, and a runtime call uses device 0.",
            .at = choice_of_device()});
    expect(seen[i].context == primaries[i],
           {.rule = "wrong-device",
            .message = fmt::format("job {} was not in the primary context of its device, number {}",
                                   i, devices[i]),
            .why = "Each thread has its own current device. If a thread has not chosen a device, "
                   "the runtime uses device 0 and reports no error.",
            .at = choice_of_device()});
  }
  expect_context_stack({}, "run_on_devices");
}

}  // namespace

GRADE(worker_devices, "gives every worker a context", "what-a-thread-owns") {
  expect_jobs_in_place(answer(), {0, 0, 0});
  expect_jobs_in_place(answer(), {0});
}

GRADE(worker_devices, "puts each worker on its own device", "what-a-thread-owns", "[sim]") {
  simulator().set_device_count(3);
  expect_jobs_in_place(answer(), {2, 0, 1, random_between(1, 2)});
  expect_jobs_in_place(answer(), {1, 1});
  expect_no_leaks();
}

GRADE(worker_devices, "does not change the caller's context stack", "what-a-thread-owns") {
  hold_primary(0);
  must(cuCtxPushCurrent(create_context()));
  const std::vector<CUcontext> before = context_stack();
  answer().run({0, 0}, [](std::size_t) {});
  answer().run({}, [](std::size_t) {});
  expect_context_stack(before, "run_on_devices");
}

GRADE(worker_devices, "runs all jobs at the same time", "what-a-thread-owns", "[sim]") {
  hold_primary(0);
  hold_primary(1);
  // More than a pool of threads is likely to have.
  constexpr int jobs = 40;
  std::vector<int> devices(jobs);
  devices[1] = 1;
  Rendezvous rendezvous({"cuMemGetInfo"}, jobs);
  answer().run(devices, [](std::size_t) { ask_for_memory_sizes(); });
  expect(rendezvous.most_at_once() == jobs,
         {.rule = "jobs-serialised",
          .message =
              fmt::format("at most {} of {} jobs ran at a time", rendezvous.most_at_once(), jobs),
          .why = "Threads need no lock to use CUDA, even on one device. Start all threads before "
                 "you wait for any of them.",
          .at = "run_on_devices"});
}

GRADE(worker_devices, "passes a worker's error to the caller", "errors-stay-on-their-thread") {
  hold_primary(0);
  const auto error_when = [&](std::size_t failing, void (*fail)()) {
    return error_of([&] {
      answer().run({0, 0, 0}, [&](std::size_t i) {
        if (i == failing) fail();
      });
    });
  };
  for (std::size_t failing = 0; failing < 3; ++failing) {
    expect(
        error_when(failing, [] { throw std::range_error("no"); }) == "\"no\"",
        {.rule = "error-swallowed",
         .message = fmt::format("job {} threw an exception that did not reach the caller", failing),
         .why = "An exception does not reach another thread by itself. A future can store it, and "
                "throw it again.",
         .at = "run_on_devices"});
    expect(error_when(failing, [] { cudaStreamCreate(nullptr); }) == "cudaErrorInvalidValue",
           {.rule = "last-error-lost",
            .message = fmt::format("job {} left cudaErrorInvalidValue in its last-error slot, and "
                                   "that error was not thrown",
                                   failing),
            .why = "Each thread has its own last-error slot. No other thread can read it, and the "
                   "error is lost when the thread ends.",
            .at = "run_on_devices"});
  }
}

GRADE(worker_devices, "passes on an exception of any type, also when several jobs throw",
      "errors-stay-on-their-thread") {
  hold_primary(0);
  const auto comes_out = [&]<typename Error>(const Error& error) {
    try {
      answer().run({0, 0, 0}, [&](std::size_t) { throw Error(error); });
    } catch (const Error&) {
      return true;
    } catch (...) {
      return false;
    }
    return false;
  };
  expect(
      comes_out(std::range_error("no")) && comes_out(JobError{}),
      {.rule = "error-swallowed",
       .message = "every job threw, but the caller got no exception of that type",
       .why =
           "The caller catches exceptions by their type, so it needs the job's original exception.",
       .at = "run_on_devices"});
}

GRADE(worker_devices, "waits for the other jobs when one throws", "errors-stay-on-their-thread",
      "[sim]") {
  hold_primary(0);
  std::atomic<int> ended{0};
  const std::vector<int> devices{0, 0, 0};
  const std::function<void(std::size_t)> job = [&](std::size_t i) {
    if (i == 0) throw std::range_error("no");
    ask_for_memory_sizes();
    ++ended;
  };
  // Only two jobs arrive, so they stay there until the caller waits for them.
  const Rendezvous rendezvous({"cuMemGetInfo"}, 3);
  error_of([&] { answer().run(devices, job); });
  expect(ended == 2,
         {.rule = "returned-before-done",
          .message = "job 0 threw, and the call ended while other jobs were still running",
          .why = "The jobs use the caller's data. The caller may destroy that data as soon as the "
                 "call has ended.",
          .at = "run_on_devices"});
}

}  // namespace hostside::grading::worker_devices_grader
