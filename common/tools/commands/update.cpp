#include "common/tools/commands/commands.hpp"

#include <fmt/format.h>

#include "common/support/arguments.hpp"
#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/tools/update/download.hpp"
#include "common/tools/update/git_checkout.hpp"
#include "common/tools/update/journal.hpp"

namespace hostside::cli {
namespace {

struct Update {
  Releases releases;
  fs::path newer_folder;  ///< empty if there is nothing to update
  std::optional<BranchMove> move;
};

Update update_from_folder(const Recipe& recipe, const CourseCopy& copy, const fs::path& folder,
                          const fs::path& scratch) {
  return {releases_without_history(recipe, copy, read_tree(folder), scratch), folder};
}

Update update_from_git(const Recipe& recipe, const CourseCopy& copy, const Progress& progress,
                       const std::string& from, const fs::path& scratch) {
  const GitCheckout git(copy.root, scratch);
  const std::string newer = git.fetch(fs::exists(from) ? fs::absolute(from).string() : from);
  const std::string older = git.common_ancestor(newer);
  if (older == newer) return {};
  const fs::path folder = git.files_of(newer);
  if (!holds_course(folder)) throw SetupError("That repository does not hold the course.");
  // A repository made from a template, or from a ZIP, shares no commit with the course.
  if (older.empty()) return update_from_folder(recipe, copy, folder, scratch);

  Update update{
      {read_tree(git.files_of(older)), read_tree(folder)}, folder, BranchMove{git.head(), newer}};
  if (older != update.move->from) {
    update.move->to = git.merge_commit(update.releases, progress, newer);
  }
  git.require_safe_to_move_to(update.move->to);
  return update;
}

Update find_update(const Recipe& recipe, const CourseCopy& copy, const Progress& progress,
                   const std::string& from, const fs::path& scratch) {
  // A URL, or a repository with no checked-out files.
  const bool needs_git =
      fs::exists(from) ? fs::exists(fs::path(from) / "HEAD") : contains(from, ":");
  const bool is_repository = needs_git || fs::exists(fs::path(from) / ".git");
  if ((from.empty() || is_repository) && GitCheckout::is_at(copy.root)) {
    return update_from_git(recipe, copy, progress, from, scratch);
  }
  if (from.empty()) {
    throw SetupError(
        "This copy of the course is not a git clone, or git cannot read it. Name the newer "
        "course: ./course update --from URL, or ./course update --from FILE.zip");
  }
  if (needs_git) {
    clone_repository(from, scratch / "clone");
    if (!holds_course(scratch / "clone")) {
      throw SetupError("That repository does not hold the course.");
    }
    return update_from_folder(recipe, copy, scratch / "clone", scratch);
  }
  if (!fs::exists(from)) {
    throw SetupError(fmt::format("There is no file or folder {}.", printable(from)));
  }
  return update_from_folder(recipe, copy, open_download(recipe, from, scratch), scratch);
}

CourseCopy copy_to_update(const Recipe& recipe, const std::string& into) {
  if (into.empty()) return {recipe.source_dir, recipe.state_dir()};
  const fs::path root = fs::canonical(existing_folder(into));
  if (!holds_course(root)) {
    throw SetupError(fmt::format("{} is not a copy of the course.", printable(into)));
  }
  if (fs::equivalent(root, recipe.source_dir)) {
    throw SetupError("--into names the older copy. Run the ./course of the newer copy.");
  }
  return {root, root / ".course"};
}

}  // namespace

int update_command(const Recipe& recipe, Arguments& arguments) {
  std::string from;
  std::string into;
  arguments.add_text("--from", "WHERE", from,
                     "The newer course: a git URL, an archive or a folder");
  arguments.add_text("--into", "FOLDER", into, "Update the older copy in FOLDER, and not this one");
  arguments.parse("");
  const CourseCopy copy = copy_to_update(recipe, into);
  if (!into.empty() && from.empty()) from = recipe.source_dir;

  const auto say_waiting = [] { tell("Waiting for another ./course..."); };
  const FileLock one_update(copy.state / "update.lock", say_waiting);
  const FileLock no_build(into.empty() ? recipe.build_lock() : copy.root / "build/.lock",
                          say_waiting);
  carry_out_journal(copy);

  try {
    const ScratchFolder scratch(recipe.scratch_dir());
    const Progress progress(copy.state);
    const Update update = find_update(recipe, copy, progress, from, scratch.path());
    const Plan plan = plan_update(update.releases, progress, copy.root, scratch.path());
    if (update.newer_folder.empty()) {
      print("The course is up to date.\n");
      return exit_passed;
    }
    const fs::path record = scratch.path() / "release.tar";
    write_release_record(update.releases.newer, update.newer_folder, record);
    write_journal(recipe, copy, plan, update.move, record);
  } catch (const std::runtime_error& error) {
    throw SetupError(fmt::format("{}\nNothing was changed.", error.what()));
  }
  carry_out_journal(copy);
  return exit_passed;
}

}  // namespace hostside::cli
