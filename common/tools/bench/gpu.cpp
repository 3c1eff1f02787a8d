#include "common/tools/bench/gpu.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/course/selection.hpp"
#include "common/support/error.hpp"
#include "common/tools/bench/measure.hpp"
#include "common/tools/bench/report.hpp"

namespace hostside::cli::gpu_bench {
namespace {

constexpr std::string_view book_command = "./course bench --backend gpu --solutions";

/// WHAT is a benchmark's name, or names exercises as it does elsewhere.
std::vector<Benchmark> choose_benchmarks(const Recipe& recipe, const std::string& what) {
  if (what.empty() || lowercase(what) == "all") return benchmarks();
  if (lowercase(what) == "simulator") {
    throw SetupError("./course bench simulator takes no --backend gpu.");
  }
  Strings names;
  for (const Benchmark& benchmark : benchmarks()) {
    if (benchmark.name == lowercase(what)) return {benchmark};
    names.push_back(fmt::format("  {:<10} {}", benchmark.name, benchmark.subject()));
  }
  const Exercises exercises = select_exercises(load_exercises(recipe.source_dir), what);
  std::vector<Benchmark> chosen = benchmarks();
  std::erase_if(chosen, [&](const Benchmark& benchmark) {
    return std::ranges::find(exercises, benchmark.exercise, &Exercise::id) == exercises.end();
  });
  if (chosen.empty()) {
    throw SetupError(fmt::format("Nothing in '{}' is timed on a GPU. These are:\n{}",
                                 printable(what), join(names, "\n")));
  }
  return chosen;
}

Record load_record(const Recipe& recipe, const fs::path& file) {
  return parse_record(read_file(file), recipe.display_path(fs::absolute(file)));
}

void show_recorded(const Recipe& recipe, const std::vector<Benchmark>& chosen) {
  Record record = load_record(recipe, recipe.source_dir / book_folder / data_name);
  std::erase_if(record.readings, [&](const Reading& reading) {
    return std::ranges::find(chosen, reading.benchmark, &Benchmark::name) == chosen.end();
  });
  const Style style = Style::of_stdout();
  print(wrap(fmt::format("No NVIDIA GPU was found, so nothing was measured: the simulator models "
                         "order, not speed. These are the recorded figures of the reference "
                         "solutions. Their plots are in {}.",
                         book_page),
             "", style.width));
  print('\n' + report_text(record, style));
}

std::string command_as_typed(const std::string& what, const AnswerSource& source) {
  std::string command = "./course bench";
  if (!what.empty() && lowercase(what) != "all") {
    command += ' ' + shell_quoted(what);
  }
  command += " --backend gpu";
  if (source.solutions) command += " --solutions";
  if (!source.from.empty()) command += " --from " + shell_quoted(source.from.string());
  return printable(replace_all(command, "\n", " "));
}

/// In place of the last run's, so that no plot is left without its data.
void keep_run(const Recipe& recipe, const Record& record) {
  const fs::path folder = recipe.build_dir / "bench/last";
  fs::remove_all(folder);
  for (const auto& [name, text] : data_files(record)) write_file(folder / name, text);
  print(fmt::format("\nThe data and the plots are in {}.\n", recipe.display_path(folder)));
}

}  // namespace

int measure_and_report(const Recipe& recipe, const std::string& what, const AnswerSource& source) {
  const std::vector<Benchmark> chosen = choose_benchmarks(recipe, what);
  if (!has_gpu(recipe)) {
    show_recorded(recipe, chosen);
    return exit_passed;
  }
  const auto [record, not_timed] = measure(recipe, chosen, source, command_as_typed(what, source));
  if (!record.readings.empty()) {
    print(report_text(record, Style::of_stdout()));
    keep_run(recipe, record);
  }
  for (const std::string& reason : not_timed) print(fmt::format("\n{}\n", reason));
  return not_timed.empty() ? exit_passed : exit_failed;
}

int publish(const Recipe& recipe, const fs::path& file) {
  const Record record = load_record(recipe, file);
  if (record.fact("command") != book_command) {
    throw SetupError(fmt::format("The book takes only the data of {}", book_command));
  }
  const std::string page = with_figures(read_file(recipe.source_dir / book_page), record);
  for (const auto& [name, text] : data_files(record)) {
    write_file(recipe.source_dir / book_folder / name, text);
  }
  write_file(recipe.source_dir / book_page, page);
  print(fmt::format(
      "Wrote {}/ and the figures in {}. Check that the text around them is still true.\n",
      book_folder, book_page));
  return exit_passed;
}

}  // namespace hostside::cli::gpu_bench
