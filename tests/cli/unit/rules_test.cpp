#include "common/sim/rules.hpp"

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>

#include "common/course/lesson_pages.hpp"
#include "common/support/files.hpp"

namespace hostside::cli {

TEST_CASE("each section that a rule sends a student to is in its lesson") {
  for (const RuleEntry& rule : rule_table) {
    if (rule.lesson.empty()) continue;
    INFO(rule.name << " cites " << rule.lesson << " at " << rule.section);
    CHECK(pages_with_heading(CHECKOUT_DIR, rule.lesson, std::string(rule.section)).size() == 1);
  }
}

TEST_CASE("the manual's table of rules is the code's") {
  std::string table = "| rule | what happened |\n|---|---|\n";
  for (const RuleEntry& rule : rule_table) {
    if (!rule.name.empty()) table += fmt::format("| `{}` | {} |\n", rule.name, rule.explanation);
  }
  INFO("docs/supported.md must hold this:\n" << table);
  CHECK(contains(read_file(CHECKOUT_DIR "/docs/supported.md"), table + '\n'));
}

}  // namespace hostside::cli
