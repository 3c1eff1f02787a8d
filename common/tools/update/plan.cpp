#include "common/tools/update/plan.hpp"

#include <set>

#include "common/course/source_text.hpp"
#include "common/course/starter.hpp"
#include "common/support/error.hpp"
#include "common/tools/update/part_merge.hpp"

namespace hostside::cli {
namespace {

bool same_text(const std::optional<TreeFile>& a, const std::optional<TreeFile>& b) {
  return a && b && a->is_link == b->is_link && plain_text(a->content) == plain_text(b->content);
}

std::optional<MergedText> merge_file(const Change& change, const std::optional<TreeFile>& older,
                                     const fs::path& scratch) {
  const auto is_link = [](const std::optional<TreeFile>& file) { return file && file->is_link; };
  if (is_link(change.before) || is_link(older) || is_link(change.after)) return std::nullopt;
  const auto text_of = [](const std::optional<TreeFile>& file) {
    return file ? plain_text(file->content) : "";
  };
  const ThreeTexts texts{text_of(change.before), text_of(older), text_of(change.after)};
  const bool is_in_lessons = change.path.starts_with("lessons/");
  if (is_in_lessons && change.path.ends_with("/lesson.toml")) return merge_exercise_list(texts);
  if (!older || !change.after) return std::nullopt;
  if (std::optional<std::string> text = merge_lines(texts, scratch)) return MergedText{*text};
  if (is_in_lessons && change.path.ends_with(".md")) return merge_sections(texts, scratch);
  return std::nullopt;
}

/// For a file that the student and the course have both changed.
Change reconcile(Change change, const std::optional<TreeFile>& older, const fs::path& scratch) {
  if (std::optional<MergedText> merged = merge_file(change, older, scratch)) {
    change.kind = merged->conflicts.empty() ? Change::Kind::merged : Change::Kind::kept;
    change.conflicts = std::move(merged->conflicts);
    change.after = TreeFile{saved_like(change.before->content, merged->text),
                            change.after && change.after->executable};
  } else if (change.path.starts_with("lessons/") || change.before->is_link) {
    change.kind = change.after ? Change::Kind::kept : Change::Kind::orphaned;
    change.after = change.before;
  } else {
    // The rest of the newer course may not build with an older file.
    change.kind = Change::Kind::replaced;
  }
  return change;
}

}  // namespace

bool is_passed_answer(const Progress& progress, const fs::path& path, std::string_view bytes) {
  const Progress::Entry* const entry = progress.find(path.parent_path().filename() / path.stem());
  return entry != nullptr && entry->score.status == Status::passed &&
         entry->hash == content_hash(normalise_source(bytes));
}

std::string path_beside(const fs::path& path) {
  // Outside lessons/, the build would compile a file that ends in .cpp.
  const bool is_program =
      *path.begin() == "lessons" && (path.extension() == ".cpp" || path.extension() == ".cu");
  return is_program ? new_starter_path(path).string() : path.string() + ".new";
}

Plan plan_update(const Releases& releases, const Progress& progress, const fs::path& folder,
                 const fs::path& scratch) {
  std::set<std::string> paths;
  for (const auto& [path, file] : releases.older) paths.insert(path);
  for (const auto& [path, file] : releases.newer) paths.insert(path);

  Plan plan;
  for (const std::string& path : paths) {
    const std::optional<TreeFile> older = find_in(releases.older, path);
    const std::optional<TreeFile> newer = find_in(releases.newer, path);
    if (older == newer) continue;
    Change change{.path = path, .before = read_tree_file(folder / path), .after = newer};
    if (change.before == newer) continue;
    if (newer && newer->is_link && fs::is_directory(fs::symlink_status(folder / path))) {
      throw SetupError(path + " is a folder here, and a symbolic link in the newer course.");
    }

    const std::string beside = path_beside(path);
    if (!change.before) {
      if (older) change.kind = Change::Kind::restored;
    } else if (same_text(change.before, older) || same_text(change.before, newer)) {
      if (!newer && is_exercise_in(releases.older, path)) {
        change.kind = Change::Kind::exercise_removed;
      }
    } else if (is_exercise_in(releases.newer, path) &&
               is_passed_answer(progress, path, try_read_file(folder / path).value_or(""))) {
      change.kind = Change::Kind::passed;
      change.after = change.before;
    } else {
      change = reconcile(change, older, scratch);
    }
    plan.push_back(change);

    const std::optional<TreeFile> left_beside = read_tree_file(folder / beside);
    if (change.kind == Change::Kind::kept && newer) {
      plan.push_back({Change::Kind::beside, beside, left_beside, newer});
    } else if (same_text(left_beside, older)) {
      // An earlier update left it there, and it is now out of date.
      plan.push_back({Change::Kind::beside, beside, left_beside, std::nullopt});
    }
  }
  return plan;
}

}  // namespace hostside::cli
