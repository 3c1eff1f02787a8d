#include "common/course/project_build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/support/error.hpp"
#include "common/support/parallel.hpp"
#include "common/support/terminal.hpp"
#include "common/support/watchdog.hpp"

namespace hostside {
namespace {

/// Whether this is one of the build tool's "[3/40] Building ..." lines.
bool is_build_step(const std::string& line) {
  return line.starts_with('[') && contains(line, "] ");
}

std::string build_errors(const std::string& output) {
  constexpr std::size_t most_lines = 40;
  Strings lines = split_lines(output);
  std::erase_if(lines, is_build_step);
  lines.resize(std::min(lines.size(), most_lines));
  for (std::string& line : lines) line = shorten(line, 300);
  return join(lines, "\n");
}

}  // namespace

Command build_command(const Recipe& recipe, const Strings& targets) {
  Command command{.arguments = {recipe.cmake, "--build", recipe.build_dir, "--target"},
                  .environment = {{"NINJA_STATUS", "[%f/%t] "}}};
  if (std::getenv("CMAKE_BUILD_PARALLEL_LEVEL") == nullptr) {
    command.environment["CMAKE_BUILD_PARALLEL_LEVEL"] = std::to_string(core_count());
  }
  append(command.arguments, targets);
  return command;
}

void build_targets(const Recipe& recipe, const Strings& targets, const std::string& what) {
  if (recipe.cmake.empty()) return;
  const FileLock lock(recipe.build_lock(),
                      [] { tell("Waiting for another ./course to finish building..."); });
  ProgressLine progress("Building " + what);
  const auto follow = [&](std::string_view output) {
    for (const std::string& line : split_lines(output)) {
      if (is_build_step(line) && (contains(line, "Building") || contains(line, "Linking"))) {
        progress.show(line.substr(0, line.find(']') + 1));
      }
    }
  };
  const Outcome outcome = run_program(build_command(recipe, targets), {.on_output = follow});
  if (outcome.succeeded()) return;
  throw SetupError(fmt::format(
      "{}\n\nCould not build {}. This is a bug in the course or its set-up, not in your answers.",
      build_errors(outcome.output), what));
}

}  // namespace hostside
