#include "common/course/headings.hpp"

#include <map>

namespace hostside {
namespace {

std::string slug(const std::string& heading) {
  const std::string text = lowercase(heading);
  std::string anchor;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (text.compare(i, 2, "](") == 0) {
      i = std::min(text.find(')', i), text.size());  // a link's target
    } else if (c == '\xE2') {
      i += 2;  // U+2000 to U+2FFF: dashes, quotes, arrows and other symbols
    } else if (is_identifier_character(c) || c == '-' || (c & 0x80) != 0) {
      anchor += c;
    } else if (c == ' ') {
      anchor += '-';
    }
  }
  return anchor;
}

}  // namespace

Strings heading_anchors(std::string_view markdown) {
  Strings anchors;
  std::map<std::string, std::size_t> uses;
  bool in_code = false;
  for (const std::string& line : split_lines(markdown)) {
    if (trim(line).starts_with("```") || trim(line).starts_with("~~~")) in_code = !in_code;
    const std::size_t level = line.find_first_not_of('#');
    if (in_code || level == 0 || level > 6 || line[level] != ' ') continue;
    const std::string anchor = slug(trim(line.substr(level)));
    const std::size_t earlier = uses[anchor]++;
    anchors.push_back(earlier == 0 ? anchor : anchor + '-' + std::to_string(earlier));
  }
  return anchors;
}

}  // namespace hostside
