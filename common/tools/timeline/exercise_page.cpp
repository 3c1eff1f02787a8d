#include "common/tools/timeline/exercise_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/tools/timeline/captions.hpp"
#include "common/tools/timeline/html.hpp"
#include "common/tools/timeline/page.hpp"

namespace hostside::cli {
namespace {

std::string test_html(Status status, const std::string& name, const std::string& body, bool open) {
  const std::string word(name_of(status));
  const std::string label = element("span", "status " + word, replace_all(word, "_", " "));
  return element("details", "", element("summary", "", label + html_sentence(name)) + body,
                 open ? " open" : "") +
         '\n';
}

std::string output_html(const std::string& output) {
  if (trim(output).empty()) return {};
  return element("pre", "", element("b", "", "It printed:\n") + markup_text(shorten(output, 4000)));
}

std::string tests_html(TracedAnswer& yours, TracedAnswer* solution, const estimate::Card& card) {
  const std::vector<TestResult>& tests = yours.result().tests;
  const TestResult* failure = yours.result().first_failure();
  std::string links = "Tests";
  std::string html;
  for (std::size_t i = 0; i < tests.size(); ++i) {
    const std::string anchor = fmt::format("test-{}", i + 1);
    links += element("a", "status " + std::string(name_of(tests[i].status)), std::to_string(i + 1),
                     attribute("href", '#' + anchor) + attribute("title", tests[i].test.name));
    const AnnotatedTrace run = yours.run_of(tests[i]);
    const std::string panels =
        solution != nullptr && i < solution->result().tests.size()
            ? compared_panels(run, solution->run_of(solution->result().tests[i]), anchor, card)
            : panel(solution != nullptr ? "Your code" : "The solution", run, anchor, card);
    // A browser opens a closed test to show the target of a link.
    const std::string body =
        element("div", "test", remark_list(run, anchor) + panels, attribute("id", anchor));
    html += test_html(tests[i].status, fmt::format("{}. {}", i + 1, tests[i].test.name),
                      body + output_html(tests[i].output),
                      failure != nullptr ? failure == &tests[i] : i == 0);
  }
  html = element("nav", "", links) + html;
  if (yours.result().cut_off == 0) return html;
  return html +
         element("p", "notice", counted(yours.result().cut_off, "test") + " not run after that.");
}

/// Takes the place of an older drawing, which a browser would otherwise go on showing.
std::string not_run_html(const TracedAnswer& yours) {
  const TestResult& failure = yours.result().tests.front();
  return test_html(failure.status, "No test could run, so there is nothing to draw.",
                   element("div", "remark", remark_html(yours.remarks_of(failure).front())), true);
}

}  // namespace

std::string draw_exercise(const Recipe& recipe, TracedExercise& exercise,
                          const estimate::Card& card) {
  auto& [grader, yours, solution] = exercise;
  const Answer& answer = yours.result().answer;
  const std::string subtitle = fmt::format("{} on the simulator, with --seed {}",
                                           recipe.display_path(answer.file), yours.result().seed);
  const std::string body = yours.has_run()
                               ? tests_html(yours, solution ? &*solution : nullptr, card)
                               : not_run_html(yours);
  return timeline_page(answer.exercise.id(), subtitle, body);
}

}  // namespace hostside::cli
