#include "common/course/source_text.hpp"

#include <algorithm>

#include "common/support/text.hpp"

namespace hostside {
namespace {

int line_of_word(const Strings& lines, std::string_view word) {
  int first_use = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!has_word(lines[i], word)) continue;
    if (!lines[i].ends_with(';')) return static_cast<int>(i + 1);
    if (first_use == 0) first_use = static_cast<int>(i + 1);
  }
  return first_use;
}

/// In GBK, Big5 and Shift JIS, a character's second byte may be a backslash. At the end of a
/// comment, the compiler would take it to continue that comment on the next line.
std::string guard_legacy_line_ends(std::string source) {
  for (auto at = source.find('\\', 1); at != std::string::npos; at = source.find('\\', at + 1)) {
    const std::size_t next = source.find_first_not_of(" \t", at + 1);
    if ((source[at - 1] & 0x80) == 0 || next == std::string::npos || source[next] != '\n') continue;
    const std::size_t start = source.rfind('\n', at) + 1;
    const std::string line = source.substr(start, at - start);
    if (printable(line) != line) source.insert(at + 1, ".");  // it is not UTF-8
  }
  return source;
}

}  // namespace

std::string normalise_source(std::string_view bytes) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  return guard_legacy_line_ends(replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n"));
}

Strings code_lines(std::string_view source) {
  Strings lines = split_lines(source);
  bool in_comment = false;
  for (std::string& line : lines) {
    std::string code;
    bool in_string = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string_view rest = std::string_view(line).substr(i);
      if (!in_string && rest.starts_with(in_comment ? "*/" : "/*")) {
        in_comment = !in_comment;
        ++i;
      } else if (in_comment) {
        continue;
      } else if (line[i] == '"') {
        in_string = !in_string;
      } else if (in_string) {
        i += line[i] == '\\' ? 1 : 0;
      } else if (rest.starts_with("//")) {
        break;
      } else {
        code += line[i];
      }
    }
    line = trim(code);
    if (line.starts_with("#include <")) line.clear();
  }
  return lines;
}

bool has_word(std::string_view text, std::string_view word) {
  if (word.empty()) return false;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_identifier_character(text[at - 1])) &&
        (end == text.size() || !is_identifier_character(text[end]))) {
      return true;
    }
  }
  return false;
}

bool has_code(std::string_view source) { return !join(code_lines(source), "").empty(); }

int line_of_name(std::string_view source, std::string_view name) {
  const Strings lines = code_lines(source);
  if (const int line = line_of_word(lines, name)) return line;
  // Inside its class, a member goes by its short name.
  if (const int line = line_of_word(lines, name.substr(name.rfind(':') + 1))) return line;
  // A kernel for NVRTC is defined inside a string.
  return line_of_word(split_lines(source), name);
}

int line_of_first_todo(std::string_view source) {
  const std::size_t at = source.find("TODO");
  if (at == std::string_view::npos) return 0;
  return static_cast<int>(std::ranges::count(source.substr(0, at), '\n')) + 1;
}

int line_of_first_difference(std::string_view source, std::string_view other) {
  const Strings ours = split_lines(source);
  const Strings theirs = split_lines(other);
  if (ours == theirs) return 0;
  const auto same = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  return static_cast<int>(std::min(same + 1, std::ssize(ours)));
}

}  // namespace hostside
