#pragma once

#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/09_host_threads/worker.hpp"

namespace hostside::grading {

inline const std::vector<std::string> launch_calls{"cuLaunchKernel", "cuLaunchKernelEx"};

inline Where last_launch(const Where& fallback) {
  return last_call({"cuLaunchKernel", "cuLaunchKernelEx"}, fallback);
}

/// Rule `launches-take-turns`, for a rendezvous of two threads at the launch.
inline void expect_launched_together(Rendezvous& rendezvous, const Where& fallback) {
  expect(rendezvous.most_at_once() > 1,
         {.rule = "launches-take-turns",
          .message = "while one thread was inside this launch, a second thread could not enter it",
          .why = "Many threads may launch at the same time. A launch blocks while its stream is "
                 "full. If the blocked thread holds a lock, every other thread has to wait too.",
          .at = last_launch(fallback)});
}

inline Mistake waited_for_the_device(const Where& at) {
  return {.rule = "waited-for-device",
          .message = "waited for queued work instead of returning",
          .why =
              "This call only has to queue its work. A thread that waits for the device cannot "
              "prepare more work in that time.",
          .at = at};
}

/// Rule `wrong-stream`: what the answer queued behind the gate must still be waiting there.
inline void expect_kernel_held(const StreamGate& gate, const Where& at) {
  gate.expect_nobody_waited(waited_for_the_device(at));
  if (!can_check("that the kernel is queued in the caller's stream")) return;
  settle();
  for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
    expect(!kernel.finished,
           {.rule = "wrong-stream",
            .message = "this kernel ran while the test was blocking the caller's stream",
            .why = "The caller relies on the order of its stream. A kernel in another stream may "
                   "run before its input is ready.",
            .at = kernel});
  }
}

}  // namespace hostside::grading
