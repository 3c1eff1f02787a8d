#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/02_error_checks/checked_launch/adapter.hpp"
#include "tests/lessons/02_error_checks/errors.hpp"

namespace hostside::grading::checked_launch_grader {
namespace {

using exercises::checked_launch::Report;

std::string text_of(const Report& report) {
  return fmt::format("{{Stage::{}, {}}}", report.stage, name_of(report.error));
}

bool is_at(const Report& report, std::string_view stage) { return report.stage == stage; }

bool is_success(const Report& report) {
  return is_at(report, "done") && report.error == cudaSuccess;
}

std::vector<float> some_values() {
  return random_values(256 * random_between(2, 5) + random_between(1, 31), -100.0f, 100.0f);
}

int count_of(const DeviceArray<float>& array) { return static_cast<int>(array.size()); }

}  // namespace

GRADE(checked_launch, "reports a launch that was refused", "a-launch-can-fail-at-two-times") {
  use_primary_context();
  const DeviceArray values(some_values());
  const Report report = answer().scale(values.data(), count_of(values), 2.0f, 2048);
  expect(!is_at(report, "done"),
         {.rule = "launch-unchecked",
          .message = fmt::format("returned {} for blocks of 2048 threads, which never ran",
                                 text_of(report)),
          .why = "A refused launch queues nothing, so a wait after it succeeds. The launch reports "
                 "its error only in the last-error slot.",
          .at = "scale"});

  // Which of these two it is depends on the version of CUDA.
  const bool refused =
      report.error == cudaErrorInvalidValue || report.error == cudaErrorInvalidConfiguration;
  expect(is_at(report, "launch") && refused,
         {.rule = "wrong-stage",
          .message = fmt::format("returned {} for blocks of 2048 threads", text_of(report)),
          .why = "CUDA refuses a launch whose blocks are too large, and the error says so. The "
                 "kernel never starts.",
          .at = "scale"});
  expect_slot_empty("scale", "after reporting it");

  const Report small = answer().scale(values.data(), 1, 2.0f, 1025);
  expect(is_at(small, "launch"),
         {.rule = "launch-unchecked",
          .message =
              fmt::format("returned {} for one value and a block of 1025 threads", text_of(small)),
          .why = "The caller chooses the size of a block. CUDA refuses a block that is too large, "
                 "even if there are only a few values.",
          .at = "scale"});
}

GRADE(checked_launch, "scales the values, and waits", "a-launch-only-queues-the-kernel") {
  use_primary_context();
  std::vector<float> calculated = some_values();
  const DeviceArray values(calculated);
  const DeviceArray reference_values(calculated);
  const float factor = random_between(1.5f, 9.5f);
  for (float& value : calculated) value *= factor;

  const Report report = answer().scale(values.data(), count_of(values), factor, 96);
  expect(is_success(report),
         {.rule = "wrong-status",
          .message = fmt::format("returned {} for a correct launch", text_of(report)),
          .at = "scale"});
  expect_work_awaited();

  REQUIRE(is_success(reference().scale(reference_values.data(), count_of(values), factor, 96)));
  expect_like_reference(values.download(), reference_values.download(), calculated,
                        {.rule = "wrong-result", .message = "the values are wrong", .at = "scale"});
}

GRADE(checked_launch, "reports a kernel that faults", "a-launch-can-fail-at-two-times",
      "[faults]") {
  use_primary_context();
  tolerate("illegal-address");
  const Report report = answer().scale(nullptr, random_between(1, 200), 2.0f, 64);
  expect(!is_at(report, "done"),
         {.rule = "execution-unchecked",
          .message =
              fmt::format("returned {} although the kernel used a null pointer", text_of(report)),
          .why = "The launch returns before the kernel runs. Only the status of a call that waits "
                 "for the kernel can tell you that it failed.",
          .at = "scale"});
  expect(is_at(report, "execution") && report.error == cudaErrorIllegalAddress,
         {.rule = "wrong-stage",
          .message = fmt::format("returned {} for a kernel that started and used a null pointer",
                                 text_of(report)),
          .why = "After the wait, the slot also holds a kernel's fault. So the moment at which you "
                 "read the slot decides which kind of failure you see.",
          .at = "scale"});
}

GRADE(checked_launch, "succeeds when there is nothing to do", "a-launch-can-fail-at-two-times") {
  use_primary_context();
  const DeviceArray values(some_values());
  const Report report = answer().scale(values.data(), 0, 2.0f, 128);
  expect(is_success(report),
         {.rule = "empty-grid",
          .message = fmt::format("returned {} for a count of zero", text_of(report)),
          .why = "CUDA refuses a launch of zero blocks. Such a launch is an error, unlike a loop "
                 "that runs zero times.",
          .at = "scale"});
  expect_slot_empty("scale", "after a count of zero");
}

GRADE(checked_launch, "does not report an earlier error as the launch's error",
      "the-last-error-slot") {
  use_primary_context();
  const DeviceArray values(some_values());
  const cudaError_t earlier = leave_an_error_behind();
  const Report report = answer().scale(values.data(), count_of(values), 2.0f, 128);
  expect(is_success(report),
         {.rule = "stale-error-blamed",
          .message =
              fmt::format("returned {} for a correct launch; earlier code had left {} in the slot",
                          text_of(report), name_of(earlier)),
          .why = "A successful launch does not empty the last-error slot. An error in the slot is "
                 "certainly from the launch only if the slot was empty before the launch.",
          .at = "scale"});
  expect_work_awaited();

  leave_an_error_behind();
  const Report empty = answer().scale(values.data(), 0, 2.0f, 128);
  expect(is_success(empty),
         {.rule = "stale-error-blamed",
          .message = fmt::format(
              "returned {} for a count of zero; earlier code had left that error in the slot",
              text_of(empty)),
          .at = "scale"});
}

GRADE(checked_launch, "reports a refused launch whose sizes are valid",
      "a-launch-can-fail-at-two-times", "[sim]") {
  use_primary_context();
  const DeviceArray values(some_values());
  const InjectedFailure failure({"cuLaunchKernel", "cuLaunchKernelEx"}, InjectedFailure::every_time,
                                CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  const Report report = answer().scale(values.data(), count_of(values), 2.0f, 128);
  expect(is_at(report, "launch") && report.error == cudaErrorLaunchOutOfResources,
         {.rule = "launch-unchecked",
          .message = fmt::format("returned {} for a launch that was refused", text_of(report)),
          .why = "CUDA can refuse a launch for many reasons, so a test of the sizes is not enough. "
                 "The last-error slot says whether CUDA accepted the launch.",
          .at = "scale"});
  expect_slot_empty("scale", "after reporting it");
}

GRADE(checked_launch, "reports a refused launch whose error was already in the slot",
      "the-last-error-slot", "[sim]") {
  use_primary_context();
  const DeviceArray values(some_values());
  const cudaError_t earlier = leave_an_error_behind();
  const InjectedFailure failure({"cuLaunchKernel", "cuLaunchKernelEx"}, InjectedFailure::every_time,
                                CUDA_ERROR_INVALID_DEVICE);
  const Report report = answer().scale(values.data(), count_of(values), 2.0f, 128);
  expect(is_at(report, "launch") && report.error == earlier,
         {.rule = "launch-unchecked",
          .message = fmt::format("returned {} for a launch that was refused with {}; earlier code "
                                 "had left the same error in the slot",
                                 text_of(report), name_of(earlier)),
          .why = "The slot holds the same error before and after this launch, unless you empty the "
                 "slot first.",
          .at = "scale"});
  expect_slot_empty("scale", "after reporting it");
}

GRADE(checked_launch, "works with the smallest and the largest block",
      "a-launch-only-queues-the-kernel") {
  use_primary_context();
  for (const auto& [count, block_size] : {std::pair{1, 1}, {1, 1024}, {3, 1}, {1024, 1024}}) {
    const DeviceArray values(std::vector(count, 3.0f));
    const Report report = answer().scale(values.data(), count, 2.0f, block_size);
    expect(is_success(report),
           {.rule = "wrong-status",
            .message = fmt::format("returned {} for a count of {} and a block size of {}",
                                   text_of(report), count, block_size),
            .at = "scale"});
    expect_values(values.download(), std::vector(count, 6.0f),
                  {.rule = "wrong-result", .message = "the values are wrong", .at = "scale"});
  }
}

GRADE(checked_launch, "reports another kind of fault", "a-launch-can-fail-at-two-times",
      "[sim][faults]") {
  use_primary_context();
  tolerate("misaligned-address");
  const DeviceArray values(some_values());
  const Report report = answer().scale(reinterpret_cast<float*>(values.address() + 1), 1, 2.0f, 64);
  expect(is_at(report, "execution") && report.error == cudaErrorMisalignedAddress,
         {.rule = "execution-unchecked",
          .message = fmt::format("returned {} for a kernel that used a misaligned address",
                                 text_of(report)),
          .why = "A kernel can fail in many ways. The status of the wait says how it failed.",
          .at = "scale"});
}

}  // namespace hostside::grading::checked_launch_grader
