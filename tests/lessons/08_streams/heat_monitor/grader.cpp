#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/modules.hpp"
#include "common/grading/program.hpp"
#include "tests/lessons/08_streams/program_watch.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::heat_monitor_grader {
namespace {

constexpr std::size_t steps_per_round = 4;

std::string reports_on_host(std::vector<int> rod, int rounds) {
  std::string text;
  for (std::size_t step = 1; step <= rounds * steps_per_round; ++step) {
    std::vector<int> padded(rod.size() + 2);
    std::ranges::copy(rod, padded.begin() + 1);
    for (std::size_t i = 0; i < rod.size(); ++i) {
      rod[i] = (padded[i] + 2 * padded[i + 1] + padded[i + 2]) / 4;
    }
    if (step % steps_per_round != 0) continue;
    text += fmt::format("step {}: total {}, hottest {}, hot cells {}\n", step,
                        std::accumulate(rod.begin(), rod.end(), 0), std::ranges::max(rod),
                        std::ranges::count_if(rod, [](int cell) { return cell >= 5000; }));
  }
  return text;
}

struct Job {
  ProgramStart start;
  std::string right_output;
};

Job random_job(int cells, int rounds) {
  const std::vector<int> rod = random_values(cells, 2000, 10000);
  write_bytes("rod.txt", fmt::format("{}", fmt::join(rod, "\r\n")));
  return {{.arguments = {"rod.txt", std::to_string(rounds)}}, reports_on_host(rod, rounds)};
}

void expect_right_reports(const Job& job) {
  const ProgramRun run = run_answer(job.start);
  expect_success(run);
  expect_text_like_reference(
      run.output, run_reference(job.start).output, job.right_output,
      {.rule = "wrong-result",
       .message = "a report is wrong",
       .why = "Each report must describe the rod exactly after the steps of its own round.",
       .at = "main"});
}

/// Only the kernel of a report uses atomics.
bool is_report(const sim::Operation& kernel) {
  return simulator().activity(kernel.id).global_atomics > 0;
}

/// The last `count` kernels of one kind. Earlier kernels may be a warm-up.
std::vector<sim::Operation> last_kernels(bool reports, std::size_t count) {
  std::vector<sim::Operation> kernels = answer_operations(sim::Operation::Kind::kernel);
  std::erase_if(kernels,
                [&](const sim::Operation& kernel) { return is_report(kernel) != reports; });
  expect(kernels.size() >= count,
         {.rule = "no-kernel",
          .message = fmt::format("the program launched `{}` {} times, not {} times",
                                 reports ? "summarise" : "step", kernels.size(), count),
          .why = "The steps and the reports must still run on the GPU.",
          .at = "main"});
  kernels.erase(kernels.begin(), kernels.end() - count);
  return kernels;
}

const Launch& launch_of(const sim::Operation& kernel, std::span<Launch> launches) {
  return *std::find_if(launches.rbegin(), launches.rend(), [&](const Launch& launch) {
    return std::ranges::count(launch.earlier_kernels, kernel.id, &sim::Operation::id) == 0;
  });
}

/// Holds the stream behind the newest step, until the next step is queued. Otherwise a host that
/// waits for one round can learn by luck that the next round has finished too. A mutex that the
/// host functions of both rounds lock would tell it so.
class NewestStepHolder {
 public:
  explicit NewestStepHolder(std::size_t rounds) : all_steps_(rounds * steps_per_round) {}

  void before(const sim::Call& call) {
    const std::scoped_lock lock(mutex_);
    const std::size_t queued = answer_operations(sim::Operation::Kind::kernel).size();
    if (std::exchange(kernels_seen_, queued) == queued) return;
    // The newest kernel may not have run yet. So its stream has to tell whether it is a step.
    simulator().settle();
    const auto kernels = answer_operations(sim::Operation::Kind::kernel);
    CUstream stream = kernels.back().stream;
    const bool is_step = std::ranges::any_of(kernels, [&](const sim::Operation& kernel) {
      return kernel.stream == stream && kernel.finished && !is_report(kernel);
    });
    if (!is_step) return;
    held_.reset();
    ++steps_seen_;
    // The first round may wait while kernels are loaded, and the host must wait for the last round.
    if (steps_seen_ <= steps_per_round || steps_seen_ >= all_steps_) return;
    in_context_of(call, [&] { held_.emplace(stream); });
  }

