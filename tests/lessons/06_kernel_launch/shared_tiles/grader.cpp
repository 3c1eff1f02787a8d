#include <algorithm>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"
#include "tests/lessons/06_kernel_launch/shared_tiles/adapter.hpp"

namespace hostside::grading::shared_tiles_grader {
namespace {

using Calls = exercises::shared_tiles::Calls;

std::vector<int> run(const Calls& calls, const std::vector<int>& values) {
  const DeviceArray<int> input(values);
  const DeviceArray<int> ranks{std::vector<int>(values.size(), -1)};
  calls.rank(input.data(), ranks.data(), static_cast<int>(values.size()));
  return ranks.download();
}

void compare(const Calls& answer, const Calls& reference, const std::vector<int>& values) {
  const std::size_t count = values.size();
  std::vector<int> calculated;
  calculated.reserve(count);
  for (const int mine : values) {
    calculated.push_back(std::ranges::count_if(values, [&](int other) { return other < mine; }));
  }
  const auto actual = run(answer, values);
  expect_like_reference(actual, run(reference, values), calculated,
                        {.rule = "wrong-result",
                         .message = fmt::format("the ranks of {} values are wrong", count),
                         .why = "One thread fills each element of a tile. If that thread "
                                "has returned, or is already loading the next tile, the other "
                                "threads read a wrong value.",
                         .at = "rank_kernel"});
}

}  // namespace

GRADE(shared_tiles, "ranks several whole tiles", "shared-memory") {
  on_each_device([&] {
    for (const int count : {128, 512})
      compare(answer(), reference(), random_values(count, -500, 500));
  });
}

GRADE(shared_tiles, "ranks an array that ends inside a block", "shared-memory") {
  use_primary_context();
  for (const int count : {300, 129, 1, 1025})
    compare(answer(), reference(), random_values(count, -500, 500));
  // These values expose an answer that fills the unused slots with a large number.
  auto extremes = random_values(200, INT_MIN, INT_MAX);
  extremes[0] = extremes[199] = INT_MAX;
  extremes[1] = extremes[198] = INT_MIN;
  compare(answer(), reference(), extremes);
}

GRADE(shared_tiles, "compares in shared memory", "shared-memory", "[sim]") {
  use_primary_context();
  constexpr std::uint64_t count = 512;
  run(answer(), random_values(count, -500, 500));
  last_launch("rank_values");
  std::uint64_t reads = 0;
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    reads += simulator().activity(launch.id).global_reads;
  }
  expect(reads <= count * count / 16,
         {.rule = "shared-memory-unused",
          .message = fmt::format("read global memory {} times to rank {} values", reads, count),
          .why = "With a tile, a block reads each value from global memory once, and all its "
                 "threads use that copy.",
          .at = "rank_kernel"});
}

GRADE(shared_tiles, "reports a refused launch", "threads-blocks-and-grids", "[sim]") {
  use_primary_context();
  expect_refused_launch_reported([] { run(answer(), {1, 2}); }, "rank_values");
}

}  // namespace hostside::grading::shared_tiles_grader
