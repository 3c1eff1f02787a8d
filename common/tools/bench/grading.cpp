#include "common/tools/bench/grading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/cli/judge/grader.hpp"
#include "common/course/selection.hpp"
#include "common/course/starter.hpp"
#include "common/sim/clocks.hpp"
#include "common/support/error.hpp"
#include "common/support/parallel.hpp"
#include "common/support/terminal.hpp"

namespace hostside::cli {
namespace {

constexpr double megabyte = 1e6;

/// Times the script, as a student runs it.
double time_grading(const Recipe& recipe, const Strings& arguments) {
  Command command{.arguments = {recipe.source_dir / "course", "grade", "--backend", "sim"},
                  .environment = {{"HOSTSIDE_BUILD_DIR", recipe.build_dir}}};
  append(command.arguments, arguments);
  const Outcome outcome = run_program(command);
  if (!outcome.succeeded()) {
    throw SetupError(
        fmt::format("{}\nThe solutions must pass before they can be timed.", outcome.output));
  }
  return outcome.seconds;
}

struct SaveTimes {
  double compile = 0;
  double verdict = 0;

  double ratio() const { return verdict / compile; }
};

/// Also writes the solutions that this one includes. `ending` is added to the text, so that the
/// compiled file is not in the cache.
void write_solution(const Recipe& recipe, const Exercise& exercise, const fs::path& folder,
                    const std::string& ending = "") {
  const std::string solution = load_versions(recipe.source_dir, exercise).solution;
  write_file(folder / exercise.student_file(), solution + ending);
  for (const Exercise& other : load_exercises(recipe.source_dir)) {
    if (contains(solution, other.file + '"') && !fs::exists(folder / other.student_file())) {
      write_solution(recipe, other, folder);
    }
  }
}

/// A right answer is the slow case, since all of its tests run to their end. --from also starts
/// course_tools, so a real save is a little faster than this.
SaveTimes time_a_save(const Recipe& recipe, const Exercise& exercise) {
  const ScratchFolder folder(recipe.scratch_dir());
  const auto never_seen_before = std::chrono::system_clock::now().time_since_epoch().count();
  write_solution(recipe, exercise, folder.path(), fmt::format("// {}\n", never_seen_before));
  Answer answer =
      read_answer(exercise, Answer::Origin::submission, folder.path() / exercise.student_file());
  answer.builds_on_solutions = true;
  return {
      .compile = compile_uncached(compile_job_of(recipe, answer, Warnings::allowed), folder.path())
                     .seconds,
      .verdict = time_grading(recipe, {exercise.id(), "--from", folder.path()})};
}

/// An upper bound: the hungriest tests that could run together, each at its peak.
double peak_megabytes(const Result& result) {
  std::vector<double> peaks;
  peaks.reserve(result.tests.size());
  for (const TestResult& test : result.tests) peaks.push_back(static_cast<double>(test.peak_bytes));
  std::ranges::sort(peaks, std::greater{});
  peaks.resize(core_count());
  return std::accumulate(peaks.begin(), peaks.end(), 0.0) / megabyte;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void print_figure(const std::string& name, double figure, double budget, std::string_view unit) {
  const Style style = Style::of_stdout();
  print(fmt::format(
      "{:<52} {:>7.2f} {:<2}  budget {:>4g} {:<2}  {}\n", name, figure, unit, budget, unit,
      figure <= budget ? style.paint(Colour::green, "within") : style.paint(Colour::red, "OVER")));
}

}  // namespace

void bench_grading(const Recipe& recipe, const std::string& what) {
  const Exercises exercises = select_exercises(load_exercises(recipe.source_dir), what);
  tell("Building and grading the solutions once, before anything is timed...");
  time_grading(recipe, {what, "--solutions"});
  const double all_solutions = time_grading(recipe, {what, "--solutions"});
  const Grader grader(recipe, exercises);

  print(fmt::format("On the simulator, with CUDA {} and {}.\n\n{:<48} {:>9} {:>9} {:>7} {:>9}\n",
                    recipe.cuda_version, counted(core_count(), "core"), "exercise", "compile",
                    "verdict", "ratio", "memory"));
  std::vector<double> ratios;
  double most_memory = 0;
  for (const Exercise& exercise : exercises) {
    const double memory =
        peak_megabytes(grader.grade(solution_answer(recipe, exercise), {.backend = Backend::sim}));
    const SaveTimes times = time_a_save(recipe, exercise);
    ratios.push_back(times.ratio());
    most_memory = std::max(most_memory, memory);
    print(fmt::format("{:<48} {:>7.2f} s {:>7.2f} s {:>7.2f} {:>6.0f} MB\n", exercise.id(),
                      times.compile, times.verdict, ratios.back(), memory));
  }
  print("\n");
  print_figure("median of verdict / compile", median(ratios), 1.25, "");
  print_figure("peak memory of one exercise's tests", most_memory, 300, "MB");
  print_figure(fmt::format("grade {} --solutions, once built", what), all_solutions, 60, "s");
  print("\n");
}

}  // namespace hostside::cli
