#include <cstdint>
#include <utility>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "tests/lessons/11_persistent_kernels/work_loop/adapter.hpp"

namespace hostside::grading::work_loop_grader {
namespace {

constexpr unsigned batch = 128;
constexpr unsigned table_size = 256;

struct Translation {
  explicit Translation(unsigned count) : in(random_values<unsigned char>(count, 0, 255)) {}

  [[nodiscard]] std::vector<int> by(const exercises::work_loop::Calls& calls,
                                    unsigned blocks) const {
    const DeviceArray<int> out(std::vector<int>(in.size(), -1));
    const DeviceArray<unsigned> next(std::vector<unsigned>{0});
    calls.launch(blocks, DeviceArray(in).data(), out.data(), static_cast<unsigned>(in.size()),
                 DeviceArray(table).data(), next.data());
    return out.download();
  }

  [[nodiscard]] std::vector<int> on_host() const {
    std::vector<int> out;
    out.reserve(in.size());
    for (const unsigned char item : in) out.push_back(table[item]);
    return out;
  }

  std::vector<unsigned char> in;
  std::vector<int> table = random_values(table_size, 1, 99999);
};

}  // namespace

GRADE(work_loop, "translates every item, with any number of blocks",
      "a-loop-that-claims-its-work") {
  use_primary_context();
  for (const auto& [count, blocks] :
       {std::pair{5003U, 3U}, {700U, 1U}, {129U, 7U}, {1U, 2U}, {256U, 2U}}) {
    const Translation task(count);
    expect_like_reference(
        task.by(answer(), blocks), task.by(reference(), blocks), task.on_host(),
        {.rule = "wrong-result",
         .message =
             fmt::format("the result for {} items and {} blocks is wrong (-1 means not written)",
                         count, blocks),
         .why = "The size of the grid does not depend on the data. Each block needs the whole "
                "table, and must claim batches until none is left.",
         .at = "translate"});
  }
}

GRADE(work_loop, "claims each batch with one atomic", "a-loop-that-claims-its-work", "[sim]") {
  use_primary_context();
  constexpr unsigned batches = 40;
  constexpr unsigned blocks = 3;
  static_cast<void>(Translation(batches * batch).by(answer(), blocks));
  const std::uint64_t atomics = simulator().activity(answer_kernels().at(0).id).global_atomics;
  const std::string seen =
      fmt::format("made {} atomic operations for {} batches", atomics, batches);
  // A block may take its first batch by its number.
  expect(atomics >= batches - blocks,
         {.rule = "batches-not-claimed",
          .message = seen,
          .why = "If each block's batches are chosen in advance, the kernel lasts as long as its "
                 "slowest block. When blocks claim their batches, a fast block does more of them.",
          .at = "translate"});
  expect(atomics <= batches + 2 * blocks,
         {.rule = "too-many-claims",
          .message = seen,
          .why = "Atomic operations on one address run one after another. One thread can claim a "
                 "batch for its whole block.",
          .at = "translate"});
}

GRADE(work_loop, "reads the table once in each block", "a-loop-that-claims-its-work", "[sim]") {
  use_primary_context();
  constexpr unsigned count = 40 * batch;
  constexpr unsigned blocks = 3;
  static_cast<void>(Translation(count).by(answer(), blocks));
  const std::uint64_t reads = simulator().activity(answer_kernels().at(0).id).global_reads;
  constexpr unsigned needed = count + blocks * table_size;
  expect(reads <= needed + table_size,
         {.rule = "table-read-again",
          .message = fmt::format("read global memory {} times, but the items and one table for "
                                 "each block need only {} reads",
                                 reads, needed),
          .why = "Shared memory keeps its contents until the block ends. So a block needs to load "
                 "the table only once.",
          .at = "translate"});
}

GRADE(work_loop, "counts items in *next", "a-loop-that-claims-its-work") {
  use_primary_context();
  constexpr unsigned count = 10 * batch;
  const Translation task(count);
  const DeviceArray<unsigned> next(std::vector<unsigned>{0});
  answer().launch(1, DeviceArray(task.in).data(), DeviceArray<int>(count).data(), count,
                  DeviceArray(task.table).data(), next.data());
  const unsigned end = next.download().front();
  // The block may take its first batch by its number.
  expect(
      end >= count - batch,
      {.rule = "batches-not-claimed",
       .message = fmt::format("*next ended at {}, which is less than the {} items", end, count),
       .why = "`*next` is the first item that nobody has claimed, so a claim adds a whole batch.",
       .at = "translate"});
}

GRADE(work_loop, "accepts 2^31 items", "a-loop-that-claims-its-work", "[sim]") {
  use_primary_context();
  // So many would take too long. With null arrays, a kernel that starts the work faults at once.
  tolerate("illegal-address");
  tolerate("out-of-bounds");
  const DeviceArray<unsigned> next(std::vector<unsigned>{0});
  answer().launch(1, nullptr, nullptr, 1U << 31, DeviceArray(Translation(1).table).data(),
                  next.data());
  expect(
      cuCtxSynchronize() != CUDA_SUCCESS,
      {.rule = "count-overflows",
       .message = "with 2^31 items, the kernel ended without doing any item",
       .why = "2^31 does not fit in an int, and becomes negative there. Use unsigned for counts.",
       .at = "translate"});
}

}  // namespace hostside::grading::work_loop_grader
