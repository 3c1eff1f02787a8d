#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/host_function/adapter.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::host_function_grader {
namespace {

using Calls = exercises::host_function::Calls;
const std::vector<std::string> host_function_calls{"cuLaunchHostFunc", "cuStreamAddCallback"};

struct Logging {
  const Calls& calls;
  CUstream stream = new_stream();
  DeviceArray<int> number{1};
  std::shared_ptr<void> log = calls.make(number.data(), stream);

  void sample(const std::vector<int>& values) const {
    for (const int value : values) {
      must(cuMemsetD32Async(number.address(), value, 1, stream));
      calls.sample(log.get());
    }
  }

  [[nodiscard]] std::vector<int> after_the_stream(const std::vector<int>& values) const {
    sample(values);
    must(cuStreamSynchronize(stream));
    return calls.so_far(log.get());
  }
};

std::vector<int> random_samples() { return random_values(7, 1, 99999); }

Mistake wrong_log(const char* at) {
  return {.rule = "wrong-result",
          .message = fmt::format("{}() returned the wrong log", at),
          .why =
              "Each sample must be the value that the number has at the sample's position in the "
              "stream. The value must be in the log when the stream has passed that position.",
          .at = at};
}

/// Runs `use`. The first of the answer's calls with one of these names waits for `action`.
void use_after(const std::function<void()>& action, const std::vector<std::string>& calls,
               const std::function<void()>& use) {
  std::atomic<bool> done{false};
  simulator().set_call_hook([&, context = current_context()](const sim::Call& call) {
    if (is_answer_call(call, calls) && !done.exchange(true)) {
      // On another thread, so that its calls do not count as the answer's.
      std::thread([&] {
        cuCtxSetCurrent(context);
        action();
      }).join();
    }
    return CUDA_SUCCESS;
  });
  use();
  simulator().set_call_hook(nullptr);
}

}  // namespace

GRADE(host_function, "logs each value when the stream reaches the sample", "host-functions") {
  on_each_device([&] {
    const auto values = random_samples();
    const auto actual = Logging{answer()}.after_the_stream(values);
    expect_like_reference(actual, Logging{reference()}.after_the_stream(values), values,
                          wrong_log("so_far"));
    expect_no_leaks();
  });
}

GRADE(host_function, "sample and so_far return while the stream is busy", "host-functions") {
  start_cuda();
  const Logging logging{answer()};
  const auto earlier = logging.after_the_stream(random_samples());

  StreamGate gate(logging.stream);
  logging.sample(random_samples());
  gate.expect_nobody_waited(host_waited("sample",
                                        "sample() must only queue work. A download to pageable "
                                        "memory waits, even if you use cudaMemcpyAsync."));
  const auto so_far = answer().so_far(logging.log.get());
  gate.expect_nobody_waited(
      host_waited("so_far", "so_far() must return only the values that have already arrived."));
  expect_values(so_far, earlier, wrong_log("so_far"));
}

GRADE(host_function, "finish waits, and lets the host functions run", "locks-and-host-functions") {
  start_cuda();
  const Logging logging{answer()};
  const auto values = random_samples();
  const HeldUntilAwaited held(logging.stream);
  logging.sample(values);
  expect_values(answer().finish(logging.log.get()), values, wrong_log("finish"));
  expect_values(answer().so_far(logging.log.get()), values, wrong_log("so_far"));
}

// A driver may block in any call until earlier work has run, as when its queue is full.
GRADE(host_function, "holds no lock during a CUDA call, because any call may wait",
      "locks-and-host-functions", "[sim]") {
  start_cuda();
  for (const auto& calls : {host_function_calls, async_copy_calls, query_calls}) {
    const Logging logging{answer()};
    const auto values = random_values(2, 1, 99999);
    StreamGate gate(logging.stream);
    logging.sample({values[0]});
    const auto wait_for_the_first = [&] {
      gate.open();
      cuStreamSynchronize(logging.stream);
    };
    use_after(wait_for_the_first, calls, [&] {
      logging.sample({values[1]});
      answer().so_far(logging.log.get());
    });
    gate.open();
    expect_values(answer().finish(logging.log.get()), values, wrong_log("finish"));
  }
}

GRADE(host_function, "finish waits for the last host function too", "locks-and-host-functions",
      "[sim]") {
  start_cuda();
  const Logging logging{answer()};
  const int value = random_between(1, 99999);
  std::optional<HeldUntilAwaited> held;
  use_after([&] { held.emplace(logging.stream); }, host_function_calls,
            [&] { logging.sample({value}); });
  expect_values(answer().finish(logging.log.get()), {value}, wrong_log("finish"));
}

GRADE(host_function, "lets another thread read while values arrive", "host-functions") {
  start_cuda();
  const Logging logging{answer()};
  const auto values = random_samples();
  std::vector<int> seen;
  // Nothing but the answer's own lock orders this thread with the samples.
  std::thread reader([&, context = current_context()] {
    cuCtxSetCurrent(context);
    error_of([&] { seen = answer().so_far(logging.log.get()); });
  });
  const std::string error = error_of([&] { logging.sample(values); });
  must(cuStreamSynchronize(logging.stream));
  reader.join();
  expect_no_error(error, "sample");
  std::vector<int> first = values;
  first.resize(std::min(seen.size(), values.size()));
  expect_values(seen, first, wrong_log("so_far"));
}

GRADE(host_function, "keeps a long log while a second log is in use", "host-functions", "[sim]") {
  start_cuda();
  const Logging logging{answer()};
  const Logging other{answer()};
  const auto values = random_values(1100, 1, 99999);
  const auto held_back = values.begin() + 130;
  StreamGate gate(logging.stream);
  logging.sample({values.begin(), held_back});
  gate.expect_nobody_waited(host_waited(
      "sample", "sample() must only queue work, even when many samples are already queued."));
  const auto others = random_samples();
  expect_values(other.after_the_stream(others), others, wrong_log("so_far"));
  gate.open();
  logging.sample({held_back, values.end()});
  expect_values(answer().finish(logging.log.get()), values, wrong_log("finish"));
}

GRADE(host_function, "reports a call that fails", "host-functions", "[sim]") {
  start_cuda();
  std::vector<Logging> used;
  expect_failures_reported([&] {
    used.push_back({answer()});
    used.back().sample({1});
    answer().finish(used.back().log.get());
  });
}

}  // namespace hostside::grading::host_function_grader
