#include "common/tools/submission/likeness.hpp"

#include <algorithm>

#include "common/course/source_text.hpp"

namespace hostside::cli {
namespace {

/// A text's lines in two lists, without any spacing.
struct CodeAndComments {
  Strings code;
  Strings comments;
};

CodeAndComments separate_comments(const std::string& text) {
  CodeAndComments parts;
  for (std::string line : split_lines(normalise_source(text))) {
    std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
    std::size_t comment = line.find("//");
    if (line.find('"') < comment) comment = std::string::npos;  // it may be in a string
    parts.code.push_back(line.substr(0, comment));
    if (comment != std::string::npos) parts.comments.push_back(line.substr(comment + 2));
  }
  return parts;
}

/// Whether the solution adds at least `least_bytes` to the starter, and the answer has all of it.
bool has_all_additions(const Strings& answer, Strings solution, const Strings& starter,
                       std::size_t least_bytes) {
  std::erase_if(solution, [&](const std::string& line) { return has(starter, line); });
  const std::string whole = join(answer, "");
  return join(solution, "").size() >= least_bytes &&
         std::ranges::all_of(solution, [&](const auto& line) { return contains(whole, line); });
}

}  // namespace

bool has_same_code(const std::string& one, const std::string& other) {
  return join(separate_comments(one).code, "") == join(separate_comments(other).code, "");
}

bool has_starter_branches(const std::string& text) {
  return std::ranges::any_of(split_lines(text), [](const std::string& line) {
    return trim(line).starts_with("#if") && has_word(line, "STARTER");
  });
}

bool copies_solution(const std::string& text, const Versions& versions) {
  // A few lines of code have only one natural form. A sentence has many.
  constexpr std::size_t least_code_bytes = 400;
  constexpr std::size_t least_comment_bytes = 20;
  const CodeAndComments answer = separate_comments(text);
  const CodeAndComments solution = separate_comments(versions.solution);
  const CodeAndComments starter = separate_comments(versions.starter);
  return has_starter_branches(text) ||
         has_all_additions(answer.code, solution.code, starter.code, least_code_bytes) ||
         has_all_additions(answer.comments, solution.comments, starter.comments,
                           least_comment_bytes);
}

}  // namespace hostside::cli
