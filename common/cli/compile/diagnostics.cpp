#include "common/cli/compile/diagnostics.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "common/support/text.hpp"

namespace hostside::cli {
namespace {

/// g++ writes "file:12:5: error: text", and nvcc "file(12): error #20-D: text".
std::optional<std::string> message_of(const std::string& line,
                                      std::initializer_list<const char*> kinds) {
  if (line.starts_with(' ')) return std::nullopt;  // quoted source
  for (const std::string kind : kinds) {
    for (const char* follower : {":", " #"}) {
      const std::size_t at = line.find(": " + kind + follower);
      if (at != std::string::npos) return trim(line.substr(line.find(':', at + 1) + 1));
    }
  }
  return std::nullopt;
}

std::optional<std::string> error_of(const std::string& line) {
  return message_of(line, {"error", "fatal error", "catastrophic error"});
}

bool starts_diagnostic(const std::string& line) {
  return error_of(line) || message_of(line, {"warning"});
}

/// The line of `file` that this line of output mentions.
int line_mentioned(const std::string& text, const std::string& file) {
  const std::size_t at = text.find(file);
  if (at == std::string::npos) return 0;
  const auto number_at = [&](std::size_t start) {
    return static_cast<int>(std::strtol(text.c_str() + start, nullptr, 10));
  };
  const std::size_t end = at + file.size();
  if (text[end] == ':' || text[end] == '(') return number_at(end + 1);
  const std::size_t spelt_out = text.rfind("line ", at);  // nvcc: "at line 12 of file"
  return spelt_out == std::string::npos ? 0 : number_at(spelt_out + 5);
}

/// For a message with no file and line, such as one from ptxas.
std::string likeliest_error(const Strings& lines) {
  for (const std::string& line : lines) {
    if (contains(line, "error") || contains(line, "fatal")) return trim(line);
  }
  return lines.empty() ? "the compiler failed and gave no reason" : lines.front();
}

}  // namespace

CompileError first_compile_error(const std::string& output, const std::string& file) {
  const Strings lines = split_lines(output);
  const auto error =
      std::ranges::find_if(lines, [](const auto& line) { return error_of(line).has_value(); });
  if (error == lines.end()) return {.notes = {{likeliest_error(lines)}}};

  Note first{.text = error_of(*error).value_or(""), .line = line_mentioned(*error, file)};
  const bool in_answer = first.line != 0;
  // In a template, g++ has said just before where it was "required from".
  int used_at = 0;
  for (auto before = error; before != lines.begin();) {
    --before;
    if (starts_diagnostic(*before) || message_of(*before, {"note"})) break;
    if (first.line == 0) first.line = line_mentioned(*before, file);
    if (contains(*before, "required from here")) used_at = line_mentioned(*before, file);
  }

  constexpr std::size_t most_related = 2;
  std::vector<Note> notes;
  for (auto after = error + 1; after != lines.end() && !starts_diagnostic(*after); ++after) {
    const int line = line_mentioned(*after, file);
    if (first.line == 0) first.line = line;
    // nvcc says it afterwards, and does not name the file again if it is the same.
    if (const std::size_t at = after->rfind("\" at line "); at != std::string::npos) {
      const bool same_file = in_answer && after->find(" of ", at) == std::string::npos;
      used_at = same_file ? line_mentioned(*after + " of " + file, file) : line;
    }
    const std::optional<std::string> text = message_of(*after, {"note"});
    if (line != 0 && text && !contains(*text, "of macro") && notes.size() < most_related) {
      notes.push_back({.text = *text, .line = line});
    }
  }
  if (used_at != 0 && used_at != first.line) {
    notes.insert(notes.begin(),
                 {.text = "that error is in a template, which is used here", .line = used_at});
  }
  notes.insert(notes.begin(), first);
  return {notes, in_answer};
}

std::vector<Note> compile_warnings(const std::string& output, const std::string& file) {
  std::vector<Note> warnings;
  for (const std::string& line : split_lines(output)) {
    const std::optional<std::string> text = message_of(line, {"warning"});
    if (!text || !line.starts_with(file) || contains(*text, "-Wunused") ||
        contains(*text, "never referenced") || contains(*text, "never used")) {
      continue;
    }
    // nvcc compiles a file once for the host and once for the device.
    const Note warning{.text = *text, .line = line_mentioned(line, file)};
    const auto is_same = [&](const Note& other) {
      return other.line == warning.line && other.text == warning.text;
    };
    if (std::ranges::none_of(warnings, is_same)) warnings.push_back(warning);
  }
  return warnings;
}

Note first_undefined_name(const std::string& output, const std::string& file) {
  constexpr std::string_view marker = "undefined reference to `";
  for (const std::string& line : split_lines(output)) {
    const std::size_t at = line.find(marker);
    if (at == std::string::npos) continue;
    const std::size_t start = at + marker.size();
    return {.text = line.substr(start, line.rfind('\'') - start),
            .line = line_mentioned(line, file)};
  }
  return {};
}

}  // namespace hostside::cli
