#include <cstdint>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/11_persistent_kernels/doorbell/adapter.hpp"
#include "tests/lessons/11_persistent_kernels/held_kernel.hpp"

namespace hostside::grading::doorbell_grader {
namespace {

using Calls = exercises::doorbell::Calls;
constexpr std::size_t threads = 64;
using Rows = std::vector<std::vector<int>>;

void* start(const Calls& calls) {
  void* reverser = nullptr;
  complete([&] { reverser = calls.start(); }, never_starts("Reverser"));
  expect_no_managed_memory();
  return reverser;
}

std::vector<int> run(const Calls& calls, void* reverser, const std::vector<int>& input, int task) {
  std::vector<int> output(threads, -1);
  complete([&] { calls.run(reverser, input.data(), output.data()); }, task_never_done(task, "run"));
  return output;
}

Rows run_all(const Calls& calls, const Rows& inputs) {
  void* const reverser = start(calls);
  Rows outputs;
  for (const auto& input : inputs) {
    outputs.push_back(run(calls, reverser, input, static_cast<int>(outputs.size()) + 1));
  }
  complete([&] { calls.stop(reverser); }, never_stops("wait_for_task"));
  return outputs;
}

}  // namespace

GRADE(doorbell, "replies to several tasks in a row", "a-doorbell-in-mapped-memory") {
  on_each_device([&] {
    Rows inputs(6);
    for (auto& input : inputs) input = random_values(threads, 1, 9999);
    const Rows actual = run_all(answer(), inputs);
    const Rows expected = run_all(reference(), inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      expect_like_reference(
          actual[i], expected[i], {inputs[i].rbegin(), inputs[i].rend()},
          {.rule = "wrong-result",
           .message = fmt::format("the output of task {} is not its input reversed", i + 1),
           .why = "run() may copy the output only when `done` has this task's number.",
           .at = "run"});
    }
  });
}

GRADE(doorbell, "one launch does all the tasks", "a-doorbell-in-mapped-memory", "[sim]") {
  use_primary_context();
  const Rows inputs(3, random_values(threads, 1, 9999));
  run_all(answer(), inputs);
  expect_launches_at_most(1);
  expect(
      simulator().activity(answer_kernels().at(0).id).global_writes >= inputs.size() * threads,
      {.rule = "kernel-not-used", .message = "the kernel did not write the outputs", .at = "run"});
  expect_no_leaks();
}

GRADE(doorbell, "one thread polls, and sleeps between reads", "waiting-in-the-kernel", "[sim]") {
  use_primary_context();
  void* const reverser = start(answer());
  run(answer(), reverser, random_values(threads, 1, 9999), 1);
  const sim::Operation kernel = answer_kernels().at(0);
  const auto idle_for = [&](std::uint64_t reads) {
    expect(let_it_poll(kernel, reads), {.rule = "left-early",
                                        .message = "the kernel ended before it was told to quit",
                                        .at = "wait_for_task"});
    return simulator().activity(kernel.id);
  };
  const sim::KernelActivity before = idle_for(1);
  expect(idle_for(1000).sleeps > before.sleeps,
         {.rule = "no-back-off",
          .message = "the idle kernel read the flag 1000 times and never slept",
          .why = "Each read of mapped memory crosses the bus, and copies need that bus too.",
          .at = "wait_for_task"});
  expect_one_thread_polls(kernel, "wait_for_task");
  complete([&] { answer().stop(reverser); }, never_stops("wait_for_task"));
}

GRADE(doorbell, "waits for a kernel that starts late", "waiting-on-the-host", "[sim]") {
  use_primary_context();
  HeldKernel held;
  void* reverser = nullptr;
  held.construct([&] { reverser = answer().start(); }, "Reverser");
  const std::vector<int> input = random_values(threads, 1, 9999);
  std::vector<int> output(threads, -1);
  held.run_late([&] { answer().run(reverser, input.data(), output.data()); }, "run");
  expect_values(output, {input.rbegin(), input.rend()},
                {.rule = "wrong-result",
                 .message = "with a kernel that started late, the output is not the input reversed",
                 .why = "run() may copy the output only when `done` has this task's number.",
                 .at = "run"});
  complete([&] { answer().stop(reverser); }, never_stops("wait_for_task"));
}

GRADE(doorbell, "ends at its deadline when no task comes", "waiting-in-the-kernel", "[sim]") {
  use_primary_context();
  // A kernel that goes on after its deadline does its last task again. The test names the cause.
  tolerate("host-read-too-early");
  void* const reverser = start(answer());
  run(answer(), reverser, random_values(threads, 1, 9999), 1);
  expect_deadline(answer_kernels().at(0), 1, "wait_for_task");
  complete([&] { answer().stop(reverser); }, never_stops("wait_for_task"));
}

}  // namespace hostside::grading::doorbell_grader
