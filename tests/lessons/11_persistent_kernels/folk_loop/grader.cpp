#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "tests/lessons/11_persistent_kernels/folk_loop/adapter.hpp"

namespace hostside::grading::folk_loop_grader {
namespace {

using Calls = exercises::folk_loop::Calls;
constexpr unsigned batch = 64;
constexpr int unwritten = -1'000'000;

struct Differences {
  explicit Differences(const std::vector<int>& values, unsigned first = 0)
      : in(values),
        out(std::vector<int>(values.size(), unwritten)),
        next(std::vector<unsigned>{first}) {}

  void launch(const Calls& calls, unsigned blocks) const {
    calls.launch(blocks, in.data(), out.data(), static_cast<unsigned>(in.size()), next.data(),
                 leave);
  }

  /// With the flag already up, so that each block leaves when it finds no work.
  [[nodiscard]] std::vector<int> run(const Calls& calls, unsigned blocks) const {
    calls.raise(leave);
    launch(calls, blocks);
    return out.download();
  }

  DeviceArray<int> in;
  DeviceArray<int> out;
  DeviceArray<unsigned> next;
  unsigned* leave = mapped_array<unsigned>(1);
};

std::vector<int> differences_on_host(const std::vector<int>& in) {
  std::vector<int> out = in;
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (i % batch != 0) out[i] -= in[i - 1];
  }
  return out;
}

void expect_idle_kernel_stays(const Calls& calls, unsigned count, unsigned blocks) {
  const Differences task(random_values(count, 1, 9999));
  task.launch(calls, blocks);
  if (const auto kernel = live_kernel()) {
    // Enough for all the work, and for many looks at the flag even if every thread looks.
    let_it_poll(*kernel, count + 20 * blocks * batch);
  } else {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  expect(cuStreamQuery(nullptr) == CUDA_ERROR_NOT_READY,
         {.rule = "left-early",
          .message = "the kernel ended before the host had set *leave",
          .why = "When no work is left, a block stops claiming. But it must keep running until "
                 "*leave is set.",
          .at = "differences"});
  calls.raise(task.leave);
  const unsigned next = task.next.download().front();
  expect(next <= (count + batch - 1) / batch * batch + 2 * blocks * batch,
         {.rule = "counter-runs-on",
          .message = fmt::format("with {} items, the counter grew to {} while the kernel was idle",
                                 count, next),
          .why = "A claim that finds no work still adds to the counter. At 2^32 the counter "
                 "overflows to zero, and all the work is done again.",
          .at = "differences"});
}

}  // namespace

GRADE(folk_loop, "does every item of a batch that it claims",
      "a-common-but-broken-persistent-kernel") {
  use_primary_context();
  // A batch for each thread: then even threads that claim alone stay together at the barriers.
  const std::vector<int> in = random_values(batch * batch, 1, 9999);
  const auto skipped = std::ranges::count(Differences(in).run(answer(), 1), unwritten);
  expect(skipped == 0,
         {.rule = "items-skipped",
          .message = fmt::format("{} of {} items were never written", skipped, in.size()),
          .why = "Each atomicAdd claims a whole batch. Every thread that reaches that line claims "
                 "a different batch. Which threads do the other items of those batches?",
          .at = "differences"});
}

GRADE(folk_loop, "is right when the last batch is short", "a-common-but-broken-persistent-kernel") {
  use_primary_context();
  for (const unsigned count : {1000U, 65U, 5U}) {
    const std::vector<int> in = random_values(count, 1, 9999);
    expect_like_reference(Differences(in).run(answer(), 3), Differences(in).run(reference(), 3),
                          differences_on_host(in),
                          {.rule = "wrong-result",
                           .message = fmt::format("the differences of {} items are wrong", count),
                           .at = "differences"});
  }
}

GRADE(folk_loop, "claims its batches from the counter", "a-loop-that-claims-its-work") {
  use_primary_context();
  constexpr unsigned count = 12 * batch;
  const unsigned first = random_between(2U, 5U) * batch;
  const std::vector<int> in = random_values(count, 1, 9999);
  const Differences task(in, first);
  const std::vector<int> out = task.run(answer(), 3);
  const char* const why =
      "Only the counter tells which batches are still free. If a block chooses its batches by its "
      "index, a fast block is idle while a slow block still works.";
  const unsigned next = task.next.download().front();
  expect(next >= count,
         {.rule = "batches-not-claimed",
          .message = fmt::format("*next ended at {}, which is less than the {} items", next, count),
          .why = why,
          .at = "differences"});
  std::vector<int> expected = differences_on_host(in);
  std::fill_n(expected.begin(), first, unwritten);
  expect_values(out, expected,
                {.rule = "counter-ignored",
                 .message = fmt::format(
                     "with *next starting at {}, the result is wrong ({} means not written)", first,
                     unwritten),
                 .why = why,
                 .at = "differences"});
}

GRADE(folk_loop, "keeps running when idle, and stops claiming",
      "a-common-but-broken-persistent-kernel") {
  use_primary_context();
  expect_idle_kernel_stays(answer(), 5 * batch, 2);
  // The only block has done a short batch, and must stay all the same.
  expect_idle_kernel_stays(answer(), 3 * batch - 7, 1);
}

}  // namespace hostside::grading::folk_loop_grader
