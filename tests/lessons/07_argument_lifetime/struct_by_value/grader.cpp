#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "common/grading/thrown.hpp"
#include "tests/lessons/07_argument_lifetime/kernels.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"
#include "tests/lessons/07_argument_lifetime/struct_by_value/adapter.hpp"

namespace hostside::grading::struct_by_value_grader {
namespace {

using Calls = exercises::struct_by_value::Calls;

struct RampCase {
  int count;
  bool falling;
  short first = random_between<short>(100, 9000);
  double step = random_between(0.5, 9.5);

  [[nodiscard]] DeviceArray<double> queue(const Calls& calls, CUstream stream) const {
    const auto values = arriving_in(stream, std::vector<double>(count));
    calls.queue(ramp_kernel(), values.data(), count, first, step, falling, stream);
    return values;
  }

  void check(const Calls& reference, const DeviceArray<double>& values, CUstream stream) const {
    const std::vector<double> actual = read_in(stream, values);
    std::vector<double> calculated(count);
    for (int i = 0; i < count; ++i) calculated[i] = first + (falling ? -i : i) * step;
    expect_like_reference(
        actual, read_in(stream, queue(reference, stream)), calculated,
        {.rule = "wrong-result",
         .message = fmt::format("the ramp that starts at {} is wrong", first),
         .why = "The driver copies all the bytes of the struct from one address, including the "
                "padding. Each member must be at the offset where the kernel expects it.",
         .at = "queue_ramp"});
  }
};

}  // namespace

GRADE(struct_by_value, "the kernel receives every member", "a-struct-is-one-value") {
  start_cuda();
  const CUstream stream = new_stream();
  for (const RampCase& ramp : {RampCase{1000, false}, RampCase{257, true}, RampCase{1, true}}) {
    ramp.check(reference(), ramp.queue(answer(), stream), stream);
  }
}

GRADE(struct_by_value, "returns before the kernel has started", "what-is-copied-and-when") {
  start_cuda();
  const CUstream stream = new_stream();
  const RampCase one{300, false};
  const RampCase other{77, true};
  one.check(reference(), one.queue(answer(), stream), stream);

  StreamGate gate(stream);
  const auto first = one.queue(answer(), stream);
  const auto second = other.queue(answer(), stream);
  gate.expect_nobody_waited(host_waited(
      "queue_ramp", "The arguments are copied before the launch returns, so no wait is needed."));
  gate.open();
  one.check(reference(), first, stream);
  other.check(reference(), second, stream);

  expect_no_wait_for_other_streams("queue_ramp", [&] {
    answer().queue(ramp_kernel(), first.data(), one.count, 1, 1, false, stream);
  });
}

GRADE(struct_by_value, "fills a long array, and works in two streams at once",
      "a-struct-is-one-value") {
  start_cuda();
  const CUstream stream = new_stream();
  const CUstream other_stream = new_stream();
  const RampCase one{70'001, true};
  const RampCase other{256, false};
  const auto first = one.queue(answer(), stream);
  const auto second = other.queue(answer(), other_stream);
  one.check(reference(), first, stream);
  other.check(reference(), second, other_stream);
}

GRADE(struct_by_value, "allocates nothing, on either device", "a-struct-is-one-value", "[sim]") {
  on_each_device([&] {
    const CUstream stream = new_stream();
    const RampCase ramp{10, false};
    expect_no_allocation([&] { ramp.check(reference(), ramp.queue(answer(), stream), stream); },
                         {.rule = "needless-allocation",
                          .message = "queue_ramp allocated memory with CUDA",
                          .why = "The launch copies the struct from ordinary host memory. A local "
                                 "variable is enough."});
  });
  expect_no_leaks();
}

GRADE(struct_by_value, "reports a failed launch", "a-struct-is-one-value", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  const InjectedFailure failure({"cuLaunchKernel", "cuLaunchKernelEx"}, 1, CUDA_ERROR_UNKNOWN);
  const auto error = thrown_by([&] { return RampCase{10, false}.queue(answer(), stream); });
  expect(failure.happened(),
         {.rule = "no-kernel", .message = "launched no kernel", .at = "queue_ramp"});
  expect(error.has_value(),
         {.rule = "error-ignored",
          .message = as_written(failure.call().made_by) + " failed, and nothing was thrown",
          .why = "If you do not throw, the caller believes that the work was queued.",
          .at = failure.call()});
  expect_no_leaks();
}

}  // namespace hostside::grading::struct_by_value_grader
