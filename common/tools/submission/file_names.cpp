#include "common/tools/submission/file_names.hpp"

#include <algorithm>
#include <charconv>

#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace hostside::cli {
namespace {

constexpr const char* decimal_digits = "0123456789";

bool is_all_digits(const std::string& text) {
  return !text.empty() && text.find_first_not_of(decimal_digits) == std::string::npos;
}

std::string without_ending(std::string name, const std::string& ending) {
  while (!ending.empty() && name.ends_with(ending)) name.resize(name.size() - ending.size());
  return name;
}

std::optional<int> copy_number_of_own_name(const std::string& name, const fs::path& wanted) {
  const std::string stem = wanted.stem();
  const std::string extension = wanted.extension();
  if (!name.starts_with(stem) || !contains(name.substr(stem.size()), extension))
    return std::nullopt;

  // The mark of a copy may stand before or after an extension: a.cpp (1).txt.
  std::string mark = without_ending(name.substr(stem.size()), ".txt");
  if (!extension.empty()) mark = replace_all(mark, extension, "");
  if (mark.empty()) return 0;
  if (!contains(" -(", mark.substr(0, 1)) ||
      replace_all(mark, "copy", "").find_first_not_of(" -()0123456789") != std::string::npos) {
    return std::nullopt;
  }
  int number = 1;
  const std::size_t digits = std::min(mark.find_first_of(decimal_digits), mark.size());
  std::from_chars(mark.data() + digits, mark.data() + mark.size(), number);
  return number;
}

std::string without_platform_prefix(const std::string& name) {
  const std::optional<ExportedName> exported = read_exported_name(name);
  return exported ? exported->file : name;
}

std::string letters_and_digits(const std::string& text) {
  std::string kept = lowercase(text);
  std::erase_if(kept, [](char c) { return c == '_' || !is_identifier_character(c); });
  return kept;
}

}  // namespace

std::optional<ExportedName> read_canvas_name(const std::string& name) {
  const Strings parts = split(name, '_');
  for (std::size_t user = 1; user + 2 < parts.size(); ++user) {
    if (!is_all_digits(parts[user]) || !is_all_digits(parts[user + 1])) continue;
    const auto at = parts.begin() + static_cast<std::ptrdiff_t>(user);
    Strings student(parts.begin(), at);
    if (user > 1 && lowercase(student.back()) == "late") student.pop_back();
    student.push_back(parts[user]);
    return ExportedName{join(student, "_"), join(Strings(at + 2, parts.end()), "_")};
  }
  return std::nullopt;
}

std::optional<ExportedName> read_moodle_name(const std::string& name) {
  constexpr std::string_view marker = "_assignsubmission_";
  const std::size_t at = name.find(marker);
  if (at == std::string::npos) return std::nullopt;
  const std::string student = name.substr(0, at);
  if (!is_all_digits(student.substr(student.rfind('_') + 1))) return std::nullopt;
  // One word follows the marker, such as "file" or "onlinetext".
  const std::size_t end = name.find('_', at + marker.size());
  return ExportedName{student, end == std::string::npos ? "" : name.substr(end + 1)};
}

std::optional<ExportedName> read_exported_name(const std::string& name) {
  const std::optional<ExportedName> moodle = read_moodle_name(name);
  return moodle ? moodle : read_canvas_name(name);
}

std::optional<int> copy_number(const std::string& name, const std::string& wanted) {
  const std::optional<int> number = copy_number_of_own_name(lowercase(name), lowercase(wanted));
  if (number) return number;
  return copy_number_of_own_name(lowercase(without_platform_prefix(name)), lowercase(wanted));
}

bool name_resembles(const std::string& name, const std::string& wanted) {
  const std::string ours = letters_and_digits(fs::path(wanted).stem());
  const std::string theirs = letters_and_digits(fs::path(without_platform_prefix(name)).stem());
  return contains(theirs, ours) || edit_distance(theirs, ours) <= ours.size() / 4;
}

}  // namespace hostside::cli
