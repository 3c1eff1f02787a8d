#include "common/book/sections.hpp"

#include "common/book/html.hpp"

namespace hostside::book {

std::vector<Section> sections_of(std::string_view html) {
  std::vector<Section> sections(1);
  std::size_t start = 0;
  for (const Tag& tag : tags_of(html)) {
    if (!tag.is_heading()) continue;
    const std::string_view rest = html.substr(tag.position);
    const std::string_view heading = rest.substr(0, rest.find("</h"));
    // Doxygen's heading for a member links to its own anchor.
    const std::string anchor = tag.attribute("class") == "memtitle"
                                   ? std::string(between(heading, "href=\"#", "\""))
                                   : tag.attribute("id");
    if (anchor.empty() || tag.name() == "h1") continue;
    sections.back().html = html.substr(start, tag.position - start);
    sections.push_back({.anchor = anchor, .title = text_of(heading), .level = tag.text[2]});
    start = tag.position + heading.size();
  }
  sections.back().html = html.substr(start);
  return sections;
}

}  // namespace hostside::book
