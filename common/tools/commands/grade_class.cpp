// `grade` with a teacher's options, and the worker that it starts for each confined answer.

#include "common/cli/commands/grade.hpp"
#include "common/course/selection.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/commands/commands.hpp"
#include "common/tools/commands/grade_in_gdb.hpp"
#include "common/tools/teacher/confined_grader.hpp"
#include "common/tools/teacher/remarks.hpp"
#include "common/tools/teacher/reports.hpp"
#include "common/tools/teacher/time_sharing.hpp"
#include "common/tools/teacher/worker.hpp"
#include "common/tools/teacher/worker_mark.hpp"

namespace hostside::cli {
namespace {

Deadline deadline_of(const GradeRequest& request) {
  constexpr std::uint64_t year = std::uint64_t{365} * 24 * 3600;
  if (request.time_limit == 0 || request.time_limit > year) return no_deadline;
  return Deadline::clock::now() + std::chrono::seconds(request.time_limit);
}

Mark out_of_time_mark(const Exercise& exercise) {
  return zero_mark(exercise, Status::not_graded, Rule::timeout,
                   "the time for the whole submission ran out. This answer may be right. Fix or "
                   "leave out each answer that hangs, and hand in the submission again.");
}

Marks grade_confined(const Recipe& recipe, const GradeRequest& request,
                     const Submission& submission, Deadline end) {
  const Exercises& exercises = request.exercises;
  if (request.grading.backend == Backend::gpu) {
    throw SetupError("--confined grades on the simulator only. Leave out --backend gpu.");
  }
  ConfinedGrader grader(recipe, exercises, request.grading, request.confinement.sandbox,
                        request.source.from);
  Marks marks(exercises.size());
  const auto jobs =
      static_cast<unsigned>(std::min<std::uint64_t>(request.confinement.jobs, marks.size()));
  share_time(marks.size(), jobs, end, [&](std::size_t i, Deadline deadline) {
    const std::optional<Mark> mark = grader.grade(submission.answers[i], deadline);
    marks[i] = mark.value_or(out_of_time_mark(exercises[i]));
    return mark.has_value();
  });
  add_remarks_for_student(submission, marks);
  for (const Mark& mark : marks) {
    if (!request.json) print(mark.verdict);
  }
  return marks;
}

Marks grade_unconfined(const Recipe& recipe, const GradeRequest& request,
                       const Submission& submission) {
  std::vector<Answer> answers;
  answers.reserve(submission.answers.size());
  for (const HandedIn& handed_in : submission.answers)
    answers.push_back(with_own_headers(recipe, handed_in));
  return grade_here(recipe, request, answers);
}

Marks grade_submission(const Recipe& recipe, const GradeRequest& request) {
  const Deadline end = deadline_of(request);
  const Submission submission = read_submission(recipe, request.exercises, request.source.from);
  Marks marks = request.confined ? grade_confined(recipe, request, submission, end)
                                 : grade_unconfined(recipe, request, submission);
  tell_remarks(remarks_for_teacher(submission, marks));
  return marks;
}

}  // namespace

int grade_for_teacher_command(const Recipe& recipe, Arguments& arguments) {
  GradeRequest request = parse_grade_request(arguments);
  request.exercises = select_several(load_exercises(recipe.source_dir), request.what);
  if (request.gdb) return debug_first_failure(recipe, request);
  const ReportFiles reports{request.junit, request.gradescope};
  reports.require_writable();
  const Marks marks =
      request.source.from.empty() ? grade_here(recipe, request) : grade_submission(recipe, request);
  reports.write(marks);
  return conclude_grading(request, marks);
}

int worker_command(const Recipe& recipe, Arguments& arguments) {
  GradeOptions grading;
  WorkerJob job;
  add_seed(arguments, grading.seed);
  add_skip_tag(arguments, grading.skip_tags);
  arguments.add_flag("--sandboxed", job.sandboxed, "");
  const Strings words = arguments.parse("EXERCISE JOB COURSE");
  job.folder = words[1];
  job.course = words[2];
  work_on(job, recipe, words[0], grading);
  return exit_passed;
}

}  // namespace hostside::cli
