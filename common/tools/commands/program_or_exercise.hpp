#pragma once

#include <algorithm>

#include "common/cli/commands/options.hpp"
#include "common/support/error.hpp"
#include "common/tools/commands/run.hpp"
#include "common/tools/run/device_memory.hpp"

namespace hostside::cli {

/// Any source file is a program, unless it is an exercise's own.
inline bool is_program_file(const Recipe& recipe, const fs::path& file) {
  if (!is_source_file_name(file)) return false;
  return std::ranges::none_of(load_exercises(recipe.source_dir), [&](const Exercise& exercise) {
    if (!fs::exists(file)) return lowercase(file.filename().string()) == exercise.file;
    std::error_code ignored;
    return fs::equivalent(file, recipe.source_dir / exercise.student_file(), ignored) ||
           fs::equivalent(file, recipe.source_dir / exercise.solution_file(), ignored);
  });
}

/// Adds the options of a command that takes a program or an exercise, and gives the other words.
inline Strings parse_program_or_exercise(Arguments& arguments, AnswerSource& source,
                                         RunRequest& request) {
  add_seed(arguments, request.seed);
  source.add_options(arguments);
  request.program.add_options(arguments);
  add_device_memory(arguments, request.environment);
  Strings words = arguments.parse("[WHAT|FILE...] [-- ARGS]");
  request.arguments = arguments.passed_on();
  return words;
}

/// For such a command. Refuses the options that are for the other.
inline bool names_a_program(const Recipe& recipe, const Strings& words, const AnswerSource& source,
                            const RunRequest& request) {
  // A project's file is a whole program too, and arguments say that the user means to run it.
  const bool is_file_with_arguments =
      !words.empty() && !request.arguments.empty() && is_source_file_name(words[0]);
  const bool is_program = words.size() > 1 || is_file_with_arguments ||
                          (!words.empty() && is_program_file(recipe, words[0]));
  if (is_program && !source.is_students()) {
    throw SetupError("--solutions and --from are for an exercise, not for a program.");
  }
  if (!is_program && (!request.arguments.empty() || !request.environment.empty() ||
                      request.program != ProgramSources{})) {
    throw SetupError("Compiler options and arguments are for a program, not for an exercise.");
  }
  return is_program;
}

}  // namespace hostside::cli
