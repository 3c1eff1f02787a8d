#include "common/cli/compile/odd_characters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "common/course/source_text.hpp"

namespace hostside::cli {
namespace {

struct OddCharacters {
  std::u32string_view ranges;  ///< the first and the last character of each range
  const char* name;
};

// Written as numbers, since the characters themselves could not be read here either.
constexpr OddCharacters odd_characters[] = {
    {U"\xA0\xA0\x2007\x2007\x202F\x202F", "a no-break space"},
    {U"\x2000\x200A\x205F\x205F\x3000\x3000", "a special space"},
    {U"\xAD\xAD\x200B\x200F\x2028\x202E\x2060\x206F\xFE00\xFE0F\xFEFF\xFEFF",
     "an invisible character"},
    {U"\xB4\xB4\x2018\x201F\x2032\x2033", "a curly quotation mark"},
    {U"\x2010\x2015\x2212\x2212", "a dash that is not a minus sign"},
    {U"\xD7\xD7\x37E\x37E\x2026\x2026\x2190\x22FF\x3001\x3011\xFB00\xFB04\xFF01\xFF5E",
     "a symbol that only looks like C++"},
    {U"\x391\x392\x395\x397\x399\x39A\x39C\x39D\x39F\x39F\x3A1\x3A1\x3A4\x3A5\x3A7\x3A7\x3BF\x3BF",
     "a Greek letter that looks like a Latin one"},
    {U"\x405\x408\x410\x410\x412\x412\x415\x415\x41A\x41A\x41C\x41E\x420\x422\x425\x425"
     U"\x430\x430\x435\x435\x43E\x43E\x440\x441\x443\x443\x445\x445\x455\x458",
     "a Cyrillic letter that looks like a Latin one"}};

/// Removes a character from `text`. A byte that is not UTF-8 is taken as Latin-1.
char32_t take_character(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::string_view bytes = text.substr(0, std::max(std::countl_one(lead), 1));
  const bool is_utf8 = bytes.size() > 1 && printable(bytes) == bytes;
  text.remove_prefix(is_utf8 ? bytes.size() : 1);
  if (!is_utf8) return lead;
  char32_t character = lead & (0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) character = character << 6U | (byte & 0x3FU);
  return character;
}

/// Words for the first odd character in this line of code, or "".
std::string first_odd_character(std::string_view code) {
  const auto is_foreign_letter = [](char32_t c) { return c >= 0x386 && c <= 0x4FF; };
  std::u32string line = U" ";
  while (!code.empty()) line += take_character(code);
  for (std::size_t i = 1; i < line.size(); ++i) {
    const char32_t c = line[i];
    // A name that is written in that alphabet is valid C++.
    if (is_foreign_letter(c) &&
        (is_foreign_letter(line[i - 1]) || is_foreign_letter(line[i + 1]))) {
      continue;
    }
    for (const auto& [ranges, name] : odd_characters) {
      for (std::size_t first = 0; first < ranges.size(); first += 2) {
        if (c < ranges[first] || c > ranges[first + 1]) continue;
        return fmt::format("{} (U+{:04X})", name, static_cast<unsigned>(c));
      }
    }
  }
  return {};
}

}  // namespace

Finding blame_odd_character(Finding error, std::string_view source) {
  int line = 0;
  for (const std::string& code : code_lines(source)) {
    if (++line > error.line() && error.line() != 0) break;
    const std::string odd = first_odd_character(code);
    if (odd.empty()) continue;
    error.notes.front().text.insert(0, "the compiler said: ");
    error.notes.insert(error.notes.begin(), Note{.text = "this line has " + odd, .line = line});
    error.why =
        "The line may look right, but the compiler sees another character. This happens when code "
        "is copied from a web page or a PDF. Type the line again. Other lines may have it too.";
    break;
  }
  return error;
}

}  // namespace hostside::cli
