#include <cstddef>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/05_memory_kinds/managed_memory/adapter.hpp"
#include "tests/lessons/05_memory_kinds/memory_checks.hpp"

namespace hostside::grading::managed_memory_grader {

GRADE(managed_memory, "reads the squares after the kernel has written them", "managed-memory",
      "[managed]") {
  on_each_device([&] {
    for (const std::size_t count : {1000, 1, 5003, 0}) {
      const auto input = random_values(count, -9999, 9999);
      long long calculated = 0;
      for (const int value : input) calculated += value * value;
      const long long actual = answer().sum(input);
      REQUIRE(reference().sum(input) == calculated);
      expect(actual == calculated,
             {.rule = "wrong-result",
              .message = fmt::format("gave {} for {} values, not {}", actual, count, calculated),
              .why = "Until the host has waited for the kernel, the array may hold the old values.",
              .at = "sum_of_squares"});
    }
  });
}

GRADE(managed_memory, "uses managed memory, and frees it", "managed-memory", "[managed][sim]") {
  use_primary_context();
  answer().sum(random_values(1000, 2, 9999));
  const char* const why =
      "Managed memory moves to the side that uses it, with no call that copies.";
  expect_kernel_and_no_copy("sum_of_squares", why);
  expect(!answer_calls({"cuMemAllocManaged"}).empty(), {.rule = "not-managed",
                                                        .message = "allocated no managed memory",
                                                        .why = why,
                                                        .at = "sum_of_squares"});
  expect_no_leaks();
}

GRADE(managed_memory, "throws and leaks nothing when a call fails", "managed-memory",
      "[managed][sim]") {
  use_primary_context();
  // After a failed wait the read is too early, but the dropped status is the cause.
  tolerate("host-read-too-early");
  const auto input = random_values(1000, 2, 9999);
  expect_each_failure_thrown([&] { answer().sum(input); });
}

}  // namespace hostside::grading::managed_memory_grader
