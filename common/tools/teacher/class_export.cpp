#include "common/tools/teacher/class_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/watchdog.hpp"
#include "common/tools/submission/file_names.hpp"

namespace hostside::cli {
namespace {

constexpr std::uintmax_t largest_class = 4096 * mebibyte;

std::optional<std::string> student_of(const fs::path& entry) {
  std::string name = entry.filename();
  const bool is_folder = fs::is_directory(fs::symlink_status(entry));
  // Canvas makes no folders, and a teacher's own may have numbers in their names.
  if (const auto exported = is_folder ? read_moodle_name(name) : read_exported_name(name)) {
    return exported->student;
  }
  if (is_folder) return name;
  if (has_zip_name(name) && !name.starts_with('.')) return entry.stem().string();
  return std::nullopt;
}

Roll roll_of(const fs::path& folder, const std::vector<fs::path>& outputs) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
  Roll roll{folder};
  for (const std::string& name : names) {
    const auto is_this = [&](const fs::path& output) {
      std::error_code ignored;
      return fs::equivalent(folder / name, output, ignored);
    };
    if (has({".git", ".DS_Store", "__MACOSX"}, name) || name.starts_with("._") ||
        std::ranges::any_of(outputs, is_this)) {
      continue;
    }
    const std::optional<std::string> student = student_of(folder / name);
    (student ? roll.entries_by_student[*student] : roll.strays).push_back(name);
  }
  return roll;
}

/// Packing or unpacking often puts the whole class inside one more folder.
std::optional<Roll> roll_inside_wrapper(const Roll& outer, bool was_zip) {
  if (outer.entries_by_student.size() != 1) return std::nullopt;
  const Strings& entries = outer.entries_by_student.begin()->second;
  const fs::path wrapper = outer.folder / entries.front();
  if (entries.size() != 1 || !fs::is_directory(fs::symlink_status(wrapper))) return std::nullopt;

  Roll inner = roll_of(wrapper, {});
  const auto& students = inner.entries_by_student;
  const bool is_export = std::ranges::all_of(students, [](const auto& student) {
    return read_exported_name(student.second.front()).has_value();
  });
  if (students.size() < 2 || students.contains("lessons") || !(was_zip || is_export)) {
    return std::nullopt;
  }
  append(inner.strays, outer.strays);
  return inner;
}

}  // namespace

ClassExport::ClassExport(const Recipe& recipe, const fs::path& path,
                         const std::vector<fs::path>& outputs) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    if (const std::string& problem = zip_.emplace(recipe, path, largest_class).problem();
        !problem.empty()) {
      throw SetupError(fmt::format("Cannot open {}: {}.", printable(path.string()), problem));
    }
  }
  roll_ = roll_of(zip_ ? zip_->folder() : existing_folder(path), outputs);
  if (std::optional<Roll> inner = roll_inside_wrapper(roll_, zip_.has_value())) roll_ = *inner;
  if (roll_.entries_by_student.empty()) {
    throw SetupError(printable(path.string()) +
                     " holds no submissions. It must hold a folder for each student, or the files "
                     "that Canvas or Moodle exports.");
  }
}

}  // namespace hostside::cli
