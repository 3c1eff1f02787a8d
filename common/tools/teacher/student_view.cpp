#include "common/tools/teacher/student_view.hpp"

#include "common/course/lesson_pages.hpp"
#include "common/course/starter.hpp"
#include "common/tools/submission/own_headers.hpp"

namespace hostside::cli {

// Each right answer is replaced and not just left out. Without a sandbox, an #include would
// otherwise find the file in the real course.
void write_student_view(const Recipe& recipe, const fs::path& folder) {
  for (const char* part : {"lessons", "tests/lessons"}) {
    for (const auto& entry : fs::recursive_directory_iterator(recipe.source_dir / part)) {
      if (!entry.is_regular_file()) continue;
      const fs::path file = entry.path().lexically_relative(recipe.source_dir);
      if (is_known_answer_path(file)) {
        write_file(folder / file, "");
      } else if (file.filename() == "lesson.toml" ||
                 has({".hpp", ".h", ".cuh"}, file.extension().string())) {
        write_file(folder / file, read_file(entry));
      }
    }
  }
  for (const Exercise& exercise : load_exercises(recipe.source_dir)) {
    const std::string starter = load_versions(recipe.source_dir, exercise).starter;
    write_file(folder / exercise.student_file(), starter);
    write_file(folder / exercise.solution_file(), starter);
    for (const fs::path& page : lesson_pages(recipe.source_dir, exercise.lesson)) {
      if (fs::exists(folder / page)) continue;
      write_file(folder / page, try_read_file(recipe.source_dir / page).value_or(""));
    }
  }
}

}  // namespace hostside::cli
