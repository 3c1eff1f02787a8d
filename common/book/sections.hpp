#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hostside::book {

struct Section {
  std::string anchor;  ///< empty for the text before the first heading
  std::string title;
  std::string_view html;  ///< without the heading
  char level = '1';
};

/// Cuts a page at each heading that has an anchor. The sections refer to `html`.
std::vector<Section> sections_of(std::string_view html);

}  // namespace hostside::book
