#pragma once

#include "common/support/child.hpp"
#include "common/tools/update/plan.hpp"

namespace hostside::cli {

/// Clones `repository` into `folder`, for a copy of the course that is not a clone itself.
void clone_repository(const std::string& repository, const fs::path& folder);

/// The student's clone. Nothing here moves a branch, or touches the index or the student's files.
class GitCheckout {
 public:
  /// Whether `folder` is the top of a repository with a commit in it, and git is installed.
  static bool is_at(const fs::path& folder);

  GitCheckout(fs::path folder, fs::path scratch)
      : folder_(std::move(folder)), scratch_(std::move(scratch)) {}

  std::string head() const { return ask({"rev-parse", "HEAD"}); }

  /// Fetches from a repository; from "" means the remote called upstream, or else the branch's own.
  /// Returns the commit.
  std::string fetch(const std::string& repository) const;

  /// The last commit that HEAD shares with `commit`, or "".
  std::string common_ancestor(const std::string& commit) const;
  /// A scratch folder with the files of `commit`.
  fs::path files_of(const std::string& commit) const;

  /// A new commit that merges `newer` into HEAD, by the same rules as the student's files are.
  std::string merge_commit(const Releases& releases, const Progress& progress,
                           const std::string& newer) const;

  /// Throws a SetupError if moving HEAD to `commit` would lose something that only git holds.
  void require_safe_to_move_to(const std::string& commit) const;

 private:
  std::optional<std::string> try_ask(const Strings& arguments,
                                     const Environment& changes = {}) const;
  std::string ask(const Strings& arguments, const Environment& changes = {}) const;
  Strings changed_files(const Strings& between) const;
  Environment side_checkout(const std::string& commit) const;

  fs::path folder_;
  fs::path scratch_;
};

}  // namespace hostside::cli
