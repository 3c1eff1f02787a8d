#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/07_argument_lifetime/captured_this/adapter.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"

namespace hostside::grading::captured_this_grader {
namespace {

using Calls = exercises::captured_this::Calls;

struct Readings {
  std::vector<int> raw;
  int gain = random_between(2, 99);
  int offset = random_between(1, 999);

  [[nodiscard]] DeviceArray<int> queue(const Calls& calls, CUstream stream) const {
    const auto values = arriving_in(stream, raw);
    calls.apply(gain, offset, values.data(), static_cast<int>(raw.size()), stream);
    return values;
  }

  void check(const Calls& reference, const DeviceArray<int>& values, CUstream stream) const {
    const std::vector<int> actual = read_in(stream, values);
    std::vector<int> calculated = raw;
    for (int& value : calculated) value = value * gain + offset;
    expect_like_reference(
        actual, read_in(stream, queue(reference, stream)), calculated,
        {.rule = "wrong-result",
         .message = fmt::format("gain {} and offset {} were not applied", gain, offset),
         .why = "Each kernel must get the values that its own object had at the time of the call.",
         .at = "apply"});
  }
};

}  // namespace

GRADE(captured_this, "the kernel gets the gain and the offset", "the-pointer-inside-a-lambda") {
  start_cuda();
  const CUstream stream = new_stream();
  for (const int count : {1000, 1, 513}) {
    const Readings readings{random_values(count, -9999, 9999)};
    readings.check(reference(), readings.queue(answer(), stream), stream);
  }
}

GRADE(captured_this, "the object may be destroyed before the kernel runs",
      "the-pointer-inside-a-lambda") {
  start_cuda();
  const CUstream stream = new_stream();
  const Readings one{random_values(300, -9999, 9999)};
  const Readings other{random_values(77, -9999, 9999)};
  one.check(reference(), one.queue(answer(), stream), stream);

  StreamGate gate(stream);
  const auto first = one.queue(answer(), stream);
  const auto second = other.queue(answer(), stream);
  gate.expect_nobody_waited(host_waited(
      "apply", "The launch copies the values that a lambda contains, so no wait is needed."));
  gate.open();
  one.check(reference(), first, stream);
  other.check(reference(), second, stream);

  expect_no_wait_for_other_streams("apply", [&] { answer().apply(1, 1, first.data(), 1, stream); });
}

GRADE(captured_this, "calls in two streams share no memory", "the-pointer-inside-a-lambda") {
  start_cuda();
  const CUstream stream = new_stream();
  const CUstream other_stream = new_stream();
  const Readings one{random_values(70'001, -9999, 9999)};
  const Readings other{random_values(256, -9999, 9999)};
  const auto first = one.queue(answer(), stream);
  const auto second = other.queue(answer(), other_stream);
  one.check(reference(), first, stream);
  other.check(reference(), second, other_stream);
}

GRADE(captured_this, "leaks nothing, on either device", "the-pointer-inside-a-lambda", "[sim]") {
  on_each_device([&] {
    const CUstream stream = new_stream();
    const Readings readings{random_values(100, -9999, 9999)};
    readings.check(reference(), readings.queue(answer(), stream), stream);
  });
  expect_no_leaks();
}

}  // namespace hostside::grading::captured_this_grader
