#include "common/tools/update/git_checkout.hpp"

#include <fmt/format.h>

#include "common/support/error.hpp"
#include "common/support/interrupt.hpp"
#include "common/support/watchdog.hpp"

namespace hostside::cli {
namespace {

/// Runs on our own terminal, where git can ask for a password.
void fetch_with_git(const Command& command) {
  const Ending ending = collect(spawn(command, [] {}));
  throw_if_interrupted();
  if (ending.exit_status != 0 || ending.signal != 0) {
    throw SetupError("git could not fetch the course. Its message is above.");
  }
}

bool is_below_link(const fs::path& root, const fs::path& path) {
  return path.has_parent_path() &&
         (fs::is_symlink(root / path.parent_path()) || is_below_link(root, path.parent_path()));
}

}  // namespace

void clone_repository(const std::string& repository, const fs::path& folder) {
  if (!run_program({.arguments = {"sh", "-c", "command -v git"}}).succeeded()) {
    throw SetupError(
        "git is not installed. Install it, or download the newer course and name that file: "
        "./course update --from FILE.zip");
  }
  fetch_with_git({.arguments = {"git", "clone", "--quiet", "--", repository, folder}});
}

bool GitCheckout::is_at(const fs::path& folder) {
  return fs::exists(folder / ".git") &&
         run_program({.arguments = {"sh", "-c", "git rev-parse --verify HEAD"}, .folder = folder})
             .succeeded();
}

std::optional<std::string> GitCheckout::try_ask(const Strings& arguments,
                                                const Environment& changes) const {
  // Warnings must not get into the answer.
  Command command{.arguments = {"sh", "-c", R"(exec git "$@" 2>"$0")", scratch_ / "git-messages"},
                  .environment = changes,
                  .folder = folder_};
  append(command.arguments, arguments);
  const Outcome outcome = run_program(command);
  return outcome.succeeded() ? std::optional(trim(outcome.output)) : std::nullopt;
}

std::string GitCheckout::ask(const Strings& arguments, const Environment& changes) const {
  if (std::optional<std::string> answer = try_ask(arguments, changes)) return *answer;
  throw SetupError(fmt::format("git {} failed: {}", arguments.front(),
                               trim(try_read_file(scratch_ / "git-messages").value_or(""))));
}

std::string GitCheckout::fetch(const std::string& repository) const {
  Command command{.arguments = {"git", "fetch", "--quiet", "--"}, .folder = folder_};
  std::string fetched = "FETCH_HEAD";
  if (!repository.empty()) {
    append(command.arguments, {repository, "HEAD"});
  } else if (try_ask({"remote", "get-url", "upstream"})) {
    append(command.arguments, {"upstream", "HEAD"});
  } else if (try_ask({"rev-parse", "@{upstream}"})) {
    fetched = "@{upstream}";
  } else if (try_ask({"remote", "get-url", "origin"})) {
    append(command.arguments, {"origin", "HEAD"});
  } else {
    throw SetupError(
        "This repository has no remote to update from. Name the course's repository, or a "
        "download of it, with --from.");
  }
  fetch_with_git(command);
  return ask({"rev-parse", fetched + "^{commit}"});
}

std::string GitCheckout::common_ancestor(const std::string& commit) const {
  return try_ask({"merge-base", "HEAD", commit}).value_or("");
}

/// Checks a commit out in scratch/COMMIT, and returns what makes git work there.
Environment GitCheckout::side_checkout(const std::string& commit) const {
  fs::create_directories(scratch_ / commit);
  Environment side = {{"GIT_WORK_TREE", scratch_ / commit},
                      {"GIT_INDEX_FILE", scratch_ / (commit + ".index")}};
  ask({"read-tree", commit}, side);
  ask({"checkout-index", "--all", "--force"}, side);
  return side;
}

fs::path GitCheckout::files_of(const std::string& commit) const {
  side_checkout(commit);
  return scratch_ / commit;
}

std::string GitCheckout::merge_commit(const Releases& releases, const Progress& progress,
                                      const std::string& newer) const {
  const std::string ours = head();
  Environment side = side_checkout(ours);
  Strings update_index = {"update-index", "--add", "--remove", "--replace", "--"};
  for (const Change& change : plan_update(releases, progress, scratch_ / ours, scratch_)) {
    if (change.kind == Change::Kind::beside) continue;
    // git holds no files below a link, and the link may lead out of the scratch folder.
    if (is_below_link(scratch_ / ours, change.path)) continue;
    if (change.after) {
      write_tree_file(scratch_ / ours / change.path, *change.after);
    } else {
      fs::remove(scratch_ / ours / change.path);
    }
    update_index.push_back(change.path);
  }
  ask(update_index, side);

  if (!try_ask({"var", "GIT_COMMITTER_IDENT"})) {
    // The student's commits were made on another machine.
    side["GIT_AUTHOR_NAME"] = side["GIT_COMMITTER_NAME"] = ask({"log", "-1", "--format=%an"});
    side["GIT_AUTHOR_EMAIL"] = side["GIT_COMMITTER_EMAIL"] = ask({"log", "-1", "--format=%ae"});
  }
  return ask({"commit-tree", ask({"write-tree"}, side), "-p", ours, "-p", newer, "-m",
              "Merge the newer course"},
             side);
}

Strings GitCheckout::changed_files(const Strings& between) const {
  Strings arguments = {"diff", "--name-only", "--no-renames", "-z"};
  append(arguments, between);
  return split(ask(arguments), '\0');
}

void GitCheckout::require_safe_to_move_to(const std::string& commit) const {
  for (const char* sign : {"MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"}) {
    if (fs::exists(folder_ / ask({"rev-parse", "--git-path", sign}))) {
      throw SetupError("git is in the middle of a merge or a rebase. Finish or abort that first.");
    }
  }
  const Strings staged = changed_files({"--cached"});
  const Strings edited = changed_files({});
  for (const std::string& path : changed_files({"HEAD", commit})) {
    if (!has(staged, path) || !has(edited, path)) continue;
    throw SetupError(fmt::format(
        "{} has changed since you staged it, and the update would lose the staged version. Commit "
        "it, or git add it again.",
        path));
  }
}

}  // namespace hostside::cli
