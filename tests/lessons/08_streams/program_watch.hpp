#pragma once

/// @file
/// What a whole program has waited for, printed and allocated while it runs. It needs the
/// simulator.

#include <algorithm>
#include <functional>
#include <span>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "common/grading/modules.hpp"
#include "common/grading/program.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"

namespace hostside::grading {

inline const std::vector<std::string> launch_calls{"cuLaunchKernel", "cuLaunchKernelEx",
                                                   "cuLaunchCooperativeKernel", "cuGraphLaunch"};

using CallAction = std::function<void(const sim::Call&)>;

/// Runs `action` just before each of the answer's launches, and `each_call` before any of its
/// calls. It takes the simulator's call hook.
inline void before_each_launch(const CallAction& action, const CallAction& each_call = {}) {
  simulator().set_call_hook([action, each_call](const sim::Call& call) {
    if (each_call && is_from_answer(call.stack)) each_call(call);
    // Every query then succeeds, so the verdict does not depend on the speed of this machine.
    if (is_answer_call(call, query_calls)) simulator().settle();
    if (is_answer_call(call, launch_calls)) action(call);
    return CUDA_SUCCESS;
  });
}

/// For CUDA calls in a call hook. On another thread, they do not count as the answer's.
inline void in_context_of(const sim::Call& call, const std::function<void()>& action) {
  std::thread([&] {
    cuCtxSetCurrent(call.context);
    action();
  }).join();
}

/// The state of the program just before one launch.
struct Launch {
  sim::Call call;
  std::vector<sim::Operation> earlier_kernels;
  std::size_t printed_lines = 0;
  std::size_t allocated_bytes = 0;
};

inline Launch describe_launch(const sim::Call& call) {
  Launch launch{.call = call, .earlier_kernels = answer_operations(sim::Operation::Kind::kernel)};
  launch.printed_lines = std::ranges::count(output_so_far(), '\n');
  for (const sim::Resource& resource : answer_resources()) launch.allocated_bytes += resource.bytes;
  return launch;
}

/// Runs the answer, and then gives its launches to `check`, in the program's process.
inline void run_and_check_launches(ProgramStart start,
                                   const std::function<void(std::span<Launch>)>& check,
                                   const CallAction& each_call = {}) {
  std::vector<Launch> launches;
  start.before = [&] {
    before_each_launch([&](const sim::Call& call) { launches.push_back(describe_launch(call)); },
                       each_call);
  };
  start.after = [&] { check(launches); };
  expect_success(run_answer(start));
}

struct Usage {
  std::size_t allocations = 0;
  std::size_t peak_bytes = 0;
  std::size_t waits = 0;
};

inline Usage usage_of(const ProgramStart& start) {
  // A file carries the counts out of the program's process.
  run_and_check_launches(start, [](std::span<Launch> launches) {
    Usage usage;
    for (const Launch& launch : launches) {
      usage.peak_bytes = std::max(usage.peak_bytes, launch.allocated_bytes);
    }
    for (const sim::Call& call : simulator().calls()) {
      usage.allocations += is_answer_call(call, allocation_calls) ? 1 : 0;
    }
    usage.waits = std::ranges::count_if(answer_calls(), &sim::Call::blocks);
    write_bytes("usage", fmt::format("{} {} {}", usage.allocations, usage.peak_bytes, usage.waits));
  });
  Usage usage;
  std::istringstream counts(read_bytes("usage").value_or(""));
  REQUIRE(counts >> usage.allocations >> usage.peak_bytes >> usage.waits);
  return usage;
}

/// Rule `wrong-device`: every launch is on this device.
inline void expect_launches_on(int device, ProgramStart start) {
  std::vector<std::pair<sim::Call, CUdevice>> launches;
  start.before = [&] {
    before_each_launch([&](const sim::Call& call) {
      CUdevice used = -1;
      in_context_of(call, [&] { cuCtxGetDevice(&used); });
      launches.emplace_back(call, used);
    });
  };
  start.after = [&] {
    for (const auto& [call, used] : launches) {
      expect(used == device,
             {.rule = "wrong-device",
              .message = fmt::format("this launch used device {}, not device {}", used, device),
              .why = "Choose the device before you create streams, allocate memory or launch.",
              .at = call});
    }
  };
  expect_success(run_answer(start));
}

/// Each failed call must end the program, with only a part of `right_output` printed.
inline void expect_each_failure_reported(const ProgramStart& start,
                                         const std::string& right_output) {
  run_with_each_call_failing(start, [&](const ProgramRun& run) {
    const std::vector<std::string> waits{"cudaStreamSynchronize", "cudaEventSynchronize",
                                         "cudaDeviceSynchronize", "cuStreamSynchronize",
                                         "cuEventSynchronize",    "cuCtxSynchronize"};
    // A destructor can only warn. If a result did depend on that wait, the simulator has said so.
    const bool is_wait = std::ranges::count(waits, run.failed_call->name) > 0;
    if (is_wait && run.output == right_output && !run.errors.empty()) return;
    expect_failed_call_reported(run);
    expect(right_output.starts_with(run.output) && run.output != right_output,
           {.rule = "output-after-failure",
            .message = fmt::format("the program printed wrong or final results after {} failed",
                                   as_written(run.failed_call->name)),
            .why = "After a failure, the results that you have not collected are unknown. Do not "
                   "print them, and do not print output that looks complete.",
            .at = *run.failed_call});
  });
}

}  // namespace hostside::grading
