#include "common/book/navigation.hpp"

#include <fmt/format.h>

#include "common/book/sections.hpp"

namespace hostside::book {
namespace {

constexpr std::string_view class_prefix = "classhostside_1_1";

std::string file_of(const Document& page) { return page_name(page.path) + ".html"; }

std::string entry(const std::string& address, const std::string& title, bool is_current = false,
                  const std::string& below = "") {
  return fmt::format(R"(<li><a href="{}"{}>{}</a>{}</li>)", address,
                     is_current ? R"( aria-current="page")" : "", markup_text(title), below);
}

std::string outline(const std::string& entries) {
  return entries.empty() ? "" : R"(<ul class="outline">)" + entries + "</ul>";
}

std::string section_entries(const Document& page) {
  std::string html;
  for (const Section& section : sections_of(page.html)) {
    if (section.level == '2') html += entry('#' + section.anchor, section.title);
  }
  return outline(html);
}

std::string class_entries(const Strings& library, const std::string& current) {
  std::string html;
  for (const std::string& file : library) {
    const std::string name(between(file, class_prefix, ".html"));
    if (!name.empty()) html += entry(file, name, file == current);
  }
  return outline(html);
}

/// The pages that follow a lesson's README. They are listed only while the reader is in the lesson.
std::string lesson_page_entries(const Part& part, const Document& readme,
                                const std::string& current) {
  std::string html;
  bool is_open = file_of(readme) == current;
  for (const Document& page : part.pages) {
    if (lesson_of(page.path) != lesson_of(readme.path) || page.path == readme.path) continue;
    const bool is_current = file_of(page) == current;
    is_open = is_open || is_current;
    html += entry(file_of(page), page.title, is_current, is_current ? section_entries(page) : "");
  }
  return is_open && !html.empty() ? R"(<ul class="pages">)" + html + "</ul>" : "";
}

/// The current page opens to show its sections, and the library to show its classes.
std::string table_of_contents(const std::vector<Part>& parts, const Strings& library,
                              const std::string& current) {
  std::string html;
  for (const Part& part : parts) {
    html += fmt::format("<p>{}</p>\n<ul>\n", markup_text(part.title));
    for (const Document& page : part.pages) {
      const bool is_in_lesson = !lesson_of(page.path).empty();
      if (is_in_lesson && page.path.filename() != "README.md") continue;
      const bool is_current = file_of(page) == current;
      std::string below = is_current ? section_entries(page) : "";
      if (page.path == "docs/library.md" && (is_current || has(library, current))) {
        below = class_entries(library, current);
      }
      if (is_in_lesson) below += lesson_page_entries(part, page, current);
      html += entry(file_of(page), page.title, is_current, below);
    }
    html += "</ul>\n";
  }
  return html;
}

std::string neighbours(const Documents& pages, const std::string& current) {
  const auto link = [](const char* relation, const char* label, const Document& page) {
    return fmt::format(R"(<a rel="{}" href="{}"><small>{}</small>{}</a>)", relation, file_of(page),
                       label, markup_text(page.title));
  };
  std::string html;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    if (file_of(pages[i]) != current) continue;
    if (i > 0) html += link("prev", "Previous", pages[i - 1]);
    if (i + 1 < pages.size()) html += link("next", "Next", pages[i + 1]);
  }
  return html;
}

}  // namespace

void add_navigation(const fs::path& site, const std::vector<Part>& parts) {
  const Documents pages = all_pages(parts);
  const Strings library = library_pages(site);
  for (const fs::path& file : files_under(site, "", ".html")) {
    std::string html = read_file(site / file);
    html = replace_all(html, "<!--contents-->", table_of_contents(parts, library, file));
    write_file(site / file, replace_all(html, "<!--neighbours-->", neighbours(pages, file)));
  }
}

Strings library_pages(const fs::path& site) {
  Strings files;
  for (const fs::path& file : files_under(site, "", ".html")) {
    const std::string name = file;
    const bool is_class = name.starts_with(class_prefix) && !name.ends_with("-members.html");
    if (is_class || name.ends_with("_8hpp.html") || name == "namespacehostside.html") {
      files.push_back(name);
    }
  }
  return files;
}

}  // namespace hostside::book