 private:
  std::size_t all_steps_;
  std::mutex mutex_;
  std::size_t kernels_seen_ = 0;
  std::size_t steps_seen_ = 0;
  std::optional<HeldUntilAwaited> held_;
};

void run_with_slow_steps(std::size_t rounds, const std::function<void(std::span<Launch>)>& check) {
  ProgramStart start = random_job(100, static_cast<int>(rounds)).start;
  start.may_leak = true;  // The gates are never freed.
  NewestStepHolder holder(rounds);
  run_and_check_launches(start, check, [&](const sim::Call& call) { holder.before(call); });
}

}  // namespace

GRADE_PROGRAM(heat_monitor, "prints one right report", "hunt-wrong-reports-from-a-simulation") {
  expect_right_reports(random_job(300, 1));
}

GRADE_PROGRAM(heat_monitor, "prints many right reports", "events") {
  expect_right_reports(random_job(300, 6));
  expect_right_reports(random_job(1, 2));
}

GRADE_PROGRAM(heat_monitor, "ends when the GPU has had a fault", "start-ask-collect", "[sim]") {
  constexpr int patience = 50;
  ProgramStart start = random_job(100, 1).start;
  start.may_leak = true;  // The gate is never freed.
  std::mutex mutex;
  std::optional<HeldUntilAwaited> held;
  int failures = 0;
  std::optional<sim::Call> repeated;
  start.before = [&] {
    simulator().set_call_hook([&](const sim::Call& call) {
      if (!is_from_answer(call.stack)) return CUDA_SUCCESS;
      const std::scoped_lock lock(mutex);
      const auto kernels = answer_operations(sim::Operation::Kind::kernel);
      // After a fault, no host function runs. So none may announce the report before a call fails.
      if (kernels.size() > steps_per_round && failures == 0 && !held) {
        in_context_of(call, [&] { held.emplace(kernels.back().stream); });
      }
      if (kernels.empty() || !is_answer_call(call, waiting_calls) || repeated) return CUDA_SUCCESS;
      held.reset();
      // The failures end at last, so that a loop which ignores them ends too.
      if (++failures == patience) repeated = call;
      return CUDA_ERROR_LAUNCH_FAILED;
    });
  };
  start.after = [&] {
    held.reset();
    if (!repeated) return;
    reject({.rule = "error-ignored",
            .message = fmt::format("CUDA reported {} times that the work had failed, and the "
                                   "program continued to wait",
                                   patience),
            .why = "Work that has failed never finishes. On a GPU, this loop would never end.",
            .at = *repeated});
  };
  const ProgramRun run = run_answer(start);
  expect_clear_failure(run, "a kernel had a fault");
}

GRADE_PROGRAM(heat_monitor, "the host queues the next steps before it waits",
              "queue-the-next-work-before-you-wait", "[sim]") {
  constexpr std::size_t rounds = 8;
  run_with_slow_steps(rounds, [](std::span<Launch> launches) {
    const auto steps = last_kernels(false, rounds * steps_per_round);
    // The first launch of each kernel may wait for the device, so the first rounds do not count.
    for (std::size_t i = 2 * steps_per_round; i < steps.size(); ++i) {
      const Launch& launch = launch_of(steps[i], launches);
      const auto previous =
          std::ranges::find(launch.earlier_kernels, steps[i - 1].id, &sim::Operation::id);
      expect(previous == launch.earlier_kernels.end() || !previous->awaited,
             {.rule = "host-waited",
              .message = "the host waited for all earlier steps before it queued this step",
              .why = "The simulation then stops until the host wakes up. A stream can wait for "
                     "another stream while the host continues.",
              .at = launch.call});
    }
  });
}

