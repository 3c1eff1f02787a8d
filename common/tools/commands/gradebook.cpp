#include "common/tools/commands/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/course/selection.hpp"
#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/teacher/class_export.hpp"
#include "common/tools/teacher/confined_grader.hpp"
#include "common/tools/teacher/csv.hpp"
#include "common/tools/teacher/remarks.hpp"
#include "common/tools/teacher/reports.hpp"

namespace hostside::cli {
namespace {

struct GradebookOptions {
  fs::path submissions;
  std::string csv;      ///< stdout, if empty
  std::string reports;  ///< none, if empty
  Confinement confinement;
};

ReportFiles reports_in(const GradebookOptions& options, const std::string& submission) {
  if (options.reports.empty()) return {};
  const fs::path folder = fs::path(options.reports) / submission;
  return {folder / "junit.xml", folder / "results.json", folder / "feedback.txt"};
}

void require_outputs(const GradebookOptions& options, const Roll& roll) {
  std::error_code ignored;
  if (fs::equivalent(options.reports, options.submissions, ignored) ||
      fs::equivalent(options.reports, roll.folder, ignored)) {
    throw SetupError("--reports would write into the submissions. Name another folder.");
  }
  if (fs::equivalent(options.csv, options.submissions, ignored)) {
    throw SetupError("--csv would replace the submissions. Name another file.");
  }
  require_writable_file(options.csv);
  for (const auto& [name, entries] : roll.entries_by_student)
    reports_in(options, name).require_writable();
}

struct ClassSubmissions {
  Strings students;
  std::vector<Submission> submissions;  ///< in the same order
  Strings remarks;                      ///< what the teacher must look at
};

/// Nothing that it unpacks is left on the disk while answers run.
ClassSubmissions read_class(const Recipe& recipe, const GradebookOptions& options,
                            const Exercises& exercises) {
  const ClassExport exported(recipe, options.submissions, {options.csv, options.reports});
  const Roll& roll = exported.roll();
  require_outputs(options, roll);
  ClassSubmissions read;
  for (const std::string& name : roll.strays) {
    read.remarks.push_back(legible_name(name) +
                           ": left out, because it is not a folder and its name gives no student.");
  }
  for (const auto& [student, entries] : roll.entries_by_student) {
    read.students.push_back(student);
    read.submissions.push_back(read_submission(recipe, exercises, roll.folder, entries));
  }
  return read;
}

std::string result_in_words(const Submission& submission, const Marks& marks) {
  const bool has_no_answer = std::ranges::all_of(
      marks, [](const Mark& mark) { return mark.score.status == Status::not_submitted; });
  if (has_no_answer && submission.remarks.empty()) return "handed in nothing";
  return fmt::format("{} of {} points", total_of(marks, &Score::points),
                     total_of(marks, &Score::max_points));
}

}  // namespace

int gradebook_command(const Recipe& recipe, Arguments& arguments) {
  GradebookOptions options;
  GradeOptions grading;
  arguments.add_text("--csv", "FILE", options.csv, "Write the CSV here, not to stdout");
  arguments.add_text("--reports", "DIR", options.reports, "Write each student's reports here");
  add_seed(arguments, grading.seed);
  add_skip_tag(arguments, grading.skip_tags);
  options.confinement.add_options(arguments);
  const Strings words = arguments.parse("DIR|ZIP [WHAT]");
  options.submissions = words[0];

  const Exercises exercises = select_several(load_exercises(recipe.source_dir), words[1]);
  ClassSubmissions read = read_class(recipe, options, exercises);
  std::vector<GradebookRow> rows;
  rows.reserve(read.students.size());
  for (const std::string& name : read.students) rows.push_back({name, Marks(exercises.size())});

  ConfinedGrader grader(recipe, exercises, grading, options.confinement.sandbox,
                        options.submissions);
  const std::size_t each = exercises.size();
  const auto grade = [&](std::size_t i) {
    rows[i / each].marks[i % each] =
        grader.grade(read.submissions[i / each].answers[i % each]).value();
  };
  const auto announce = [&](std::size_t i) {
    if (i % each + 1 < each) return;
    auto& [name, marks] = rows[i / each];
    const Submission& submission = read.submissions[i / each];
    for (const std::string& remark : remarks_for_teacher(submission, marks)) {
      read.remarks.push_back(fmt::format("{}: {}", legible_name(name), remark));
    }
    add_remarks_for_student(submission, marks);
    reports_in(options, name).write(marks);
    tell(fmt::format("[{}/{}] {}: {}", i / each + 1, rows.size(), legible_name(name),
                     result_in_words(submission, marks)));
  };
  run_in_parallel(rows.size() * each, options.confinement.jobs, grade, announce);

  if (options.csv.empty()) {
    print(gradebook_csv(exercises, rows));
  } else {
    write_file_durably(fs::absolute(options.csv), gradebook_csv(exercises, rows));
  }
  tell_remarks(read.remarks);
  return read.remarks.empty() ? exit_passed : exit_failed;
}

}  // namespace hostside::cli
