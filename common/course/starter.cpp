#include "common/course/starter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/course/source_text.hpp"
#include "common/support/error.hpp"

namespace hostside {
namespace {

struct Directive {
  std::string name;
  std::string argument;
};

Directive directive_in(const std::string& line) {
  const std::string text = trim(line.substr(0, std::min(line.find("//"), line.find("/*"))));
  if (!text.starts_with('#')) return {};
  const std::string rest = trim(text.substr(1));
  const auto end = std::ranges::find_if_not(rest, is_identifier_character);
  return {{rest.begin(), end}, trim(std::string(end, rest.end()))};
}

/// Collects one version, without the doubled blank line that a removed block would leave.
class VersionWriter {
 public:
  void add(const std::string& line, bool wanted) {
    const bool doubles_a_blank = after_gap_ && line.empty() && text_.ends_with("\n\n");
    if (wanted && !doubles_a_blank) text_ += line + '\n';
    after_gap_ = !wanted;
  }

  std::string finish() {
    while (text_.ends_with("\n\n")) text_.pop_back();
    return std::move(text_);
  }

 private:
  std::string text_;
  bool after_gap_ = false;
};

/// Copies the student's file to a new name under .course/backups/, and returns that.
fs::path back_up(const Recipe& recipe, const Exercise& exercise) {
  const fs::path folder = recipe.state_dir() / "backups";
  const FileLock lock(folder / ".lock");
  for (int number = 1;; ++number) {
    const fs::path backup = folder / fmt::format("{}.{}{}", exercise.id(), number,
                                                 exercise.student_file().extension().string());
    if (fs::exists(backup)) continue;
    write_file_durably(backup, read_file(recipe.source_dir / exercise.student_file()));
    return backup;
  }
}

}  // namespace

Versions split_versions(std::string_view source, const std::string& file) {
  enum class Branch { unrelated, starter, solution };
  std::vector<Branch> open;
  VersionWriter starter;
  VersionWriter solution;
  int number = 0;
  const auto reject = [&](std::string_view problem) {
    throw SetupError(fmt::format("{}:{}: {}.", file, number, problem));
  };

  for (const std::string& line : split_lines(source)) {
    ++number;
    const auto [name, argument] = directive_in(line);
    bool ours = false;
    if ((name == "ifdef" || name == "ifndef") && argument == "STARTER") {
      open.push_back(name == "ifdef" ? Branch::starter : Branch::solution);
      ours = true;
    } else if ((name == "if" || name == "elif") && has_word(argument, "STARTER")) {
      reject("write #ifdef STARTER or #ifndef STARTER, with no other condition");
    } else if (name.starts_with("if")) {
      open.push_back(Branch::unrelated);
    } else if (name == "else" || name == "endif" || name.starts_with("elif")) {
      if (open.empty()) reject("#" + name + " has no #if");
      Branch& branch = open.back();
      ours = branch != Branch::unrelated;
      if (ours && name.starts_with("elif")) reject("#ifdef STARTER cannot have an #elif");
      if (ours) branch = branch == Branch::starter ? Branch::solution : Branch::starter;
      if (name == "endif") open.pop_back();
    }
    starter.add(line, !ours && std::ranges::count(open, Branch::solution) == 0);
    solution.add(line, !ours && std::ranges::count(open, Branch::starter) == 0);
  }
  if (!open.empty()) reject("an #endif is missing");
  return {starter.finish(), solution.finish()};
}

Versions load_versions(const fs::path& source_dir, const Exercise& exercise) {
  return split_versions(normalise_source(read_file(source_dir / exercise.solution_file())),
                        exercise.solution_file());
}

std::string reset_to_starter(const Recipe& recipe, const Exercise& exercise) {
  const std::string starter = load_versions(recipe.source_dir, exercise).starter;
  const fs::path file = recipe.source_dir / exercise.student_file();
  if (normalise_source(try_read_file(file).value_or("")) == starter) return {};
  const std::string backup =
      fs::exists(file) ? "; the old file is " + recipe.display_path(back_up(recipe, exercise)) : "";
  write_file_durably(file, starter);
  return fmt::format("Wrote {}{}", exercise.student_file().string(), backup);
}

fs::path new_starter_path(fs::path answer) {
  return answer.replace_extension(".new" + answer.extension().string());
}

bool remove_new_starter(const fs::path& source_dir, const Exercise& exercise) {
  const fs::path file = new_starter_path(source_dir / exercise.student_file());
  const std::optional<std::string> text = try_read_file(file);
  std::error_code read_only;
  return text && normalise_source(*text) == load_versions(source_dir, exercise).starter &&
         fs::remove(file, read_only);
}

}  // namespace hostside
