#pragma once

#include <vector>

#include "common/course/progress.hpp"
#include "common/support/text.hpp"
#include "common/tools/update/tree.hpp"

namespace hostside::cli {

/// The course that the student's files started from, and the course to bring them to.
struct Releases {
  Tree older;
  Tree newer;
};

/// What happens to a file that the newer course has changed.
struct Change {
  enum class Kind {
    taken,             ///< the student had not changed it
    passed,            ///< an answer that has passed stays as it is
    merged,            ///< it now holds both changes
    restored,          ///< the student had deleted it
    exercise_removed,  ///< a starter that the student had not changed
    orphaned,          ///< the course removed it, and the student's version stays
    kept,              ///< the merge failed, and the student's version stays
    beside,            ///< the course's version of a kept file, under another name
    replaced,          ///< the merge failed, and the course's version replaces it
  };

  Kind kind = Kind::taken;
  std::string path;
  std::optional<TreeFile> before;
  std::optional<TreeFile> after;  ///< nothing, to remove it
  Strings conflicts;              ///< if only some parts of a kept file could not be merged
};

using Plan = std::vector<Change>;

/// Merges three versions: the two releases, and the student's files in `folder`. Writes only in
/// `scratch`.
Plan plan_update(const Releases& releases, const Progress& progress, const fs::path& folder,
                 const fs::path& scratch);

/// Whether these bytes are the answer with which the exercise at `path` last passed.
bool is_passed_answer(const Progress& progress, const fs::path& path, std::string_view bytes);

/// Where the course's version goes when the student's version stays.
std::string path_beside(const fs::path& path);

}  // namespace hostside::cli
