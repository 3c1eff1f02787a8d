#include "common/tools/submission/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "common/tools/submission/file_names.hpp"
#include "common/tools/submission/likeness.hpp"

namespace hostside::cli {
namespace {

using FileList = std::vector<const SubmittedFile*>;

std::string paths_in_words(const FileList& files) {
  constexpr std::size_t most = 5;
  Strings paths;
  for (const SubmittedFile* file : files) {
    if (paths.size() < most) paths.push_back(file->path);
  }
  return join(paths, ", ") +
         (files.size() > most ? fmt::format(" and {} more", files.size() - most) : "");
}

bool has_source_extension(const SubmittedFile& file) {
  return has({".cpp", ".cu", ".cc", ".cxx", ".c", ".txt"},
             lowercase(file.path.extension().string()));
}

bool is_untouched(const SubmittedFile& file, const std::string& starter) {
  const std::string text = file.text();
  return file.problem == Answer::Problem::none &&
         (has_same_code(text, starter) || has_same_code(text, ""));
}

class SubmissionReader {
 public:
  SubmissionReader(const Recipe& recipe, const fs::path& folder, const Strings& entries)
      : recipe_(recipe),
        course_(load_exercises(recipe.source_dir)),
        folder_(folder),
        files_(recipe, folder, entries) {
    submission_.remarks = files_.remarks();
    for (const SubmittedFile& file : files_.all()) {
      if (!came_with_course(file)) students_files_.push_back(&file);
    }
  }

  Submission read(const Exercises& assignment) {
    for (const Exercise& exercise : assignment) submission_.answers.push_back(answer_to(exercise));
    list_unused_files(assignment);
    return submission_;
  }

 private:
  /// A whole clone has many files with the exercises' names, the solutions among them.
  bool came_with_course(const SubmittedFile& file) const {
    if (file.in_clone.empty()) return false;
    const std::string top = *file.in_clone.begin();
    if (top == "solutions") return has_starter_branches(file.text());
    std::error_code ignored;
    return top == "common" || top == "tests" ||
           (fs::is_regular_file(recipe_.source_dir / file.in_clone, ignored) &&
            std::ranges::count(course_, file.in_clone, &Exercise::student_file) == 0);
  }

  /// The best first.
  FileList candidates_for(const Exercise& exercise, const std::string& starter) const {
    std::multimap<std::tuple<bool, bool, bool, bool, std::ptrdiff_t, int>, const SubmittedFile*>
        ranked;
    for (const SubmittedFile* file : students_files_) {
      const std::optional<int> copy = copy_number(file->name(), exercise.file);
      if (!copy) continue;
      const std::string parent = lowercase(file->path.parent_path().filename().string());
      const bool in_its_lesson = parent == lowercase(exercise.lesson);
      const bool is_for_namesake = std::ranges::any_of(course_, [&](const Exercise& other) {
        return other.file == exercise.file && lowercase(other.lesson) == parent;
      });
      if (is_for_namesake && !in_its_lesson) continue;
      ranked.emplace(
          std::tuple(is_untouched(*file, starter), file->problem != Answer::Problem::none,
                     file->in_clone != exercise.student_file(), !in_its_lesson,
                     std::distance(file->path.begin(), file->path.end()), -*copy),
          file);
    }
    FileList best;
    best.reserve(ranked.size());
    for (const auto& [rank, file] : ranked) best.push_back(file);
    return best;
  }

  Answer read_candidate(const Exercise& exercise, const SubmittedFile& file) const {
    Answer answer{
        .exercise = exercise, .origin = Answer::Origin::submission, .problem = file.problem};
    if (file.problem == Answer::Problem::none) {
      answer = read_answer(exercise, Answer::Origin::submission, file.on_disk);
    }
    answer.submission = folder_;
    answer.file = fs::absolute(folder_ / file.path).lexically_normal();
    return answer;
  }

