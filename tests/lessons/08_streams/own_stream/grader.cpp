#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/08_streams/own_stream/adapter.hpp"

namespace hostside::grading::own_stream_grader {
namespace {

using Calls = exercises::own_stream::Calls;
constexpr std::size_t capacity = 5003;

std::vector<int> squared(const Calls& calls, void* squarer, const std::vector<int>& input) {
  const std::span<int> values = pinned_copy(input);
  calls.run(squarer, values);
  return {values.begin(), values.end()};
}

std::vector<int> random_input(std::size_t count) { return random_values(count, 2, 9999); }

}  // namespace

GRADE(own_stream, "squares the values", "the-legacy-default-stream") {
  on_each_device([&] {
    const auto squarer = answer().make(capacity);
    const auto model = reference().make(capacity);
    for (const std::size_t count : {1000, 1, 5003}) {
      const std::vector<int> input = random_input(count);
      std::vector<int> calculated = input;
      for (int& value : calculated) value *= value;
      const std::vector<int> actual = squared(answer(), squarer.get(), input);
      expect_work_awaited();
      expect_like_reference(
          actual, squared(reference(), model.get(), input), calculated,
          {.rule = "wrong-result",
           .message = fmt::format("{} values were not squared when run() returned", count),
           .why = "The upload, the kernel and the download must run in that order. All three must "
                  "finish before run() returns.",
           .at = "run"});
    }
  });
}

GRADE(own_stream, "does not wait for the default stream", "the-legacy-default-stream") {
  start_cuda();
  const auto squarer = answer().make(capacity);
  squared(answer(), squarer.get(), random_input(100));

  StreamGate gate(CU_STREAM_LEGACY);
  squared(answer(), squarer.get(), random_input(1000));
  gate.expect_nobody_waited(
      {.rule = "waited-for-default-stream",
       .message = "waited for other work in the legacy default stream",
       .why = "Three things wait for work in the legacy default stream: a call that names no "
              "stream, work in a blocking stream, and cudaDeviceSynchronize.",
       .at = "run"});
}

GRADE(own_stream, "uses a kernel, and destroys its stream", "the-legacy-default-stream", "[sim]") {
  start_cuda();
  squared(answer(), answer().make(capacity).get(), random_input(100));
  expect(!answer_operations(sim::Operation::Kind::kernel).empty(),
         {.rule = "no-kernel", .message = "launched no kernel", .at = "run"});
  expect_no_leaks();
}

GRADE(own_stream, "reports a call that fails", "the-legacy-default-stream", "[sim]") {
  start_cuda();
  std::vector<std::shared_ptr<void>> used;
  expect_failures_reported([&] {
    squared(answer(), used.emplace_back(answer().make(capacity)).get(), random_input(100));
  });
}

}  // namespace hostside::grading::own_stream_grader
