#include "common/book/search_index.hpp"

#include <fmt/format.h>

#include "common/book/navigation.hpp"
#include "common/book/sections.hpp"

namespace hostside::book {
namespace {

constexpr std::string_view emptied_fold = "<details/>";

/// Hints, solutions and the answers to "Predict, then run" are folded. A search must not show them.
std::string without_folded_text(std::string_view html) {
  std::string kept;
  std::size_t copied = 0;
  int depth = 0;
  for (const Tag& tag : tags_of(html)) {
    if (tag.name() == "details" && depth++ == 0) {
      kept.append(html.substr(copied, tag.position - copied)).append(emptied_fold);
    }
    if (tag.name() != "/details" || depth == 0) continue;
    if (--depth == 0) copied = tag.end();
  }
  return depth == 0 ? kept.append(html.substr(copied)) : kept;
}

/// A lesson puts a term in bold where it defines it.
std::string bold_text(std::string_view html) {
  Strings pieces;
  for (const Tag& tag : tags_of(html)) {
    if (tag.name() != "strong") continue;
    pieces.push_back(text_of(between(html.substr(tag.position), ">", "</strong>")));
  }
  return join(pieces, "; ");
}

std::string js_string(const std::string& text) {
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// docs/book/ranking.js gives each kind its weight.
std::string kind_of_page(const fs::path& path) {
  if (!lesson_of(path).empty()) return "lesson";
  return path.parent_path() == "docs/reference" ? "reference" : "manual";
}

std::string kind_of_section(const Section& section, const std::string& kind_of_its_page) {
  if (contains(section.html, emptied_fold)) return "exercise";
  return section.anchor == "recap" ? "recap" : kind_of_its_page;
}

std::string index_entries(const fs::path& site, const std::string& file, const std::string& kind,
                          const std::string& before_title) {
  const std::string html = without_folded_text(read_file(site / file));
  const std::string title = before_title + text_of(between(html, "<title>", " | Hostside</title>"));
  const std::string_view body = between(html, R"(<div class="contents">)", "<!-- contents -->");
  std::string entries;
  for (const Section& section : sections_of(body)) {
    entries += fmt::format("{{address:{},kind:{},page:{},section:{},bold:{},text:{}}},\n",
                           js_string(section.anchor.empty() ? file : file + '#' + section.anchor),
                           js_string(kind_of_section(section, kind)), js_string(title),
                           js_string(section.title), js_string(bold_text(section.html)),
                           js_string(text_of(section.html)));
  }
  return entries;
}

}  // namespace

void write_search_index(const fs::path& site, const Documents& pages) {
  std::string index = "const searchIndex = [\n";
  for (const Document& page : pages) {
    const std::string lesson = lesson_of(page.path);
    // Only the title of a lesson's README has the lesson's number.
    const bool lacks_number = !lesson.empty() && page.path.filename() != "README.md";
    index += index_entries(site, page_name(page.path) + ".html", kind_of_page(page.path),
                           lacks_number ? lesson.substr(0, lesson.find('_')) + ". " : "");
  }
  for (const std::string& file : library_pages(site)) {
    index += index_entries(site, file, "library", "");
  }
  write_file(site / "search-index.js", index + "];\n");
}

}  // namespace hostside::book
