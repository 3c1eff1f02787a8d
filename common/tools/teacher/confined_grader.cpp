#include "common/tools/teacher/confined_grader.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "common/course/starter.hpp"
#include "common/support/error.hpp"
#include "common/support/process_tree.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/teacher/student_view.hpp"
#include "common/tools/teacher/worker.hpp"
#include "common/tools/teacher/worker_mark.hpp"

namespace hostside::cli {
namespace {

Sandbox make_sandbox(const Recipe& recipe, SandboxUse use, const fs::path& view,
                     const fs::path& submissions) {
  Paths readable = tools_of(recipe);
  readable.push_back(view);
  Paths hidden = {submissions, recipe.source_dir, recipe.build_dir};
  if (const char* home = std::getenv("HOME")) hidden.emplace_back(home);
  if (const passwd* user = getpwuid(getuid())) hidden.emplace_back(user->pw_dir);
  return {recipe, use, readable, hidden};
}

void tell_confinement(const Sandbox& sandbox) {
  if (sandbox.is_on()) {
    tell("Each answer is compiled and run under limits, in a bubblewrap sandbox.");
  } else {
    tell(fmt::format(
        "NO SANDBOX: {}.\nAnswers run under limits, but can use the network, and can read and "
        "change all that you can.",
        sandbox.why_off()));
  }
  if (!can_see_descendants()) {
    tell(
        "This kernel does not list a process's children, so processes are not counted, and memory "
        "is limited only for each test's own process.");
  }
}

Mark mark_from(const QuotaOutcome& outcome, const Exercise& exercise) {
  if (const std::optional<Overrun>& overrun = outcome.overrun) {
    return zero_mark(exercise, overrun->status, overrun->rule, overrun->message);
  }
  const std::string output = trim(outcome.output);
  if (std::optional<Mark> mark = decode_mark(output.substr(output.rfind('\n') + 1), exercise)) {
    return *mark;
  }
  return zero_mark(exercise, Status::not_graded, Rule::course_error,
                   trim("grading ended with no result\n" + shorten(output, 1000)));
}

}  // namespace

ConfinedGrader::ConfinedGrader(const Recipe& recipe, const Exercises& exercises,
                               GradeOptions options, SandboxUse use, const fs::path& submissions)
    : recipe_(recipe),
      options_(std::move(options)),
      grader_(recipe, exercises),
      view_(recipe.scratch_dir()) {
  write_student_view(recipe, view_.path());
  grader_.tests_of(exercises.front());  // waits for the build: a sandbox shows only what exists
  sandbox_ = make_sandbox(recipe, use, view_.path(), submissions);
  tell_confinement(sandbox_);
}

std::optional<Mark> ConfinedGrader::grade(const HandedIn& handed_in, Deadline deadline) {
  Answer answer = handed_in.answer;
  const Exercise& exercise = answer.exercise;
  if (answer.problem == Answer::Problem::missing) {
    return zero_mark(exercise, Status::not_submitted, Rule::missing_file,
                     "no " + exercise.file + " was handed in");
  }
  if (answer.problem != Answer::Problem::none) {
    // There is nothing to run. The student knows the file by its place in the course.
    answer.file = recipe_.source_dir / exercise.student_file();
    return mark_of(grader_.grade(answer, options_), recipe_);
  }
  std::optional<Mark> mark = grade_once(exercise, answer.source, handed_in.headers, deadline);
  if (mark && mark->score.status != Status::passed && !mark->is_excused)
    require_solution_passes(exercise, deadline);
  return mark;
}

std::optional<Mark> ConfinedGrader::grade_once(const Exercise& exercise, const std::string& source,
                                               const OwnHeaders& headers, Deadline deadline) {
  // A grading that is stopped at its deadline must not be remembered.
  if (deadline != no_deadline) return run_worker(exercise, source, headers, deadline);
  std::unique_lock lock(mutex_);
  auto& known = by_id_and_texts_[{exercise.id(), source, headers}];
  if (!known.valid()) {
    known = std::async(std::launch::deferred, &ConfinedGrader::run_worker, this, exercise, source,
                       headers, deadline);
  }
  const auto mark = known;
  lock.unlock();
  return mark.get();
}

std::optional<Mark> ConfinedGrader::run_worker(const Exercise& exercise, const std::string& source,
                                               const OwnHeaders& headers, Deadline deadline) const {
  const AnswerModule reference = grader_.reference_of(exercise);
  if (reference.failure) {
    throw SetupError(fmt::format("The solution of {} does not build: {}", exercise.id(),
                                 reference.failure->notes.front().text));
  }
  const ScratchFolder scratch(recipe_.scratch_dir());
  const WorkerJob job{scratch.path(), view_.path()};
  write_file(job.answer(), source);
  write_own_headers(headers, exercise, job.own_headers());
  fs::copy_file(reference.file, job.reference());

  Strings arguments = {this_program(), "grade-confined-answer", exercise.id()};
  append(arguments, {job.folder, job.course});
  append(arguments, {"--seed", std::to_string(options_.seed)});
  for (const std::string& tag : options_.skip_tags) append(arguments, {"--skip-tag", tag});
  if (sandbox_.is_on()) arguments.emplace_back("--sandboxed");

  Quota quota{.deadline = deadline};
  quota.seconds += exercise.time_limit * static_cast<double>(grader_.tests_of(exercise).size());
  const QuotaOutcome outcome = run_within(quota, sandbox_.confine(arguments, job.folder));
  if (outcome.missed_deadline) return std::nullopt;
  return mark_from(outcome, exercise);
}

void ConfinedGrader::require_solution_passes(const Exercise& exercise, Deadline deadline) {
  const std::optional<Mark> mark =
      grade_once(exercise, load_versions(recipe_.source_dir, exercise).solution, {}, deadline);
  if (!mark || mark->score.status == Status::passed) return;
  throw SetupError(fmt::format(
      "{}\nThat is the course's own solution, graded as a submission. It fails, so no mark would "
      "be "
      "fair. Try ./course grade {} --solutions. If that passes, the cause is the limits or the "
      "sandbox: see docs/teaching.md.",
      mark->verdict, exercise.id()));
}

}  // namespace hostside::cli