GRADE_PROGRAM(heat_monitor, "a report can run at the same time as the next steps", "events",
              "[sim]") {
  constexpr std::size_t rounds = 6;
  run_with_slow_steps(rounds, [](std::span<Launch>) {
    const auto steps = last_kernels(false, rounds * steps_per_round);
    const auto reports = last_kernels(true, rounds);
    for (std::size_t round = 1; round + 1 < rounds; ++round) {
      for (const sim::Operation& step :
           std::span(steps).subspan((round + 1) * steps_per_round, steps_per_round)) {
        expect(simulator().could_overlap(reports[round].id, step.id),
               {.rule = "no-overlap",
                .message = "this step cannot run at the same time as the previous round's report",
                .why = "A report reads only the snapshot, and the steps do not touch the snapshot. "
                       "Only work that uses the same memory needs an order.",
                .at = step});
      }
    }
  });
}

GRADE_PROGRAM(heat_monitor, "prints reports while the simulation continues",
              "queue-the-next-work-before-you-wait", "[sim]") {
  constexpr std::size_t rounds = 8;
  run_and_check_launches(random_job(100, rounds).start, [](std::span<Launch> launches) {
    const auto steps = last_kernels(false, rounds * steps_per_round);
    for (std::size_t round = 3; round < rounds; ++round) {
      const Launch& launch = launch_of(steps[round * steps_per_round], launches);
      expect(launch.printed_lines + 2 >= round,
             {.rule = "late-output",
              .message = fmt::format("only {} reports were printed when round {} was queued",
                                     launch.printed_lines, round + 1),
              .why = "The user watches the reports while the program runs. Print and flush each "
                     "report soon after it has arrived.",
              .at = launch.call});
    }
  });
}

GRADE_PROGRAM(heat_monitor, "allocates the same memory for any number of reports", "what-waits",
              "[sim]") {
  const Usage few = usage_of(random_job(100, 4).start);
  const Usage many = usage_of(random_job(100, 9).start);
  expect(many.allocations <= few.allocations,
         {.rule = "too-many-allocations",
          .message = fmt::format("4 reports needed {} allocations, and 9 reports needed {}",
                                 few.allocations, many.allocations),
          .why = "The program runs all day. Allocate before the loop, and reuse the memory.",
          .at = "main"});
}

GRADE_PROGRAM(heat_monitor, "uses the chosen device", "hunt-wrong-reports-from-a-simulation",
              "[sim]") {
  Job job = random_job(100, 3);
  job.start.arguments.emplace_back("1");
  expect_right_reports(job);
  expect_launches_on(1, job.start);
}

GRADE_PROGRAM(heat_monitor, "refuses bad input", "hunt-wrong-reports-from-a-simulation") {
  write_bytes("rod.txt", "1 2 3");
  write_bytes("words.txt", "1 warm 3");
  expect_clear_failure(run_answer({}), "it got no arguments");
  expect_clear_failure(run_answer({.arguments = {"none.txt", "1"}}), "the file does not exist");
  expect_clear_failure(run_answer({.arguments = {"words.txt", "1"}}), "the file contains a word");
  expect_clear_failure(run_answer({.arguments = {"rod.txt", "0"}}), "REPORTS is 0");
  expect_clear_failure(run_answer({.arguments = {"rod.txt", "1", "99"}}), "there is no device 99");
}

GRADE_PROGRAM(heat_monitor, "reports each CUDA call that fails",
              "hunt-wrong-reports-from-a-simulation", "[sim]") {
  const Job job = random_job(20, 3);
  expect_each_failure_reported(job.start, job.right_output);
}

}  // namespace hostside::grading::heat_monitor_grader
