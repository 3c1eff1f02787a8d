#include "common/course/exercise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/support/error.hpp"
#include "common/support/toml_table.hpp"

namespace hostside {
namespace {

Exercise::Kind read_kind(const TomlTable& entry) {
  const auto* const name = std::ranges::find(exercise_kind_names, entry.text("kind"));
  if (name == exercise_kind_names.end()) entry.reject("kind", "must be drill, hunt or project");
  return static_cast<Exercise::Kind>(name - exercise_kind_names.begin());
}

Exercise read_exercise(const TomlTable& entry, const std::string& lesson,
                       const std::string& title) {
  entry.allow_only({"file", "title", "kind", "points", "hints", "flags", "time_limit"});
  Exercise exercise{.lesson = lesson,
                    .lesson_title = title,
                    .file = entry.text("file"),
                    .title = entry.text("title"),
                    .points = entry.positive_integer("points"),
                    .hints = entry.texts("hints"),
                    .flags = entry.texts("flags")};
  if (entry.has("kind")) exercise.kind = read_kind(entry);
  if (entry.has("time_limit")) exercise.time_limit = entry.positive_number("time_limit");
  if (contains(exercise.file, "/") || !(exercise.needs_nvcc() || exercise.file.ends_with(".cpp"))) {
    entry.reject("file", "must name a .cpp or .cu file beside lesson.toml");
  }
  return exercise;
}

}  // namespace

// Weak, because the installed program has no exercises, and puts its own in this place.
[[gnu::weak]] Exercises load_exercises(const fs::path& source_dir) {
  std::set<fs::path> folders;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(source_dir / "lessons", missing)) {
    // A student's copy, "01_init (copy)" or "01_init.bak", is not a lesson.
    const std::string name = entry.path().filename();
    if (std::ranges::all_of(name, is_identifier_character) &&
        fs::exists(entry.path() / "lesson.toml")) {
      folders.insert(entry.path());
    }
  }

  Exercises exercises;
  Strings ids;
  for (const fs::path& folder : folders) {
    const toml::table document = parse_toml(folder / "lesson.toml");
    const TomlTable lesson(document);
    lesson.allow_only({"title", "exercise"});
    if (lesson.tables("exercise").empty()) {
      throw SetupError(fmt::format(
          "{} is empty, or lists no [[exercise]]. Restore it from git or from a new copy of the "
          "course.",
          (folder / "lesson.toml").string()));
    }
    for (const TomlTable& entry : lesson.tables("exercise")) {
      exercises.push_back(read_exercise(entry, folder.filename(), lesson.text("title")));
      const std::string id = exercises.back().id();
      if (has(ids, id)) entry.reject("file", "repeats an exercise");
      ids.push_back(id);
    }
  }
  if (exercises.empty()) {
    throw SetupError(fmt::format("There are no lessons in {}.", (source_dir / "lessons").string()));
  }
  return exercises;
}

}  // namespace hostside
