#include <bit>
#include <cstddef>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/06_kernel_launch/first_kernel/adapter.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"

namespace hostside::grading::first_kernel_grader {
namespace {

using Calls = exercises::first_kernel::Calls;

/// The arrays go on for `spare` elements after `count`, which must come back unchanged. So must
/// the `skip` elements before the start.
void compare(const Calls& answer, const Calls& reference, std::size_t count, std::size_t spare,
             const Mistake& mistake, std::size_t skip = 0) {
  const auto x = random_values(skip + count + spare, 1.0f, 2.0f);
  const auto y = random_values(skip + count + spare, 1.0f, 2.0f);
  const float factor = random_between(2.0f, 3.0f);
  std::vector<float> calculated = y;
  for (std::size_t i = skip; i < skip + count; ++i) calculated[i] += factor * x[i];

  const DeviceArray<float> input(x);
  const DeviceArray<float> actual(y);
  const DeviceArray<float> expected(y);
  expect_no_error(
      [&] { answer.add(actual.data() + skip, input.data() + skip, factor, count); },
      {.rule = "launch-refused",
       .message = fmt::format("the launch for {} elements was refused", count),
       .why = "In <<<blocks, threads>>>, there must be at least one block, of 1 to 1,024 threads.",
       .at = "add_scaled"});
  const auto result = actual.download();
  expect_values(input.download(), x,
                {.rule = "input-changed", .message = "x was changed", .at = "add_scaled_kernel"});
  reference.add(expected.data() + skip, input.data() + skip, factor, count);
  expect_like_reference(result, expected.download(), calculated, mistake);
}

Mistake wrong_result(std::size_t count) {
  return {.rule = "wrong-result",
          .message = fmt::format("y is wrong for {} elements", count),
          .why =
              "Exactly one thread must update each element. This includes the elements of a last "
              "block that is only partly filled.",
          .at = "add_scaled"};
}

}  // namespace

GRADE(first_kernel, "updates every element, at any size", "threads-blocks-and-grids") {
  use_primary_context();
  // The last needs more than 1024 blocks of any size, so it fails if grid and block are swapped.
  for (const std::size_t count : {1024, 1000, 1025, 1, 1'050'001}) {
    compare(answer(), reference(), count, 0, wrong_result(count));
  }
}

GRADE(first_kernel, "changes nothing past the end of the array", "threads-blocks-and-grids") {
  use_primary_context();
  for (const std::size_t count : {777, 0}) {
    compare(answer(), reference(), count, 1024,
            {.rule = "wrote-past-the-end",
             .message = fmt::format(
                 "the first {} elements of a longer array were updated, and the array is now wrong",
                 count),
             .why = "The grid usually has more threads than there are elements. The extra threads "
                    "must not write.",
             .at = "add_scaled_kernel"});
  }
  // Part of an array is aligned only as a float is.
  compare(answer(), reference(), 777, 3, wrong_result(777), 1);
}

GRADE(first_kernel, "divides a large array among many blocks", "threads-blocks-and-grids",
      "[sim]") {
  use_primary_context();
  compare(answer(), reference(), 50'000, 0, wrong_result(50'000));
  // A small launch for the last few elements may follow the main one.
  sim::Operation launch = last_launch("add_scaled");
  for (const sim::Operation& other : answer_operations(sim::Operation::Kind::kernel)) {
    if (count_of(other.grid) > count_of(launch.grid)) launch = other;
  }
  const auto blocks = count_of(launch.grid);
  const auto threads = count_of(launch.block);
  expect(blocks > 1 && threads >= 32,
         {.rule = "not-parallel",
          .message = fmt::format("launched <<<{}, {}>>> for 50,000 elements", blocks, threads),
          .why = "A block runs on one multiprocessor, 32 threads at a time. With one block, the "
                 "other multiprocessors have no work. With fewer than 32 threads, part of the warp "
                 "has no work.",
          .at = launch});
}

GRADE(first_kernel, "reports a refused launch", "threads-blocks-and-grids", "[sim]") {
  use_primary_context();
  const DeviceArray<float> x(random_values(100, 1.0f, 2.0f));
  const DeviceArray<float> y(random_values(100, 1.0f, 2.0f));
  expect_refused_launch_reported([&] { answer().add(y.data(), x.data(), 2, 100); }, "add_scaled");
}

GRADE(first_kernel, "queues its work in the default stream", "threads-blocks-and-grids", "[sim]") {
  use_primary_context();
  const DeviceArray<float> x(random_values(100, 1.0f, 2.0f));
  const DeviceArray<float> y(random_values(100, 1.0f, 2.0f));
  expect_in_default_stream([&] { answer().add(y.data(), x.data(), 2, 100); }, "add_scaled");
}

GRADE(first_kernel, "updates the last of many millions of elements", "threads-blocks-and-grids") {
  use_primary_context();
  // The first number that a float cannot hold.
  constexpr std::size_t count = (std::size_t{1} << 24) + 1;
  const DeviceArray<float> x(count);
  const DeviceArray<float> y(count);
  must(cuMemsetD32(x.address(), std::bit_cast<unsigned>(1.0f), count));
  must(cuMemsetD32(y.address(), 0, count));
  answer().add(y.data(), x.data(), 2, count);
  float last = 0;
  must(cudaMemcpy(&last, y.data() + count - 1, sizeof last, cudaMemcpyDeviceToHost));
  expect(last == 2,
         {.rule = "grid-too-small",
          .message = fmt::format("the last of {} elements is {}, not 2", count, last),
          .why = "The grid must reach every element. Calculate its size with integers: a float "
                 "cannot hold every count above 16,777,216.",
          .at = "add_scaled"});
}

}  // namespace hostside::grading::first_kernel_grader
