#include "common/tools/submission/own_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/course/source_text.hpp"
#include "common/tools/submission/file_names.hpp"
#include "common/tools/submission/likeness.hpp"

namespace hostside::cli {
namespace {

constexpr std::size_t most_own_headers = 100;
constexpr std::size_t longest_header_path = 200;

/// The names in the #include lines. Standard headers such as <vector> are left out.
std::vector<fs::path> included_names(const std::string& text) {
  std::vector<fs::path> names;
  for (const std::string& line : split_lines(normalise_source(text))) {
    const std::size_t start = line.find_first_of("\"<");
    if (start == std::string::npos ||
        replace_all(replace_all(line.substr(0, start), " ", ""), "\t", "") != "#include") {
      continue;
    }
    const std::string name =
        line.substr(start + 1, line.find_first_of("\">", start + 1) - start - 1);
    if (printable(name) == name && (line[start] == '"' || contains(name, "."))) {
      names.emplace_back(name);
    }
  }
  return names;
}

struct IncludeSearch {
  const Recipe& recipe;
  const Exercises& course;
  const Exercise& exercise;
  const SubmittedFiles& files;
  Includes found;

  /// `place` is where `includer` belongs in the course.
  void follow(const SubmittedFile& includer, const fs::path& place) {
    for (const fs::path& name : included_names(includer.text())) {
      const std::vector<fs::path> places = places_for(name, place);
      if (names_a_solution(name) || std::ranges::any_of(places, is_known_answer_path)) {
        found.has_solution = true;
      } else if (!places.empty()) {
        take(name, places, includer);
      }
    }
  }

  /// Where in the course the student's own compiler looks for this name.
  std::vector<fs::path> places_for(const fs::path& name, const fs::path& includer) const {
    std::vector<fs::path> places = {includer.parent_path() / name, name,
                                    exercise.student_file().parent_path() / name};
    if (name.string().starts_with("lessons/")) std::swap(places[0], places[1]);
    for (fs::path& place : places) place = place.lexically_normal();
    std::erase_if(places, [](const fs::path& place) {
      return !place.has_filename() || place.is_absolute() || *place.begin() == ".." ||
             place.string().size() > longest_header_path;
    });
    return places;
  }

  bool names_a_solution(const fs::path& name) const {
    return std::ranges::any_of(course, [&](const Exercise& other) {
      return name.lexically_normal().string().ends_with(other.solution_file().string());
    });
  }

  /// An answer may include the student's answer to another exercise, so those are not given.
  bool is_given(const fs::path& place) const {
    std::error_code ignored;
    return fs::exists(recipe.source_dir / place, ignored) &&
           std::ranges::count(course, place, &Exercise::student_file) == 0;
  }

  /// The best first. Outside a clone the name is enough, since a platform drops the folders.
  std::vector<const SubmittedFile*> files_for(const fs::path& name,
                                              const std::vector<fs::path>& places,
                                              const SubmittedFile& includer) const {
    const fs::path beside = (includer.path.parent_path() / name).lexically_normal();
    std::multimap<std::tuple<bool, bool, int>, const SubmittedFile*> ranked;
    for (const SubmittedFile& file : files.all()) {
      const std::optional<int> copy = copy_number(file.name(), name.filename());
      const bool is_in_place = std::ranges::count(places, file.in_clone) > 0;
      if (!copy || !(file.in_clone.empty() || is_in_place || file.path == beside)) continue;
      ranked.emplace(std::tuple(file.path != beside, !is_in_place, *copy), &file);
    }
    std::vector<const SubmittedFile*> best;
    best.reserve(ranked.size());
    for (const auto& [rank, file] : ranked) best.push_back(file);
    return best;
  }

  void take(const fs::path& name, const std::vector<fs::path>& places,
            const SubmittedFile& includer) {
    const std::vector<const SubmittedFile*> choices = files_for(name, places, includer);
    if (choices.empty()) return;
    const SubmittedFile& file = *choices.front();
    for (const fs::path& place : places) {
      if (!is_given(place)) continue;
      if (!has_same_code(file.text(), try_read_file(recipe.source_dir / place).value_or(""))) {
        note("{} differs from the course's file. The course's file was used.", file);
      }
      return;
    }
    if (file.problem != Answer::Problem::none) {
      note("{} was not used: it is too large, or is not an ordinary file.", file);
      return;
    }
    if (choices.size() > 1) note("{} was used, but there are other files with its name.", file);

    const fs::path place =
        std::ranges::count(places, file.in_clone) > 0 ? file.in_clone : places[0];
    const bool is_taken = std::ranges::any_of(found.headers, [&](const auto& header) {
      return is_inside(place, header.first) || is_inside(header.first, place);
    });
    if (is_taken || found.headers.size() == most_own_headers) return;
    found.headers[place] = file.text();
    found.files.push_back(&file);
    follow(file, place);
  }

  void note(fmt::format_string<std::string> sentence, const SubmittedFile& file) {
    const std::string text = fmt::format(sentence, file.path.string());
    if (!has(found.possible_causes, text)) found.possible_causes.push_back(text);
  }
};

}  // namespace

Includes find_includes(const Recipe& recipe, const Exercises& course, const Exercise& exercise,
                       const SubmittedFile& answer, const SubmittedFiles& files) {
  IncludeSearch search{recipe, course, exercise, files};
  search.follow(answer, exercise.student_file());
  return search.found;
}

void write_own_headers(const OwnHeaders& headers, const Exercise& exercise,
                       const fs::path& folder) {
  // A name such as "../shared.hpp" is found only if this folder exists.
  fs::create_directories(folder / exercise.student_file().parent_path());
  for (const auto& [place, text] : headers) {
    if (try_read_file(folder / place) != text) write_file(folder / place, text);
  }
}

bool is_known_answer_path(const fs::path& path) {
  const Strings parts = split(path.string(), '/');
  return parts.size() > 5 && is_inside(path, "tests/lessons") && parts[4] == "answers";
}

}  // namespace hostside::cli
