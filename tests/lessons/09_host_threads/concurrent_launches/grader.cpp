#include <array>

#include "common/grading/context_checks.hpp"
#include "tests/lessons/09_host_threads/concurrent_launches/adapter.hpp"
#include "tests/lessons/09_host_threads/kernels.hpp"
#include "tests/lessons/09_host_threads/stepped_worker.hpp"
#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading::concurrent_launches_grader {
namespace {

using exercises::concurrent_launches::Calls;
using exercises::concurrent_launches::Request;

/// A launch with its own shape, values and output. Every output has room for the largest shape, so
/// a launch that gets another's pointer does no other harm.
struct Launch {
  static constexpr unsigned most_blocks = 4;
  static constexpr unsigned most_threads = 70;
  static std::vector<int> unwritten() {
    return std::vector<int>(std::size_t{most_blocks} * most_threads, -1);
  }

  [[nodiscard]] std::vector<int> expected() const {
    std::vector<int> values = unwritten();
    for (unsigned i = 0; i < request.blocks * request.threads; ++i) {
      values[i] = request.base + request.step * static_cast<int>(i / request.threads) +
                  static_cast<int>(i % request.threads);
    }
    return values;
  }

  DeviceArray<int> out{unwritten()};
  Request request{random_between(2U, most_blocks), random_between(5U, most_threads), out.address(),
                  random_between(0, 1'000'000'000), random_between(100, 9'999)};
};

void* make_launcher(const Calls& calls) {
  use_primary_context();
  CUfunction function = ramp_function();
  REQUIRE(function != nullptr);
  return calls.make(function);
}

Mistake arguments_shared(const std::string& message) {
  return {.rule = "arguments-shared",
          .message = message,
          .why =
              "A launch reads the pointer array and the argument values at some time during the "
              "call. No other thread may change them until the call returns.",
          .at = last_launch("launch")};
}

}  // namespace

GRADE(concurrent_launches, "launches the kernel with the given sizes and arguments",
      "a-launch-needs-no-lock") {
  void* const launcher = make_launcher(answer());
  void* const model = make_launcher(reference());
  for (const Launch& launch : std::array<Launch, 3>{}) {
    const DeviceArray<int> model_out(Launch::unwritten());
    Request model_request = launch.request;
    model_request.out = model_out.address();
    reference().launch(model, model_request, new_stream());
    expect_no_error(error_of([&] { answer().launch(launcher, launch.request, new_stream()); }),
                    "launch");
    expect_like_reference(launch.out.download(), model_out.download(), launch.expected(),
                          {.rule = "wrong-result",
                           .message = "the kernel's output is wrong, even with only one thread",
                           .at = last_launch("launch")});
  }
  const Launch next;
  Request too_wide = next.request;
  too_wide.threads = 2048;
  expect_error([&] { answer().launch(launcher, too_wide, new_stream()); },
               "when a block of 2048 threads was refused", "launch");
  expect_no_error(error_of([&] { answer().launch(launcher, next.request, new_stream()); }),
                  "launch");
}

GRADE(concurrent_launches, "keeps the arguments of two simultaneous launches separate",
      "a-launch-needs-no-lock", "[sim]") {
  // Two kernels that write one array are the effect. The test names the cause.
  tolerate("unordered-streams");
  void* const launcher = make_launcher(answer());
  const std::array<Launch, 2> launches{};
  std::array<Worker, 2> workers;
  Rendezvous rendezvous(launch_calls, 2);
  for (int i = 0; i < 2; ++i) {
    workers[i].start(
        [&, i, stream = new_stream()] { answer().launch(launcher, launches[i].request, stream); });
    rendezvous.wait_for_arrivals(i + 1);
  }
  for (Worker& worker : workers) worker.expect_success("launch");

  for (const Launch& launch : launches) {
    expect_values(launch.out.download(), launch.expected(),
                  arguments_shared("two threads were in this launch at the same time, and a kernel "
                                   "got the wrong arguments"));
  }
  expect_launched_together(rendezvous, "launch");
}

GRADE(concurrent_launches, "keeps the arguments of a thread that is blocked in its launch",
      "a-launch-needs-no-lock", "[sim]") {
  tolerate("unordered-streams");
  void* const launcher = make_launcher(answer());
  const Launch first;
  Launch other;
  other.request.blocks = other.request.threads = 1;
  SteppedWorker stuck(launch_calls);
  SteppedWorker busy({});
  stuck.run_to_stop(
      [&, stream = new_stream()] { answer().launch(launcher, first.request, stream); });
  busy.run_to_stop([&, stream = new_stream()] {
    for (int i = 0; i < 1100; ++i) answer().launch(launcher, other.request, stream);
  });
  stuck.go_on();
  expect_no_error(stuck.finish(), "launch");
  expect_no_error(busy.finish(), "launch");
  expect_values(first.out.download(), first.expected(),
                arguments_shared("one thread was blocked in this launch, and the launches of "
                                 "another thread changed its arguments"));
}

GRADE(concurrent_launches, "lets many threads launch into one stream at the same time",
      "a-launch-needs-no-lock", "[sim]") {
  constexpr int threads = 40;
  void* const launcher = make_launcher(answer());
  CUstream stream = new_stream();
  const std::vector<Launch> launches(threads);
  std::array<Worker, threads> workers;
  Rendezvous rendezvous(launch_calls, threads);
  for (int i = 0; i < threads; ++i) {
    workers[i].start([&, i] { answer().launch(launcher, launches[i].request, stream); });
  }
  for (Worker& worker : workers) worker.expect_success("launch");

  const Mistake mistake = arguments_shared("with many threads in this launch, an output is wrong");
  for (const Launch& launch : launches) {
    expect_values(launch.out.download(), launch.expected(), mistake);
  }
  expect(
      rendezvous.most_at_once() == threads,
      {.rule = "launches-take-turns",
       .message = fmt::format("only {} of {} threads could be inside this launch at the same time",
                              rendezvous.most_at_once(), threads),
       .why = "Any number of threads may launch at the same time, even into one stream.",
       .at = last_launch("launch")});
}

GRADE(concurrent_launches, "queues the kernel in the caller's stream and returns",
      "a-launch-needs-no-lock") {
  void* const launcher = make_launcher(answer());
  const Launch launch;
  CUstream stream = new_stream();
  const StreamGate gate(stream);
  answer().launch(launcher, launch.request, stream);
  expect_kernel_held(gate, "launch");
}

GRADE(concurrent_launches, "works when eight threads each launch many times",
      "a-launch-needs-no-lock") {
  constexpr std::size_t threads = 8;
  void* const launcher = make_launcher(answer());
  const std::vector<Launch> launches(threads * 20);
  std::array<Worker, threads> workers;
  for (std::size_t first = 0; first < threads; ++first) {
    workers[first].start([&, first, stream = new_stream()] {
      for (std::size_t i = first; i < launches.size(); i += threads) {
        answer().launch(launcher, launches[i].request, stream);
      }
    });
  }
  for (Worker& worker : workers) worker.expect_success("launch");

  const Mistake mistake = arguments_shared("with eight threads launching, an output is wrong");
  for (const Launch& launch : launches) {
    expect_values(launch.out.download(), launch.expected(), mistake);
  }
}

}  // namespace hostside::grading::concurrent_launches_grader
