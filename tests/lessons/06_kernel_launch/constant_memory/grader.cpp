#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <stdexcept>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/06_kernel_launch/constant_memory/adapter.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"

namespace hostside::grading::constant_memory_grader {
namespace {

using Calls = exercises::constant_memory::Calls;

/// One call, which is queued at once and looked at later. All terms are positive, so that rounding
/// stays small beside the result.
class Evaluation {
 public:
  Evaluation(std::size_t terms, int count)
      : coefficients_(random_values(terms, 1.0f, 2.0f)),
        inputs_(random_values(count, 0.5f, 1.0f)),
        actual_(inputs_) {}

  void queue(const Calls& answer) const {
    expect_no_error([&] { answer.evaluate(coefficients_, actual_.data(), count()); },
                    {.rule = "symbol-copy-refused",
                     .message = fmt::format("threw for {} coefficients", coefficients_.size()),
                     .why = "In host code a device variable's name is a symbol for the runtime to "
                            "look up. It is not a pointer to device memory.",
                     .at = "evaluate"});
  }

  void compare(const Calls& reference, const Mistake& mistake) const {
    const auto actual = actual_.download();
    const DeviceArray<float> expected(inputs_);
    reference.evaluate(coefficients_, expected.data(), count());
    std::vector<float> calculated;
    for (const float x : inputs_) {
      double sum = 0;
      for (const float coefficient : coefficients_ | std::views::reverse)
        sum = sum * x + coefficient;
      calculated.push_back(static_cast<float>(sum));
    }
    expect_like_reference(actual, expected.download(), calculated, mistake);
  }

  /// Starts again, with the same array of coefficients.
  void restart() { actual_ = DeviceArray<float>(inputs_); }
  void change_last_coefficient() { coefficients_.back() += 1; }

 private:
  [[nodiscard]] int count() const { return static_cast<int>(inputs_.size()); }

  std::vector<float> coefficients_;
  std::vector<float> inputs_;
  DeviceArray<float> actual_;
};

}  // namespace

GRADE(constant_memory, "evaluates the polynomial", "constant-memory") {
  use_primary_context();
  const Evaluation evaluation(16, 1001);
  evaluation.queue(answer());
  evaluation.compare(reference(),
                     {.rule = "wrong-result",
                      .message = "the result is wrong for a polynomial of 16 terms",
                      .why = "The kernel reads the table on the device. That table holds zeros "
                             "until the host copies the coefficients to it.",
                      .at = "evaluate"});
}

GRADE(constant_memory, "each call has its own coefficients", "constant-memory") {
  use_primary_context();
  const std::vector<Evaluation> evaluations{{5, 300}, {9, 1025}, {1, 1}};
  for (const Evaluation& evaluation : evaluations) evaluation.queue(answer());
  for (const Evaluation& evaluation : evaluations) {
    evaluation.compare(
        reference(),
        {.rule = "stale-coefficients",
         .message = "one of three consecutive calls gave a wrong result",
         .why = "There is one table for all launches. It keeps the values of the last copy.",
         .at = "evaluate"});
  }
}

GRADE(constant_memory, "sees new values in the same array", "constant-memory") {
  use_primary_context();
  Evaluation evaluation(4, 10);
  evaluation.queue(answer());
  evaluation.change_last_coefficient();
  evaluation.restart();
  evaluation.queue(answer());
  evaluation.compare(
      reference(),
      {.rule = "stale-coefficients",
       .message = "a second call gave a wrong result after a coefficient had changed",
       .why = "The table is a copy. It does not change when the caller's array changes.",
       .at = "evaluate"});
}

GRADE(constant_memory, "fills the table of the current device", "constant-memory", "[sim]") {
  use_primary_context(0);
  Evaluation evaluation(4, 10);
  evaluation.queue(answer());
  must(cuCtxSynchronize());
  use_primary_context(1);
  evaluation.restart();
  evaluation.queue(answer());
  evaluation.compare(reference(),
                     {.rule = "stale-coefficients",
                      .message = "the same call gave a wrong result on a second device",
                      .why = "Each context has its own table, at its own address.",
                      .at = "evaluate"});
}

GRADE(constant_memory, "reads the table from constant memory", "constant-memory", "[sim]") {
  use_primary_context();
  const Evaluation evaluation(8, 500);
  evaluation.queue(answer());
  must(cuCtxSynchronize());
  const sim::KernelActivity activity = simulator().activity(last_launch("evaluate").id);
  expect(activity.constant_reads > 0 && activity.global_reads < 4 * 500,
         {.rule = "constant-memory-unused",
          .message = fmt::format("the kernel read constant memory {} times and global memory {}",
                                 activity.constant_reads, activity.global_reads),
          .why = "The keyword in a variable's declaration decides which memory holds the variable.",
          .at = "evaluate_kernel"});
}

GRADE(constant_memory, "refuses more coefficients than fit", "constant-memory") {
  use_primary_context();
  const DeviceArray<float> values(random_values(10, 0.5f, 1.0f));
  bool refused = false;
  thrown_by([&] {
    refused = thrown_by<std::length_error>([&] {
                answer().evaluate(random_values(17, 1.0f, 2.0f), values.data(), 10);
              }).has_value();
  });
  expect(refused, {.rule = "table-overrun",
                   .message = "threw no std::length_error for 17 coefficients",
                   .why = "The size of a constant array is fixed when it is compiled.",
                   .at = "evaluate"});
}

GRADE(constant_memory, "reports a failed copy", "constant-memory", "[sim]") {
  use_primary_context();
  const DeviceArray<float> values(random_values(10, 0.5f, 1.0f));
  const InjectedFailure failure({"cuMemcpy", "cuMemcpyAsync", "cuMemcpyHtoD", "cuMemcpyHtoDAsync"},
                                InjectedFailure::every_time, CUDA_ERROR_UNKNOWN);
  expect_error([&] { answer().evaluate(random_values(3, 1.0f, 2.0f), values.data(), 10); },
               "when the copy failed", "evaluate");
}

GRADE(constant_memory, "reports a refused launch", "constant-memory", "[sim]") {
  use_primary_context();
  const DeviceArray<float> values(random_values(10, 0.5f, 1.0f));
  expect_refused_launch_reported(
      [&] { answer().evaluate(random_values(3, 1.0f, 2.0f), values.data(), 10); }, "evaluate");
}

GRADE(constant_memory, "does not read past the end of the coefficients", "constant-memory",
      "[sim]") {
  use_primary_context();
  const DeviceArray<float> values(random_values(10, 0.5f, 1.0f));
  const auto memory = random_values(16, 1.0f, 2.0f);
  const auto coefficients = std::span(memory).first(3);
  answer().evaluate(coefficients, values.data(), 10);
  for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
    if (copy.source != reinterpret_cast<std::uintptr_t>(coefficients.data())) continue;
    expect(copy.bytes <= coefficients.size_bytes(),
           {.rule = "source-overrun",
            .message = fmt::format("copied {} bytes from coefficients that have {}", copy.bytes,
                                   coefficients.size_bytes()),
            .why = "A copy reads as many bytes as you ask for. CUDA cannot see where an array in "
                   "pageable memory ends.",
            .at = copy});
  }
}

}  // namespace hostside::grading::constant_memory_grader
