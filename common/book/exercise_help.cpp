#include "common/book/exercise_help.hpp"

#include <fmt/format.h>

#include "common/support/error.hpp"

namespace hostside::book {
namespace {

std::string folded(const std::string& summary, const std::string& html) {
  return fmt::format("<details><summary>{}</summary>{}</details>\n", summary, html);
}

std::size_t end_of_section(std::string_view html, std::size_t inside) {
  for (const Tag& tag : tags_of(html)) {
    if (tag.position > inside && tag.is_heading()) return tag.position;
  }
  return html.size();
}

std::string anchor_of_section(std::string_view html, std::size_t inside) {
  std::string anchor;
  for (const Tag& tag : tags_of(html.substr(0, inside))) {
    if (tag.is_heading()) anchor = tag.attribute("id");
  }
  return anchor;
}

}  // namespace

std::string add_exercise_help(Document& lesson, const Exercise& exercise,
                              const std::string& solution) {
  std::string help = R"(<aside class="help">)";
  for (std::size_t i = 0; i < exercise.hints.size(); ++i) {
    help += folded(fmt::format("Hint {}", i + 1), "<p>" + markup_text(exercise.hints[i]) + "</p>");
  }
  help += folded("Solution", code_html("cpp", solution));
  help += "</aside>";

  const std::string command = "./course grade " + exercise.id();
  for (const CodeBlock& block : code_blocks(lesson.html)) {
    if (block.language != "sh" || !has(split_lines(block.text), command)) continue;
    lesson.html.insert(end_of_section(lesson.html, block.begin), help);
    return anchor_of_section(lesson.html, block.begin);
  }
  throw SetupError(fmt::format("{} has no sh block with `{}`, so its hints have no place.",
                               lesson.path.string(), command));
}

std::string code_html(const std::string& language, const std::string& code) {
  return fmt::format(R"(<pre><code class="language-{}">{}</code></pre>)", language,
                     markup_text(code));
}

}  // namespace hostside::book
