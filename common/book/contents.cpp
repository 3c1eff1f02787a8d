#include "common/book/contents.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "common/course/lesson_pages.hpp"
#include "common/support/error.hpp"
#include "common/support/toml_table.hpp"

namespace hostside::book {
namespace {

constexpr const char* contents_file = "docs/book/contents.toml";

std::set<fs::path> markdown_files(const fs::path& root) {
  std::set<fs::path> files{"README.md"};
  for (const Exercise& exercise : load_exercises(root)) {
    for (const fs::path& page : lesson_pages(root, exercise.lesson)) files.insert(page);
  }
  for (const fs::path& file : files_under(root, "docs", ".md")) files.insert(file);
  return files;
}

std::string longest_match(const Strings& patterns, const fs::path& file) {
  std::string best;
  for (const std::string& pattern : patterns) {
    if (pattern.size() > best.size() && fnmatch(pattern.c_str(), file.c_str(), 0) == 0) {
      best = pattern;
    }
  }
  if (best.empty()) throw SetupError(file.string() + " matches no pattern in " + contents_file);
  return best;
}

}  // namespace

std::vector<Part> load_contents(const fs::path& root) {
  const toml::table table = parse_toml(root / contents_file);
  const std::vector<TomlTable> entries = TomlTable(table).tables("part");
  Strings patterns;
  for (const TomlTable& entry : entries) {
    entry.allow_only({"title", "pages"});
    append(patterns, entry.texts("pages"));
  }
  std::map<std::string, Documents> matches;
  for (const fs::path& file : markdown_files(root)) {
    Documents& pages = matches[longest_match(patterns, file)];
    // A folder's README comes before the rest of that folder.
    const auto is_inside = [&](const Document& page) {
      return file.filename() == "README.md" && page.path.parent_path() == file.parent_path();
    };
    pages.insert(std::ranges::find_if(pages, is_inside), load_document(root, file));
  }

  std::vector<Part> parts;
  for (const TomlTable& entry : entries) {
    Part part{.title = entry.text("title")};
    for (const std::string& pattern : entry.texts("pages")) {
      std::ranges::copy(matches[pattern], std::back_inserter(part.pages));
    }
    if (!part.pages.empty()) parts.push_back(part);
  }
  return parts;
}

Documents all_pages(const std::vector<Part>& parts) {
  Documents pages;
  for (const Part& part : parts) std::ranges::copy(part.pages, std::back_inserter(pages));
  return pages;
}

std::vector<fs::path> files_under(const fs::path& root, const fs::path& folder,
                                  std::string_view extension) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(root / folder)) {
    const fs::path path = entry.path().lexically_relative(root).lexically_normal();
    if (entry.is_regular_file() && !contains('/' + path.string(), "/.") &&
        (extension.empty() || path.extension() == extension)) {
      files.insert(path);
    }
  }
  return {files.begin(), files.end()};
}

std::string lesson_of(const fs::path& path) {
  const fs::path folder = path.parent_path();
  return folder.parent_path() == "lessons" ? folder.filename().string() : "";
}

std::string page_name(const fs::path& path) {
  if (path == "README.md") return "index";
  std::string name = lowercase(replace_all(path.string(), "/README.md", ""));
  if (name.ends_with(".md")) name.resize(name.size() - 3);
  if (path.extension() != ".md") name = "source-" + name;
  std::ranges::replace_if(
      name, [](char c) { return c == '_' || !is_identifier_character(c); }, '-');
  return name;
}

}  // namespace hostside::book
