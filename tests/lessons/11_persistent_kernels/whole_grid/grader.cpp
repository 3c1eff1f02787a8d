#include <algorithm>
#include <atomic>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "tests/lessons/11_persistent_kernels/whole_grid/adapter.hpp"

namespace hostside::grading::whole_grid_grader {
namespace {

using exercises::whole_grid::Calls;
using exercises::whole_grid::Tally;

/// The simulator's two devices get different sizes. It must come before any use of CUDA.
void choose_device_sizes() {
  if (!on_simulator()) return;
  const int multiprocessors = random_between(2, 3);
  simulator().set_attribute(0, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, multiprocessors);
  simulator().set_attribute(1, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, multiprocessors - 1);
}

struct StartedCrew {
  explicit StartedCrew(const Calls& answer, int device = 0) : calls(answer) {
    use_primary_context(device);
    int multiprocessors = 0;
    must(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device));
    room = static_cast<unsigned>(multiprocessors * calls.blocks_per_multiprocessor());
    tally = mapped_array<Tally>(1);
    complete([&] { crew = calls.start(tally); }, never_starts("Crew"));
    if (const auto kernel = live_kernel()) expect_grid(kernel->grid[0], *kernel);
  }

  void expect_grid(unsigned blocks, const Where& at) const {
    const std::string seen = fmt::format(
        "launched {} blocks, but the device has room for {} blocks of this kernel", blocks, room);
    expect(blocks <= room, {.rule = "grid-too-large",
                            .message = seen,
                            .why = "A block stays resident until it ends. These blocks do not end, "
                                   "so the other blocks never start, and no task is ever finished.",
                            .at = at});
    expect(blocks == room, {.rule = "grid-too-small",
                            .message = seen,
                            .why = "A multiprocessor can hold several blocks. It runs one block "
                                   "while another block waits.",
                            .at = at});
  }

  /// Looks behind the simulator's back, and so may look while the kernel is writing.
  [[nodiscard]] unsigned blocks_past(unsigned runs) const {
    return static_cast<unsigned>(
        std::count_if(tally->runs, tally->runs + room,
                      [&](unsigned& count) { return std::atomic_ref(count).load() > runs; }));
  }

  void stop() const {
    complete([&] { calls.stop(crew); }, never_stops("serve"));
  }

  const Calls& calls;
  unsigned room = 0;
  Tally* tally = nullptr;
  void* crew = nullptr;
};

}  // namespace

GRADE(whole_grid, "launches as many blocks as fit", "when-is-the-whole-grid-done", "[sim]") {
  choose_device_sizes();
  for (const int device : {0, 1}) {
    const StartedCrew started(answer(), device);
    expect(live_kernel().has_value(), {.rule = "left-early",
                                       .message = "no kernel is running after the constructor",
                                       .at = "Crew"});
    complete([&] { answer().run(started.crew); }, task_never_done(1, "serve"));
    started.stop();
  }
}

GRADE(whole_grid, "waits for a slow block, and no block runs a task twice",
      "when-is-the-whole-grid-done") {
  choose_device_sizes();
  const StartedCrew started(answer());
  unsigned task = 0;
  for (const unsigned slow : {started.room - 1, 0U, random_between(0U, started.room - 1)}) {
    ++task;
    answer().hold(started.tally, slow + 1);
    Attempt run([&] { answer().run(started.crew); });
    run.returns([&] { return started.blocks_past(task - 1) >= started.room - 1; });
    const bool early = run.returns_early([&] { return started.blocks_past(task) > 0; });
    expect(
        started.blocks_past(task) == 0,
        {.rule = "task-ran-twice",
         .message =
             fmt::format("while block {} was slow, other blocks ran task {} again", slow, task),
         .why = "To a fast block, a flag that is still set looks like a new task. A slow block can "
                "miss the flag completely. Each block must be able to tell one task from the next.",
         .at = "serve"});
    expect(
        !early,
        {.rule = "done-too-early",
         .message = fmt::format(
             "run() returned while a thread of block {} was still working on task {}", slow, task),
         .why = "Blocks finish in any order. Only the last block to finish knows that the task is "
                "done. A block has finished only when all of its threads have finished.",
         .at = "serve"});
    if (task == 1) warn_unless_it_queries(run, "run");
    answer().hold(started.tally, 0);
    expect_return(run, task_never_done(static_cast<int>(task), "serve"));
  }
  started.stop();
}

GRADE(whole_grid, "the host may read every block's result", "when-is-the-whole-grid-done") {
  choose_device_sizes();
  const StartedCrew started(answer());
  for (unsigned task = 1; task <= 4; ++task) {
    complete([&] { answer().run(started.crew); }, task_never_done(static_cast<int>(task), "serve"));
    started.expect_grid(started.tally->blocks, "Crew");
    for (unsigned block = 0; block < started.room; ++block) {
      const unsigned runs = answer().runs_of(started.tally, block);
      expect(runs == task, {.rule = "wrong-result",
                            .message = fmt::format("after {} tasks, block {} had run {} tasks",
                                                   task, block, runs),
                            .at = "serve"});
    }
  }
  started.stop();
  expect_launches_at_most(1);
  expect_no_leaks();
}

}  // namespace hostside::grading::whole_grid_grader
