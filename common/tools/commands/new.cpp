#include "common/tools/commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "common/course/selection.hpp"
#include "common/course/source_text.hpp"
#include "common/course/starter.hpp"
#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/templates/templates.hpp"

namespace hostside::cli {
namespace {

/// An exercise's name becomes a namespace, so it cannot be a keyword or a macro.
constexpr std::string_view reserved_names =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t "
    "char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr "
    "constinit continue decltype default delete do double dynamic_cast else enum explicit export "
    "extern false float for friend goto if inline int long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "return short signed sizeof static static_assert static_cast struct switch template this "
    "thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq errno linux unix predict";

bool is_snake_case(const std::string& name) {
  const auto is_allowed = [](unsigned char c) {
    return std::islower(c) != 0 || std::isdigit(c) != 0 || c == '_';
  };
  return !name.empty() && std::islower(static_cast<unsigned char>(name[0])) != 0 &&
         !name.ends_with('_') && !contains(name, "__") && std::ranges::all_of(name, is_allowed);
}

std::string title_from(const std::string& name) {
  std::string title = replace_all(name, "_", " ");
  title[0] = static_cast<char>(std::toupper(title[0]));
  return title;
}

/// A lesson that exists, by any of its names, or else a new NN_topic.
std::string lesson_named(const Exercises& all, const std::string& name) {
  const bool is_full_name = name.find_first_not_of("0123456789") == 2 && name[2] == '_';
  if (!is_full_name) {
    const Exercises found = select_exercises(all, name);
    if (found.front().lesson == found.back().lesson) return found.front().lesson;
  }
  if (!is_full_name || !is_snake_case(name.substr(3))) {
    throw SetupError("Name a lesson that exists, or a new one like 13_my_topic.");
  }
  for (const Exercise& other : all) {
    if (other.lesson != name && other.lesson.starts_with(name.substr(0, 3))) {
      throw SetupError(
          fmt::format("That number belongs to {}. Name that lesson, or choose another "
                      "number.",
                      other.lesson));
    }
  }
  return name;
}

Exercise exercise_named(const Exercises& all, const std::string& what) {
  const Strings parts = split(what, '/');
  if (parts.size() != 2 || parts[0].empty()) {
    throw SetupError(
        "Name the exercise as LESSON/NAME, such as 8/two_copies or 13_events/timer.cu.");
  }
  const bool has_extension = parts[1].ends_with(".cpp") || parts[1].ends_with(".cu");
  Exercise exercise{.lesson = lesson_named(all, parts[0]),
                    .file = has_extension ? parts[1] : parts[1] + ".cpp"};
  if (!is_snake_case(exercise.name()) || has_word(reserved_names, exercise.name())) {
    throw SetupError(fmt::format(
        "'{}' cannot name an exercise. Use lower_case_words that are not reserved in C++, and "
        "then .cpp, .cu or nothing.",
        printable(parts[1])));
  }
  for (const Exercise& other : all) {
    if (other.name() != exercise.name()) continue;
    throw SetupError(fmt::format(
        "{} has that name already. Students submit files by name, so choose another.", other.id()));
  }
  return exercise;
}

using ScaffoldFiles = std::vector<std::pair<fs::path, std::string>>;

/// In the order to write them: an exercise exists once lesson.toml, the last, names it.
ScaffoldFiles scaffold_of(const Recipe& recipe, const Exercise& exercise) {
  const TemplateValues values = {{"LESSON", exercise.lesson},
                                 {"LESSON_TITLE", title_from(exercise.lesson.substr(3))},
                                 {"NUMBER", exercise.lesson.substr(0, 2)},
                                 {"NAME", exercise.name()},
                                 {"FILE", exercise.file},
                                 {"TITLE", title_from(exercise.name())},
                                 {"ANCHOR", replace_all(exercise.name(), "_", "-")}};
  const auto filled = [&](const char* folder, const std::string& name) {
    return fill_template(recipe, fs::path(folder) / (name + ".in"), values);
  };
  const std::string source = filled("exercise", "solution.cpp");
  ScaffoldFiles files = {{exercise.solution_file(), source},
                         {exercise.student_file(), split_versions(source, exercise.file).starter}};
  for (const char* name : {"adapter.hpp", "answers.toml", "grader.cpp"}) {
    files.emplace_back(exercise.test_folder() / name, filled("exercise", name));
  }
  const fs::path lesson = exercise.readme().parent_path();
  if (!fs::exists(recipe.source_dir / exercise.readme())) {
    files.emplace_back(lesson / "predict.cpp", filled("lesson", "predict.cpp"));
  }
  for (const auto& [file, text] : files) {
    if (fs::exists(fs::symlink_status(recipe.source_dir / file))) {
      throw SetupError(file.string() + " exists already, so nothing was written.");
    }
  }

  for (const char* name : {"README.md", "lesson.toml"}) {
    const fs::path file = recipe.source_dir / lesson / name;
    std::string text = fs::exists(file) ? read_file(file) : filled("lesson", name);
    text += text.ends_with('\n') ? "\n" : "\n\n";
    files.emplace_back(lesson / name, text + filled("exercise", name));
  }
  return files;
}

}  // namespace

int new_command(const Recipe& recipe, Arguments& arguments) {
  const std::string name = arguments.parse("LESSON/NAME").front();
  const Exercise exercise = exercise_named(load_exercises(recipe.source_dir), name);
  for (const auto& [file, text] : scaffold_of(recipe, exercise)) {
    const bool is_new = !fs::exists(recipe.source_dir / file);
    write_file_durably(recipe.source_dir / file, text);
    print(fmt::format("{} {}\n", is_new ? "Wrote" : "Added to", file.string()));
  }
  print(
      fmt::format("\n"
                  "It is a working example. Change it into your own exercise: see "
                  "docs/adding-an-exercise.md. Check it with\n"
                  "  ./course verify {}\n",
                  exercise.id()));
  return exit_passed;
}

}  // namespace hostside::cli
