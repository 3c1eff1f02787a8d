#include "common/course/lesson_pages.hpp"

#include <cctype>
#include <set>

#include "common/course/headings.hpp"
#include "common/course/source_text.hpp"

namespace hostside {
namespace {

fs::path readme_of(std::string_view lesson) { return fs::path("lessons") / lesson / "README.md"; }

std::string text_of_page(const fs::path& file) {
  return normalise_source(try_read_file(file).value_or(""));
}

}  // namespace

std::vector<fs::path> lesson_pages(const fs::path& source_dir, std::string_view lesson) {
  std::vector<fs::path> pages{readme_of(lesson)};
  const fs::path folder = pages.front().parent_path();
  std::set<fs::path> numbered;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(source_dir / folder, missing)) {
    // A student's own notes.md is not a page.
    const std::string name = entry.path().filename();
    if (std::isdigit(static_cast<unsigned char>(name.front())) != 0 && name.ends_with(".md")) {
      numbered.insert(folder / name);
    }
  }
  pages.insert(pages.end(), numbered.begin(), numbered.end());
  return pages;
}

std::vector<fs::path> pages_with_heading(const fs::path& source_dir, std::string_view lesson,
                                         const std::string& anchor) {
  std::vector<fs::path> found;
  for (const fs::path& page : lesson_pages(source_dir, lesson)) {
    if (has(heading_anchors(text_of_page(source_dir / page)), anchor)) found.push_back(page);
  }
  return found;
}

fs::path page_with_heading(const fs::path& source_dir, std::string_view lesson,
                           const std::string& anchor) {
  const std::vector<fs::path> pages = pages_with_heading(source_dir, lesson, anchor);
  return pages.empty() ? readme_of(lesson) : pages.front();
}

fs::path page_of(const fs::path& source_dir, const Exercise& exercise) {
  for (const fs::path& page : lesson_pages(source_dir, exercise.lesson)) {
    const Strings lines = split_lines(text_of_page(source_dir / page));
    if (has(lines, "./course grade " + exercise.id())) return page;
  }
  return readme_of(exercise.lesson);
}

}  // namespace hostside
