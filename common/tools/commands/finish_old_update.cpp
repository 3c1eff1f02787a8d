// Releases that kept no record of themselves updated answers that had passed. They merged the new
// starter into the answer, which cost its pass, or they put the new starter beside it. The ./course
// script runs this command once after such an update, to undo both.

#include <fmt/format.h>

#include "common/course/source_text.hpp"
#include "common/course/starter.hpp"
#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/commands/commands.hpp"
#include "common/tools/update/course_copy.hpp"
#include "common/tools/update/plan.hpp"
#include "common/tools/update/text_merge.hpp"

namespace hostside::cli {
namespace {

/// Puts back the answer that passed, but only if the student has not changed the merged file.
bool undo_merge(const CourseCopy& copy, const Progress& progress, const Exercise& exercise,
                const fs::path& scratch) {
  const fs::path backup = copy.backup_folder(copy.last_update());
  const fs::path file = copy.root / exercise.student_file();
  const std::optional<std::string> answer = try_read_file(backup / exercise.student_file());
  if (!answer || !is_passed_answer(progress, file, *answer) ||
      !fs::exists(backup / exercise.solution_file())) {
    return false;
  }
  const std::optional<std::string> merged =
      merge_lines({plain_text(*answer), load_versions(backup, exercise).starter,
                   load_versions(copy.root, exercise).starter},
                  scratch);
  if (!merged || try_read_file(file) != saved_like(*answer, *merged)) return false;
  write_file_durably(file, *answer);
  return true;
}

}  // namespace

int finish_old_update_command(const Recipe& recipe, Arguments& arguments) {
  arguments.parse("");
  const CourseCopy copy{recipe.source_dir, recipe.state_dir()};
  const FileLock one_update(copy.state / "update.lock");
  const ScratchFolder scratch(recipe.scratch_dir());
  const Progress progress(copy.state);
  std::size_t restored = 0;
  std::size_t removed = 0;
  for (const Exercise& exercise : load_exercises(copy.root)) {
    const fs::path file = copy.root / exercise.student_file();
    if (undo_merge(copy, progress, exercise, scratch.path())) ++restored;
    if (is_passed_answer(progress, file, try_read_file(file).value_or("")) &&
        remove_new_starter(copy.root, exercise)) {
      ++removed;
    }
  }
  if (restored + removed > 0) {
    tell(fmt::format("Answers that have passed need no new starter. Removed {}, and undid {}.",
                     counted(removed, ".new file"), counted(restored, "merge")));
  }
  return exit_passed;
}

}  // namespace hostside::cli
