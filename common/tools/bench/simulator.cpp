#include "common/tools/bench/simulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "common/cli/judge/backend.hpp"
#include "common/course/project_build.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {
namespace {

struct Workload {
  const char* kernel;
  const char* title;
  int size;
  int larger_size;
  double work_ratio;
  int goal;  ///< How many times as long Oclgrind should take.
};

constexpr std::array workloads{
    Workload{"add", "1M-element vector add", 1 << 20, 10 << 20, 10, 60},
    Workload{"multiply", "128x128 tiled matrix product", 128, 288, 2.25 * 2.25 * 2.25, 190}};

/// The middle of three whole runs, start-up included. Any output is a finding, and so a failure.
Outcome median_run(const Command& command) {
  std::array<Outcome, 3> runs;
  for (Outcome& run : runs) {
    run = run_program(command);
    if (!run.succeeded() || !run.output.empty()) {
      throw SetupError(fmt::format("{} failed:\n{}", command.arguments.front(), run.output));
    }
  }
  std::ranges::sort(runs, {}, &Outcome::seconds);
  return runs[1];
}

Outcome time_on_simulator(const Recipe& recipe, const char* program, const char* work, int size) {
  return median_run({.arguments = {recipe.build_dir / "bin" / program, work, std::to_string(size)},
                     .environment = backend_environment(recipe, Backend::sim)});
}

void print_growth(const std::string& title, const Outcome& base, const Outcome& larger,
                  double work_ratio) {
  const auto peak = [](const Outcome& run) { return static_cast<double>(run.ending.peak_bytes); };
  print(fmt::format("\n{}: {:.3f} s, {:.0f} MB\n", title, base.seconds, peak(base) / 1e6));
  print(fmt::format("  at {:.1f} times the work: {:.1f} times the time, {:.1f} times the memory\n",
                    work_ratio, larger.seconds / base.seconds, peak(larger) / peak(base)));
}

std::optional<Outcome> time_on_oclgrind(const Recipe& recipe, const char* kernel) {
  if (!run_program({.arguments = {"/bin/sh", "-c", "command -v oclgrind-kernel"}}).succeeded()) {
    return std::nullopt;
  }
  return median_run(
      {.arguments = {"oclgrind-kernel", "--data-races", fmt::format("{}.sim", kernel)},
       .folder = recipe.source_dir / "tests/bench"});
}

}  // namespace

void bench_simulator(const Recipe& recipe) {
  build_targets(recipe, {"bench_kernels", "bench_calls"}, "the simulator's benchmark");
  print("The simulator, with every check on. Its times tell you nothing about a GPU.\n");
  for (const Workload& work : workloads) {
    const Outcome base = time_on_simulator(recipe, "bench_kernels", work.kernel, work.size);
    const Outcome larger =
        time_on_simulator(recipe, "bench_kernels", work.kernel, work.larger_size);
    print_growth(work.title, base, larger, work.work_ratio);
    if (const auto other = time_on_oclgrind(recipe, work.kernel)) {
      print(fmt::format(
          "  Oclgrind --data-races: {:.2f} s, {:.0f} times as long (goal: {} or more)\n",
          other->seconds, other->seconds / base.seconds, work.goal));
    } else {
      print("  Not compared with Oclgrind, which is not installed (Debian's package oclgrind).\n");
    }
  }
  for (const char* kind : {"allocations", "streams", "events", "launches"}) {
    constexpr int count = 4000;
    const Outcome base = time_on_simulator(recipe, "bench_calls", kind, count);
    print_growth(fmt::format("{} {}", count, kind), base,
                 time_on_simulator(recipe, "bench_calls", kind, 10 * count), 10);
  }
}

}  // namespace hostside::cli
