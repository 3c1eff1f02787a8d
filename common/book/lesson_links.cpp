#include "common/book/lesson_links.hpp"

#include <fmt/format.h>

#include "common/book/contents.hpp"

namespace hostside::book {
namespace {

const Document* first_page_of_lesson(const Documents& pages, std::string_view number) {
  for (const Document& page : pages) {
    const bool is_readme = page.path.filename() == "README.md";
    if (is_readme && lesson_of(page.path).starts_with(std::string(number) + '_')) return &page;
  }
  return nullptr;
}

std::string link_lessons_in_text(std::string_view text, const Documents& pages) {
  constexpr std::size_t length = std::string_view("lesson 06").size();
  // The words may stand on two lines.
  const std::string plain = replace_all(lowercase(text), "\n", " ") + ' ';
  std::string html;
  std::size_t copied = 0;
  for (std::size_t at = plain.find("lesson ");
       at != std::string::npos && at + length <= text.size(); at = plain.find("lesson ", at + 1)) {
    const Document* const page = first_page_of_lesson(pages, text.substr(at + length - 2, 2));
    if (page == nullptr || is_identifier_character(plain[at + length])) continue;
    html +=
        fmt::format(R"({}<a href="{}.html" title="{}">{}</a>)", text.substr(copied, at - copied),
                    page_name(page->path), markup_text(page->title), text.substr(at, length));
    copied = at + length;
  }
  return html.append(text.substr(copied));
}

}  // namespace

std::string with_lesson_links(std::string_view html, const Documents& pages) {
  const Strings unlinked{"a", "code", "pre", "summary", "h1", "h2", "h3", "h4", "h5", "h6"};
  std::string result;
  std::size_t copied = 0;
  int depth = 0;
  for (const Tag& tag : tags_of(html)) {
    const std::string_view text = html.substr(copied, tag.position - copied);
    result.append(depth > 0 ? std::string(text) : link_lessons_in_text(text, pages));
    result.append(tag.text);
    copied = tag.end();
    if (has(unlinked, tag.name())) ++depth;
    if (tag.name().starts_with('/') && has(unlinked, tag.name().substr(1))) --depth;
  }
  return result.append(html.substr(copied));
}

}  // namespace hostside::book
