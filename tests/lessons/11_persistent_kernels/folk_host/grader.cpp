#include <algorithm>
#include <numeric>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/11_persistent_kernels/folk_host/adapter.hpp"
#include "tests/lessons/11_persistent_kernels/held_kernel.hpp"

namespace hostside::grading::folk_host_grader {
namespace {

using Calls = exercises::folk_host::Calls;
constexpr std::size_t count = 64;

/// Whether a copy or a second kernel may have put values in device memory while `kernel` ran.
bool fed_device_memory(const sim::Operation& kernel) {
  return std::ranges::any_of(answer_operations(), [&](const sim::Operation& work) {
    const bool writes_device = work.kind == sim::Operation::Kind::copy &&
                               work.destination_kind == sim::MemoryKind::device &&
                               work.bytes > sizeof(unsigned);  // The flag alone does not count.
    return work.id > kernel.id && (writes_device || work.kind == sim::Operation::Kind::kernel);
  });
}

/// One Adder's whole life, with a sum for each entry of `squared`.
void use_adder(const Calls& calls, const std::vector<bool>& squared) {
  void* adder = nullptr;
  complete([&] { adder = calls.start(); }, never_starts("Adder"));
  expect_no_managed_memory();
  int task = 0;
  for (const bool square : squared) {
    const std::vector<int> values = random_values(count, -999, 999);
    int expected = 0;
    for (const int value : values) expected += square ? value * value : value;
    int total = 0;
    complete([&] { total = calls.sum(adder, values.data(), square); },
             task_never_done(++task, "sum"));
    expect(total == expected,
           {.rule = "wrong-result",
            .message = fmt::format("sum {} was {}, not {}", task, total, expected),
            .at = "sum"});
  }
  if (!squared.empty() && can_check("that the kernel stays, and does the sums")) {
    const auto kernel = live_kernel();
    expect(kernel && simulator().activity(kernel->id).global_writes >= squared.size(),
           {.rule = "launch-per-task",
            .message = "the sums did not come from one persistent kernel",
            .why = "Ending the kernel avoids the deadlocks, but then each sum costs a launch. Keep "
                   "one kernel running.",
            .at = "sum"});
    expect_nothing_behind_kernel();
    expect(fed_device_memory(*kernel),
           {.rule = "values-not-on-device",
            .message = "the values were never copied to device memory",
            .why = "In this exercise, the kernel must read device memory. A copy can reach a "
                   "running kernel if the copy is in another non-blocking stream.",
            .at = "sum"});
  }
  const EarlyFreeWatch frees;
  complete([&] { calls.stop(adder); }, never_stops("Adder"));
  frees.expect_none();
  expect_no_leaks();
}

}  // namespace

GRADE(folk_host, "starts and stops", "calls-that-wait-for-the-kernel") {
  use_primary_context();
  use_adder(answer(), {});
}

GRADE(folk_host, "sends values to the running kernel", "calls-that-wait-for-the-kernel") {
  use_primary_context();
  use_adder(answer(), {false, false, false});
  use_adder(answer(), {false});
}

GRADE(folk_host, "launches a second kernel while the first one runs",
      "calls-that-wait-for-the-kernel", "[lazy]") {
  use_primary_context();
  use_adder(answer(), {true, false, true});
  if (!can_check("that the squares come from a kernel")) return;
  expect(answer_kernels().size() >= 3,
         {.rule = "kernel-not-used",
          .message = "two sums of squares did not launch `square` twice",
          .why = "In this exercise, a kernel must compute the squares. A second kernel can run "
                 "beside a persistent kernel if it is loaded early and uses another stream.",
          .at = "sum"});
}

GRADE(folk_host, "loads the second kernel on each device", "calls-that-wait-for-the-kernel",
      "[sim][lazy]") {
  on_each_device([&] { use_adder(answer(), {true}); });
}

GRADE(folk_host, "waits for a kernel that starts late", "waiting-on-the-host", "[sim]") {
  use_primary_context();
  HeldKernel held;
  void* adder = nullptr;
  held.construct([&] { adder = answer().start(); }, "Adder");
  const std::vector<int> values = random_values(count, -999, 999);
  const int expected = std::accumulate(values.begin(), values.end(), 0);
  int total = 0;
  held.run_late([&] { total = answer().sum(adder, values.data(), false); }, "sum");
  expect(total == expected,
         {.rule = "wrong-result",
          .message = fmt::format("with a late kernel, the sum was {}, not {}", total, expected),
          .at = "sum"});
  complete([&] { answer().stop(adder); }, never_stops("Adder"));
}

}  // namespace hostside::grading::folk_host_grader
