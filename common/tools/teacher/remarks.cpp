#include "common/tools/teacher/remarks.hpp"

#include <fmt/format.h>

#include "common/support/terminal.hpp"
#include "common/tools/teacher/csv.hpp"

namespace hostside::cli {
namespace {

/// Whether something other than the answer's own code may have cost the points.
bool may_be_right(const HandedIn& handed_in, const Mark& mark) {
  const Answer::Problem problem = handed_in.answer.problem;
  // These are the compiler's words for a header that it cannot find.
  const bool lacks_header = mark.score.status == Status::build_error &&
                            contains(mark.first_cause().message, "No such file or directory");
  return mark.is_undecided() || lacks_header ||
         (problem != Answer::Problem::none && problem != Answer::Problem::missing);
}

}  // namespace

Strings remarks_for_teacher(const Submission& submission, const Marks& marks) {
  Strings remarks = submission.remarks;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const HandedIn& handed_in = submission.answers[i];
    const Score& score = marks[i].score;
    if (handed_in.uses_solution) {
      remarks.push_back(score.id + " is a copy of the reference solution, or includes it.");
    }
    if (score.status == Status::passed) continue;
    if (may_be_right(handed_in, marks[i])) {
      const std::string cause = shorten(marks[i].first_cause().message, 300);
      remarks.push_back(
          fmt::format("{} got {}, but may be right: {}", score.id,
                      score.points == 0 ? "no points" : counted(score.points, "point"),
                      replace_all(cause, "\n", " ")));
    }
    for (const std::string& cause : handed_in.possible_causes) {
      remarks.push_back(fmt::format("{} did not pass. {}", score.id, cause));
    }
  }
  for (std::string& remark : remarks) remark = legible_name(remark);
  return remarks;
}

void add_remarks_for_student(const Submission& submission, Marks& marks) {
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i].score.status == Status::passed) continue;
    Strings remarks = submission.answers[i].possible_causes;
    append(remarks, submission.remarks);
    for (const std::string& remark : remarks) {
      marks[i].verdict += wrap("Note: " + legible_name(remark), "  ", Style{}.width);
    }
  }
}

void tell_remarks(const Strings& remarks) {
  if (!remarks.empty()) tell("\nLook at these yourself:\n  " + join(remarks, "\n  "));
}

}  // namespace hostside::cli
