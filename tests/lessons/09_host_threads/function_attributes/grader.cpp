#include <array>
#include <functional>

#include "common/grading/context_checks.hpp"
#include "tests/lessons/09_host_threads/function_attributes/adapter.hpp"
#include "tests/lessons/09_host_threads/kernels.hpp"
#include "tests/lessons/09_host_threads/stepped_worker.hpp"
#include "tests/lessons/09_host_threads/thread_checks.hpp"

namespace hostside::grading::function_attributes_grader {
namespace {

using exercises::function_attributes::Calls;

struct Row {
  explicit Row(int length) : count(length), values(random_values(length, -999'999, 999'999)) {}

  [[nodiscard]] std::vector<int> reversed() const { return {values.rbegin(), values.rend()}; }

  int count;
  std::vector<int> values;
  DeviceArray<int> on_device{values};
  CUstream stream = new_stream();
};

class Subject {
 public:
  explicit Subject(const Calls& calls, int device = 0) : calls_(calls) {
    use_primary_context(device);
    CUfunction function = reverse_function();
    REQUIRE(function != nullptr);
    int most = 0;
    int fixed = 0;
    must(
        cuDeviceGetAttribute(&most, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device));
    must(cuFuncGetAttribute(&fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    REQUIRE(fixed > 0);
    longest_ = (most - fixed) / static_cast<int>(sizeof(int));
    const std::string error = error_of([&] { reverser_ = calls.make(function); });
    expect(error.empty(),
           {.rule = "limit-refused",
            .message = "the constructor threw " + error,
            .why = "The kernel's fixed shared arrays plus its limit on dynamic shared memory must "
                   "not exceed the device's maximum for one block.",
            .at = "Reverser"});
  }

  [[nodiscard]] int longest() const { return longest_; }

  [[nodiscard]] std::function<void()> reversing(const Row& row) const {
    return
        [this, &row] { calls_.reverse(reverser_, row.on_device.address(), row.count, row.stream); };
  }

 private:
  const Calls& calls_;
  void* reverser_ = nullptr;
  int longest_ = 0;
};

/// Both need more than the 48 KiB that a kernel may have without asking.
int short_count() { return random_between(12'500, 13'000); }
int long_count() { return random_between(14'000, 15'000); }

void expect_reversed(const Row& row) {
  expect_values(row.on_device.download(), row.reversed(),
                {.rule = "wrong-result",
                 .message = fmt::format("a row of {} was not reversed", row.count),
                 .at = last_launch("reverse")});
}

void expect_limit_kept(const std::string& error, const char* rule, const std::string& when) {
  expect(error.empty(),
         {.rule = rule,
          .message = fmt::format("{}, and the launch of the longer row gave {}", when, error),
          .why = "The function has one limit for all threads. CUDA checks each launch against the "
                 "value that was set last, by any thread.",
          .at = last_call({"cuFuncSetAttribute"}, "reverse")});
}

void expect_row_fits(const Subject& subject, int count) {
  const Row row(count);
  const std::string error = error_of(subject.reversing(row));
  expect(error.empty(),
         {.rule = "limit-too-low",
          .message = fmt::format("a row of {} fits on this device, but gave {}", count, error),
          .why = "A launch cannot use more dynamic shared memory than the function's limit. The "
                 "highest possible limit depends on the device.",
          .at = last_launch("reverse")});
  expect_reversed(row);
  if (!can_check("that a launch uses only the shared memory that it needs")) return;
  const sim::Operation kernel = answer_operations(sim::Operation::Kind::kernel).back();
  expect(kernel.dynamic_shared_bytes == row.on_device.bytes(),
         {.rule = "too-much-shared-memory",
          .message = fmt::format("used {} bytes of shared memory for a row that needs {}",
                                 kernel.dynamic_shared_bytes, row.on_device.bytes()),
          .why = "A high limit costs nothing. But the shared memory that a launch asks for is not "
                 "available to other blocks.",
          .at = kernel});
}

/// A long row's thread stops at one of `stops`, while a short row's thread makes its whole call.
void expect_overtaking_is_safe(const Calls& calls, const std::vector<std::string>& stops) {
  const Subject subject(calls);
  const Row longer(long_count());
  const Row shorter(short_count());
  SteppedWorker slow(stops);
  SteppedWorker quick({});
  slow.run_to_stop(subject.reversing(longer));
  quick.run_to_stop(subject.reversing(shorter));
  slow.go_on();

  const std::string error = quick.finish();
  expect(
      error.empty(),
      {.rule = "launched-before-limit",
       .message =
           "one thread was about to set the limit here, and the launch of another thread gave " +
           error,
       .why =
           "Other threads may rely on a new limit only after the call that sets it has returned.",
       .at = last_call({"cuFuncSetAttribute"}, "reverse")});
  expect_limit_kept(slow.finish(), "limit-lowered", "a second thread lowered the limit here");
  expect_reversed(longer);
  expect_reversed(shorter);
}

}  // namespace

GRADE(function_attributes, "reverses every row that fits", "what-threads-do-share") {
  const Subject subject(answer());
  expect_row_fits(subject, 1);
  // Less than 48 KiB by itself, but more together with the fixed arrays.
  expect_row_fits(subject, 12'200);
  const Row too_long(subject.longest() + 1);
  expect_error(subject.reversing(too_long), "for a row that does not fit", "reverse");
  expect_row_fits(subject, subject.longest());
  expect_row_fits(subject, random_between(300, 900));
}

GRADE(function_attributes, "works on two devices with different limits", "what-threads-do-share",
      "[sim]") {
  simulator().set_attribute(1, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 64 * 1024);
  const Subject first(answer(), 0);
  expect_row_fits(first, 17'000);
  const Subject second(answer(), 1);
  expect_row_fits(second, second.longest());
}

GRADE(function_attributes, "works when a short row comes just before a long row's launch",
      "what-threads-do-share", "[sim]") {
  const Subject subject(answer());
  const Row longer(long_count());
  const Row shorter(short_count());
  Worker first;
  Worker second;
  Rendezvous rendezvous(launch_calls, 2);
  first.start(subject.reversing(longer));
  rendezvous.wait_for_arrivals(1);
  second.start(subject.reversing(shorter));

  expect_limit_kept(first.finish(), "limit-lowered", "a second thread lowered the limit here");
  second.expect_success("reverse");
  expect_reversed(longer);
  expect_reversed(shorter);
  expect_launched_together(rendezvous, "reverse");
}

GRADE(function_attributes, "works when one thread is slow to set the limit",
      "what-threads-do-share", "[sim]") {
  const Subject subject(answer());
  const Row longer(long_count());
  const Row shorter(short_count());
  SteppedWorker slow({"cuFuncSetAttribute"});
  SteppedWorker quick(launch_calls);
  slow.run_to_stop(subject.reversing(shorter));
  quick.run_to_stop(subject.reversing(longer));
  slow.go_on();
  quick.go_on();

  expect_limit_kept(
      quick.finish(), "stale-limit",
      "one thread chose a limit, and set it here after another thread had set a higher limit");
  expect_no_error(slow.finish(), "reverse");
  expect_reversed(longer);
  expect_reversed(shorter);
}

GRADE(function_attributes, "works when a whole call runs while another thread sets the limit",
      "what-threads-do-share", "[sim]") {
  expect_overtaking_is_safe(answer(), {"cuFuncSetAttribute"});
}

GRADE(function_attributes, "works when a whole call runs while another thread launches",
      "what-threads-do-share", "[sim]") {
  expect_overtaking_is_safe(answer(), launch_calls);
}

GRADE(function_attributes, "queues the kernel in the caller's stream and returns",
      "what-threads-do-share") {
  const Subject subject(answer());
  const Row row(short_count());
  const StreamGate gate(row.stream);
  expect_no_error(error_of(subject.reversing(row)), "reverse");
  expect_kernel_held(gate, "reverse");
}

}  // namespace hostside::grading::function_attributes_grader