  HandedIn answer_to(const Exercise& exercise) {
    const Versions versions = load_versions(recipe_.source_dir, exercise);
    FileList others = candidates_for(exercise, versions.starter);
    if (others.empty()) {
      lacks_an_answer_ = true;
      return {read_candidate(
          exercise, {.path = exercise.student_file(), .problem = Answer::Problem::missing})};
    }
    const SubmittedFile& file = *others.front();
    used_.insert(others.begin(), others.end());
    if (is_untouched(file, versions.starter)) lacks_an_answer_ = true;

    std::erase_if(others, [&](const SubmittedFile* other) {
      return other == &file || is_untouched(*other, versions.starter) ||
             has_same_code(other->text(), file.text());
    });
    if (!others.empty()) {
      submission_.remarks.push_back(
          fmt::format("{} has several different answers. Graded: {}. Not graded: {}.",
                      exercise.id(), file.path.string(), paths_in_words(others)));
    }

    const Includes includes = find_includes(recipe_, course_, exercise, file, files_);
    used_.insert(includes.files.begin(), includes.files.end());
    std::string all_text = file.text();
    for (const auto& [place, text] : includes.headers) all_text += '\n' + text;
    return {read_candidate(exercise, file), includes.headers, includes.possible_causes,
            includes.has_solution || copies_solution(all_text, versions)};
  }

  /// Such as predict.cpp, or the answer to an exercise that is not in the assignment.
  bool has_name_from_course(const SubmittedFile& file) const {
    const std::optional<ExportedName> exported = read_exported_name(file.name());
    const std::string name = exported ? exported->file : file.name();
    return std::ranges::any_of(course_, [&](const Exercise& exercise) {
      std::error_code ignored;
      return copy_number(file.name(), exercise.file) ||
             fs::is_regular_file(recipe_.source_dir / "lessons" / exercise.lesson / name, ignored);
    });
  }

  bool is_renamed_starter(const SubmittedFile& file) const {
    return std::ranges::any_of(course_, [&](const Exercise& exercise) {
      return name_resembles(file.name(), exercise.file) &&
             is_untouched(file, load_versions(recipe_.source_dir, exercise).starter);
    });
  }

  /// While an answer is lacking, it may be in any file: main.cpp, hw1.rar or a PDF.
  void list_unused_files(const Exercises& assignment) {
    FileList unused;
    for (const SubmittedFile* file : students_files_) {
      if (used_.contains(file) || (!used_.empty() && has_name_from_course(*file))) continue;
      if (is_renamed_starter(*file)) continue;
      const auto resembles = [&](const Exercise& exercise) {
        return name_resembles(file->name(), exercise.file);
      };
      if (lacks_an_answer_ ||
          (has_source_extension(*file) && std::ranges::any_of(assignment, resembles))) {
        unused.push_back(file);
      }
    }
    if (unused.empty() && used_.empty()) {
      for (const SubmittedFile& file : files_.all()) unused.push_back(&file);
    }
    if (unused.empty()) return;
    submission_.remarks.push_back(
        fmt::format("Not graded, because of the name or the folder: {}.", paths_in_words(unused)));
  }

  const Recipe& recipe_;
  Exercises course_;
  fs::path folder_;
  SubmittedFiles files_;
  FileList students_files_;
  std::set<const SubmittedFile*> used_;
  bool lacks_an_answer_ = false;
  Submission submission_;
};

}  // namespace

Submission read_submission(const Recipe& recipe, const Exercises& assignment,
                           const fs::path& folder, const Strings& entries) {
  return SubmissionReader(recipe, folder, entries).read(assignment);
}

Answer with_own_headers(const Recipe& recipe, const HandedIn& handed_in) {
  Answer answer = handed_in.answer;
  if (handed_in.headers.empty()) return answer;
  Strings key = {answer.exercise.id()};
  for (const auto& [place, text] : handed_in.headers) append(key, {place, content_hash(text)});
  answer.own_headers = recipe.cache_dir / ("headers-" + content_hash(join(key, "\n")));
  write_own_headers(handed_in.headers, answer.exercise, answer.own_headers);
  fs::last_write_time(answer.own_headers, fs::file_time_type::clock::now());  // see prune_cache
  return answer;
}

Answer answer_from(const Recipe& recipe, const AnswerSource& source, const Exercise& exercise) {
  if (source.from.empty()) return source.answer_in_course(recipe, exercise);
  return with_own_headers(recipe, read_submission(recipe, {exercise}, source.from).answers.front());
}

}  // namespace hostside::cli
