#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/support/files.hpp"

namespace hostside::cli {

struct TreeFile {
  std::string content;
  bool executable = false;
  bool is_link = false;  ///< a symbolic link, whose target is `content`

  bool operator==(const TreeFile&) const = default;
};

/// One version of the course, by path from its root.
using Tree = std::map<std::string, TreeFile>;

/// Nothing if there is no such file. Throws a SetupError if there is one that cannot be read.
std::optional<TreeFile> read_tree_file(const fs::path& path);
void write_tree_file(const fs::path& path, const TreeFile& file);

/// The files under `root`/`folder`, without those of git, of a build and of .course/.
Tree read_tree(const fs::path& root, const fs::path& folder = {});

std::optional<TreeFile> find_in(const Tree& tree, const std::string& path);

/// Whether `path` is a file in lessons/ that has a solution in `tree`.
bool is_exercise_in(const Tree& tree, const std::string& path);

}  // namespace hostside::cli
