#include "common/tools/teacher/worker.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstring>

#include "common/course/selection.hpp"
#include "common/support/process_tree.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/teacher/quota.hpp"
#include "common/tools/teacher/worker_mark.hpp"

namespace hostside::cli {
namespace {

/// These hold between two looks at the quota. They are above it, so that it gives the verdict.
void set_kernel_limits(bool sandboxed) {
  const Quota quota;
  const rlimit file_size{2 * quota.disk_bytes, 2 * quota.disk_bytes};
  setrlimit(RLIMIT_FSIZE, &file_size);

  // Elsewhere the kernel counts all of the user's threads, those of other answers too.
  utsname system{};
  if (sandboxed && uname(&system) == 0 && strverscmp(system.release, "5.14") >= 0) {
    const rlimit threads{2 * quota.threads, 2 * quota.threads};
    setrlimit(RLIMIT_NPROC, &threads);
  }
}

/// With a module cache of its own, and with the student's view ahead of the real course.
Recipe recipe_for(const WorkerJob& job, Recipe recipe) {
  recipe.source_dir = job.course;
  recipe.build_dir = job.folder;
  recipe.cache_dir = job.folder / "modules";
  for (Strings* command : {&recipe.compile_cpp, &recipe.compile_cu}) {
    command->insert(command->begin() + 1, "-I" + job.course.string());
  }
  return recipe;
}

}  // namespace

void work_on(const WorkerJob& job, const Recipe& recipe, const std::string& exercise_id,
             GradeOptions grading) {
  set_kernel_limits(job.sandboxed);
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // so that an orphan still counts, and can be found

  const Recipe own = recipe_for(job, recipe);
  const Exercise exercise = select_exercises(load_exercises(own.source_dir), exercise_id).front();
  const Answer answer{.exercise = exercise,
                      .origin = Answer::Origin::submission,
                      .file = own.source_dir / exercise.student_file(),
                      .own_headers = job.own_headers(),
                      .source = read_file(job.answer())};
  grading.backend = Backend::sim;
  grading.one_test_at_a_time = true;
  const Result result = Grader(own, exercise, job.reference()).grade(answer, grading);

  kill_descendants(getpid());
  print('\n' + encode_mark(mark_of(result, own)));
}

}  // namespace hostside::cli
