#pragma once

#include <string>
#include <string_view>

#include "common/course/exercise.hpp"
#include "common/course/recipe.hpp"

namespace hostside {

/// The two files that one source in solutions/ holds, each without the STARTER directives.
struct Versions {
  std::string starter;
  std::string solution;
};

/// Throws a SetupError, naming `file` and the line, for a conditional that it cannot split.
Versions split_versions(std::string_view source, const std::string& file);
Versions load_versions(const fs::path& source_dir, const Exercise& exercise);

/// Backs the student's file up and writes the starter. Returns a sentence that says so, or "" if it
/// was the starter already.
std::string reset_to_starter(const Recipe& recipe, const Exercise& exercise);

/// Where an update puts the new starter if it cannot merge it into the answer: NAME.new.cpp.
fs::path new_starter_path(fs::path answer);

/// Removes that file, unless the student has changed it. Returns whether it was removed.
bool remove_new_starter(const fs::path& source_dir, const Exercise& exercise);

}  // namespace hostside
