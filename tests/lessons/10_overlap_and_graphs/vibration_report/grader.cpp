#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "common/grading/program.hpp"
#include "tests/lessons/10_overlap_and_graphs/program_costs.hpp"

namespace hostside::grading::vibration_report_grader {
namespace {

using Lengths = std::vector<std::size_t>;

/// A file of signals, and the report that the host calculates for it.
struct Signals {
  explicit Signals(const Lengths& lengths) {
    for (const std::size_t length : lengths) {
      std::vector<int> samples = random_values(length, -9'000, 9'000);
      // The peak is the last sample, so a signal that is cut short always has a wrong report.
      samples.back() = random_between(10'000, 32'767) * (lines % 2 == 0 ? -1 : 1);
      add(samples);
    }
  }

  void add(const std::vector<int>& samples) {
    int peak = 0;
    int crossings = 0;
    bool was_negative = false;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      peak = std::max(peak, std::abs(samples[i]));
      const int smoothed = (i == 0 ? 0 : samples[i - 1]) + samples[i] +
                           (i + 1 == samples.size() ? 0 : samples[i + 1]);
      if (was_negative && smoothed >= 0) ++crossings;
      was_negative = smoothed < 0;
    }
    text += fmt::format("{}\n", fmt::join(samples, " "));
    report += fmt::format("line {}: peak {}, crossings {}\n", ++lines, peak, crossings);
  }

  [[nodiscard]] ProgramStart start(const char* file = "signals.txt") const {
    write_bytes(file, text);
    return {.arguments = {file}};
  }

  std::size_t lines = 0;
  std::string text;
  std::string report;
};

void expect_report(const Signals& signals, const std::function<void()>& after = {}) {
  ProgramStart start = signals.start();
  const ProgramRun model = run_reference(start);
  start.after = after;
  const ProgramRun run = run_answer(start);
  expect_success(run);
  expect_text_like_reference(run.output, model.output, signals.report,
                             {.rule = "wrong-result",
                              .message = "the report is wrong",
                              .why = "The result for a line must not depend on the other lines.",
                              .at = "main"});
}

/// Adds `count` random lengths from `low` to `high`.
Lengths with_lengths(Lengths lengths, std::size_t count, std::size_t low, std::size_t high) {
  for (const std::size_t length : random_values(count, low, high)) lengths.push_back(length);
  return lengths;
}

void expect_uploads_overlap_kernels(std::size_t lines, std::size_t length) {
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  std::size_t overlapping = 0;
  Where at = "main";
  for (const sim::Operation& upload : PinnedCopies().uploads) {
    if (upload.bytes < length) continue;
    const auto overlaps = [&](const sim::Operation& kernel) {
      return kernel.id < upload.id && simulator().could_overlap(kernel.id, upload.id);
    };
    if (std::ranges::any_of(kernels, overlaps)) {
      ++overlapping;
    } else {
      at = upload;
    }
  }
  // The first use of each lane may wait, while it allocates and loads its kernels.
  expect(
      overlapping + 4 >= lines,
      {.rule = "signals-cannot-overlap",
       .message = fmt::format("only {} of {} uploads can overlap the kernels of an earlier signal",
                              overlapping, lines),
       .why = "Waiting for everything can hide a bug, but it leaves the GPU idle. Add only the "
              "order that is needed.",
       .at = at});
}

void expect_two_kernels_overlap() {
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  for (const sim::Operation& one : kernels) {
    for (const sim::Operation& other : kernels) {
      if (simulator().could_overlap(one.id, other.id)) return;
    }
  }
  reject({.rule = "branches-in-line",
          .message = "the kernels of one signal can only run one after another",
          .why = "Removing a branch can hide a bug, but it makes the graph slower. Add only the "
                 "order that is needed.",
          .at = kernels.empty() ? Where("main") : Where(kernels.back())});
}

}  // namespace

GRADE_PROGRAM(vibration_report, "reports on signals of one length", "branches-in-a-graph") {
  expect_report(Signals(Lengths(7, random_between(300, 500))));
}

GRADE_PROGRAM(vibration_report, "reports on signals of similar lengths", "what-a-graph-remembers") {
  expect_report(Signals(with_lengths(with_lengths({}, 4, 257, 300), 5, 400, 512)));
  expect_report(Signals({250, 256, 255, 200, 1, 2, 256, 3, 256}));
}

GRADE_PROGRAM(vibration_report, "reports on short and long signals in any order",
              "changing-a-graph") {
  Lengths lengths;
  for (const std::size_t length : {256, 1024, 256, 512, 2048, 512}) {
    lengths.insert(lengths.end(), 3, length);
  }
  expect_report(Signals(with_lengths(lengths, 8, 1, 2048)));
}

GRADE_PROGRAM(vibration_report, "reports on the largest signal, and on an empty file",
              "hunt-a-report-that-cannot-be-trusted") {
  Signals signals({65'536});
  signals.add({-32'768, 0, 0, 32'767});
  expect_report(signals);
  expect_report(Signals({}));
}

GRADE_PROGRAM(vibration_report, "still lets an upload overlap the previous signal's kernels",
              "three-engines-one-pipeline", "[sim]") {
  expect_report(Signals(Lengths(16, 256)), [] { expect_uploads_overlap_kernels(16, 256); });
}

GRADE_PROGRAM(vibration_report, "still lets the kernels of one signal overlap",
              "branches-in-a-graph", "[sim]") {
  expect_report(Signals({300}), expect_two_kernels_overlap);
}

GRADE_PROGRAM(vibration_report, "still needs only one graph launch and one wait for a line",
              "capture-and-replay", "[sim]") {
  const auto add_both_classes = [](const Lengths& lengths) {
    return with_lengths(with_lengths(lengths, 4, 129, 256), 4, 257, 512);
  };
  const Lengths shorter = add_both_classes(add_both_classes({}));
  const Lengths longer = add_both_classes(add_both_classes(shorter));
  expect_further_items_cheap(Signals(shorter).start("short.txt"), Signals(longer).start("long.txt"),
                             longer.size() - shorter.size(), "lines");
}

GRADE_PROGRAM(vibration_report, "still refuses bad input", "hunt-a-report-that-cannot-be-trusted") {
  expect_clear_failure(run_answer({}), "no file was given");
  expect_clear_failure(run_answer({.arguments = {"missing.txt"}}), "the file does not exist");
  for (const char* line : {"1 two 3\n", "32768\n", "\n"}) {
    Signals signals({10, 20, 30});
    signals.text += line;
    expect_clear_failure(run_answer(signals.start()), fmt::format("line 4 is {:?}", line));
  }
  expect_clear_failure(run_answer(Signals({65'537}).start()), "a line has 65537 samples");
}

GRADE_PROGRAM(vibration_report, "still reports each CUDA call that fails", "a-capture-must-end",
              "[sim]") {
  const Signals signals({10, 20, 300});
  run_with_each_call_failing(
      signals.start(),
      [&](const ProgramRun& run) {
        expect_failure_reported_unless_harmless(run, run.output == signals.report);
      },
      capture_endings);
}

}  // namespace hostside::grading::vibration_report_grader
