#pragma once

/// @file
/// Checks of a whole program whose worker threads take jobs from one list. They need the simulator.
/// Each gives the run back, so that the caller can check its output.

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/lessons/09_host_threads/stopped_calls.hpp"

namespace hostside::grading {

/// `check` runs in the program's process, after the program has ended.
inline ProgramRun run_with_stops(const std::vector<std::string>& arguments, int devices,
                                 const StoppedCalls::Choice& stops,
                                 const std::function<void(const Standstill&)>& check) {
  std::optional<StoppedCalls> stopped;
  return run_answer({.arguments = arguments,
                     .before =
                         [&] {
                           simulator().set_device_count(devices);
                           stopped.emplace(stops);
                         },
                     .after = [&] { check(stopped->finish()); }});
}

inline StoppedCalls::Choice every_launch_from(int first) {
  return [first](const sim::Call& call, int launches) {
    return launches >= first && is_answer_call(call, launch_calls);
  };
}

/// Rules `wrong-device`, `workers-take-turns` and `too-many-workers`. There must be more jobs than
/// workers.
inline ProgramRun run_with_all_workers_launching(const std::vector<std::string>& arguments,
                                                 int devices, int workers_per_device) {
  return run_with_stops(arguments, devices, every_launch_from(1), [&](const Standstill& seen) {
    const Where launch = last_launch("main");
    for (int device = devices - 1; device >= 0; --device) {
      const auto workers = std::ranges::count(seen.stopped, device, &Standstill::Stopped::device);
      const std::string message = fmt::format(
          "the test stopped each thread at its first launch; GPU {} then had {} of them, not {}",
          device, workers, workers_per_device);
      expect(
          workers == workers_per_device || std::ssize(seen.stopped) != devices * workers_per_device,
          {.rule = "wrong-device",
           .message = message,
           .why = "Each thread has its own current device. If a thread has not chosen a device, "
                  "the runtime uses device 0 and reports no error.",
           .at = last_call({"cudaSetDevice"}, launch)});
      expect(workers >= workers_per_device,
             {.rule = "workers-take-turns",
              .message = message,
              .why = "Every GPU needs all its workers, and they must be able to launch at the same "
                     "time. A lock around the launch prevents that.",
              .at = launch});
      expect(workers <= workers_per_device,
             {.rule = "too-many-workers",
              .message = message,
              .why = "Each worker needs memory on its GPU, so the number of workers is limited.",
              .at = launch});
    }
  });
}

inline Mistake waited_for_other_workers(const std::string& message, const Where& at) {
  return {.rule = "waited-for-another-thread",
          .message = message,
          .why =
              "All workers of a GPU share its legacy stream. Synchronising the device, and "
              "freeing memory, also wait for all of them. A worker needs its own stream, and "
              "should wait only for that stream.",
          .at = at};
}

/// A worker may wait for the others as it starts or ends, so only a wait for each job is rejected.
inline void expect_no_shared_waits(std::size_t jobs) {
  std::vector<sim::Operation> legacy = answer_operations();
  std::erase_if(legacy, [](const sim::Operation& work) { return work.stream != CU_STREAM_LEGACY; });
  if (legacy.size() >= jobs) {
    reject(waited_for_other_workers(
        fmt::format("{} operations went into the legacy default stream", legacy.size()),
        legacy[legacy.size() / 2]));
  }
  const auto waits = answer_calls({"cuCtxSynchronize", "cuMemFree", "cuMemFreeHost"});
  if (waits.size() >= jobs) {
    reject(
        waited_for_other_workers(fmt::format("{} calls waited for the whole device", waits.size()),
                                 waits[waits.size() / 2]));
  }
}

inline void expect_some_kernels_overlap() {
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  for (std::size_t i = 1; i < kernels.size(); ++i) {
    if (simulator().could_overlap(kernels[i - 1].id, kernels[i].id)) return;
  }
  reject(waited_for_other_workers("the kernels of two workers could never run at the same time",
                                  last_launch("main")));
}

/// Rule `waited-for-another-thread`. The arguments must give two workers 32 or more jobs.
inline ProgramRun run_with_independent_workers(const std::vector<std::string>& arguments,
                                               std::size_t jobs) {
  return run_with_stops(arguments, 1, every_launch_from(1), [&](const Standstill&) {
    expect_no_shared_waits(jobs);
    expect_some_kernels_overlap();
  });
}

inline const std::vector<std::string> wait_calls{"cuStreamSynchronize", "cuEventSynchronize",
                                                 "cuStreamQuery", "cuEventQuery"};

/// Rule `slow-worker-delays-others`. One worker is stopped in one of `calls`, after any warm-up.
/// The arguments must give two workers 32 or more jobs of one size.
inline ProgramRun run_with_one_slow_worker(const std::vector<std::string>& arguments,
                                           const std::vector<std::string>& calls) {
  const auto stops_once = [&calls, is_done = false](const sim::Call& call, int launches) mutable {
    return launches >= 6 && is_answer_call(call, calls) && !std::exchange(is_done, true);
  };
  return run_with_stops(arguments, 1, stops_once, [](const Standstill& seen) {
    // A program can also wait in other ways, such as with a copy to pageable memory.
    if (seen.stopped.empty()) return;
    const auto total = std::ssize(answer_operations(sim::Operation::Kind::kernel));
    expect(total - seen.launches <= total / 8,
           {.rule = "slow-worker-delays-others",
            .message = fmt::format("while one worker was stopped in this call, the program made "
                                   "only {} of its {} launches",
                                   seen.launches, total),
            .why = "A free worker must be able to take any remaining job. It cannot if the jobs "
                   "were divided in advance, or if it waits for a lock or a result of the slow "
                   "worker.",
            .at = seen.stopped.front().call});
  });
}

/// Rule `printed-late`. By its twentieth launch, the program must know `first_line`.
inline ProgramRun run_with_late_launches_stopped(const std::vector<std::string>& arguments,
                                                 const std::string& first_line) {
  return run_with_stops(arguments, 1, every_launch_from(20), [&](const Standstill& seen) {
    expect(seen.output.starts_with(first_line),
           {.rule = "printed-late",
            .message = "the first result was known, but it was not printed while later jobs ran",
            .why = "The user should see each result as early as possible. If stdout is a pipe or "
                   "a file, a line appears only when the program flushes it.",
            .at = "main"});
  });
}

}  // namespace hostside::grading
