#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/support/files.hpp"

namespace hostside::cli {

/// Three versions of a text: the course changed `older` to `newer`, and you changed it to `yours`.
struct ThreeTexts {
  std::string yours;
  std::string older;
  std::string newer;
};

/// An editor on Windows may add a byte order mark and CRLF line ends. They do not change the text.
std::string plain_text(std::string_view bytes);
std::string saved_like(std::string_view original, const std::string& text);

/// Merges plain texts. Nothing if both sides changed the same lines, or if one is not text.
std::optional<std::string> merge_lines(const ThreeTexts& texts, const fs::path& scratch);

}  // namespace hostside::cli
