#include "common/tools/update/journal.hpp"

#include <fmt/format.h>

#include "common/support/error.hpp"
#include "common/support/terminal.hpp"
#include "common/support/watchdog.hpp"
#include "common/tools/update/report.hpp"

namespace hostside::cli {

void write_journal(const Recipe& recipe, const CourseCopy& copy, const Plan& plan,
                   const std::optional<BranchMove>& move, const fs::path& release_record) {
  const fs::path draft = copy.state / "update.draft";
  const fs::path backups = copy.backup_folder(copy.last_update() + 1);
  fs::remove_all(draft);
  try {
    std::string removed;
    std::string written;
    for (const Change& change : plan) {
      if (change.before == change.after) continue;
      if (contains(change.path, "\n")) throw SetupError("A file's name has a line break in it.");
      if (change.before) write_tree_file(backups / change.path, *change.before);
      if (change.after) write_tree_file(draft / "new" / change.path, *change.after);
      (change.after ? written : removed) += change.path + '\n';
    }
    std::string report =
        plan.empty() && !move ? "The course is up to date.\n" : update_report(plan);
    if (fs::exists(backups)) {
      report += fmt::format("\nEach file that was replaced or removed is in {}/.\n",
                            recipe.display_path(backups));
    }
    write_file_durably(draft / "report", report);
    write_file_durably(draft / "release.tar", read_file(release_record));
    // Removals first, since a folder may take the name of a file.
    write_file_durably(draft / "paths", removed + written);
    write_file_durably(draft / "backups", backups.lexically_relative(copy.state).string() + '\n');
    if (move) write_file_durably(draft / "commits", move->from + ' ' + move->to + '\n');
    // A copy, since the update may replace the original.
    write_file_durably(draft / "finish.sh",
                       read_file(recipe.source_dir / "common/tools/update/finish.sh"));
    fs::rename(draft, copy.state / "update");
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    fs::remove_all(draft, ignored);
    fs::remove_all(backups, ignored);
    throw;
  }
}

void carry_out_journal(const CourseCopy& copy) {
  const fs::path script = copy.state / "update/finish.sh";
  if (!fs::exists(script)) return;
  const Outcome outcome = run_program({.arguments = {"sh", script, copy.root}});
  if (!outcome.succeeded()) throw SetupError(trim(outcome.output));
  print(outcome.output);
}

}  // namespace hostside::cli
