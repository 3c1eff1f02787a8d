#include <cstddef>
#include <vector>

#include "common/grading/context_checks.hpp"
#include "common/grading/grading.hpp"
#include "tests/lessons/06_kernel_launch/dynamic_shared/adapter.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"

namespace hostside::grading::dynamic_shared_grader {
namespace {

using Calls = exercises::dynamic_shared::Calls;

int widest_row() {
  int device = 0;
  int bytes = 0;
  must(cudaGetDevice(&device));
  must(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device));
  return bytes / static_cast<int>(sizeof(int));
}

std::vector<int> run(const Calls& calls, const std::vector<int>& table,
                     const std::vector<int>& order, int height) {
  const int width = static_cast<int>(order.size());
  const DeviceArray<int> on_device(table);
  const DeviceArray<int> indices(order);
  expect_no_error([&] { calls.reorder(on_device.data(), indices.data(), width, height); },
                  {.rule = "shared-memory-refused",
                   .message = fmt::format("rows of {} bytes were refused", width * sizeof(int)),
                   .why = "A launch may ask for 48 KiB of shared memory. For more, the kernel must "
                          "opt in first, on each device. "
                          "It can then use up to the current device's limit.",
                   .at = "reorder_rows"});
  return on_device.download();
}

void compare(const Calls& answer, const Calls& reference, int width, int height) {
  const auto table = random_values(width * height, 0, 999'999);
  const auto order = random_values(width, 0, width - 1);
  std::vector<int> calculated(table.size());
  for (int i = 0; i < width * height; ++i) calculated[i] = table[i - i % width + order[i % width]];
  const auto actual = run(answer, table, order, height);
  expect_like_reference(
      actual, run(reference, table, order, height), calculated,
      {.rule = "wrong-result",
       .message = fmt::format("the result is wrong for rows of {} elements", width),
       .at = "reorder_rows"});
}

}  // namespace

GRADE(dynamic_shared, "reorders rows of less than 48 KiB", "shared-memory-sized-at-launch") {
  use_primary_context();
  for (const int width : {257, 100, 1, 3001}) compare(answer(), reference(), width, 3);
  compare(answer(), reference(), 3, 1025);
}

GRADE(dynamic_shared, "takes only the shared memory that a row needs",
      "shared-memory-sized-at-launch", "[sim]") {
  use_primary_context();
  for (const int width : {2000, 300, 12'289, 301}) {
    compare(answer(), reference(), width, 2);
    const sim::Operation launch = last_launch("reorder_rows");
    const std::size_t taken = launch.static_shared_bytes + launch.dynamic_shared_bytes;
    const std::size_t needed = width * sizeof(int);
    expect(
        taken >= needed && taken <= needed + 1024,
        {.rule = "shared-memory-not-fitted",
         .message = fmt::format("each block took {} bytes of shared memory for a row of {} bytes",
                                taken, needed),
         .why = "A multiprocessor divides its shared memory among the blocks on it. If each block "
                "takes more, fewer blocks run at the same time.",
         .at = launch});
  }
}

GRADE(dynamic_shared, "reorders rows of more than 48 KiB", "more-than-48-kib") {
  use_primary_context();
  for (const int width : {12'288, 12'289, 500, widest_row(), 12'290})
    compare(answer(), reference(), width, 2);
}

GRADE(dynamic_shared, "throws for a row that cannot fit", "more-than-48-kib") {
  use_primary_context();
  for (const int extra : {1000, 1}) {
    const int width = widest_row() + extra;
    const DeviceArray<int> table(random_values(width, 0, 999));
    const DeviceArray<int> order(random_values(width, 0, width - 1));
    expect_error([&] { answer().reorder(table.data(), order.data(), width, 1); },
                 fmt::format("when a row needed {} bytes of shared memory", width * sizeof(int)),
                 "reorder_rows");
  }
}

GRADE(dynamic_shared, "follows the limit of the current device", "more-than-48-kib", "[sim]") {
  simulator().set_attribute(0, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 64 << 10);
  simulator().set_attribute(1, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 99 << 10);
  for (const int device : {0, 1, 0}) {
    use_primary_context(device);
    compare(answer(), reference(), 13'000, 1);
    compare(answer(), reference(), widest_row(), 1);
  }
}

}  // namespace hostside::grading::dynamic_shared_grader
