#include "common/tools/update/tree.hpp"

#include "common/support/text.hpp"

namespace hostside::cli {

std::optional<TreeFile> read_tree_file(const fs::path& path) {
  std::error_code absent;
  const fs::file_status status = fs::symlink_status(path, absent);
  if (fs::is_symlink(status)) return TreeFile{.content = fs::read_symlink(path), .is_link = true};
  if (!fs::is_regular_file(status)) return std::nullopt;
  return TreeFile{read_file(path),
                  (status.permissions() & fs::perms::owner_exec) != fs::perms::none};
}

void write_tree_file(const fs::path& path, const TreeFile& file) {
  if (file.is_link) {
    fs::create_directories(path.parent_path());
    fs::remove(path);
    fs::create_symlink(file.content, path);
    return;
  }
  write_file_durably(path, file.content);
  if (!file.executable) return;
  fs::permissions(path, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
}

Tree read_tree(const fs::path& root, const fs::path& folder) {
  Tree tree;
  if (!fs::is_directory(root / folder)) return tree;
  for (const fs::directory_entry& entry : fs::directory_iterator(root / folder)) {
    const fs::path path = folder / entry.path().filename();
    if (has({".git", ".course", ".cache", "build", "CMakeUserPresets.json"}, path.string()))
      continue;
    if (entry.is_directory() && !entry.is_symlink()) {
      if (!fs::exists(entry.path() / "CMakeCache.txt")) tree.merge(read_tree(root, path));
    } else if (std::optional<TreeFile> file = read_tree_file(entry.path())) {
      tree[path] = std::move(*file);
    }
  }
  return tree;
}

std::optional<TreeFile> find_in(const Tree& tree, const std::string& path) {
  const auto found = tree.find(path);
  return found == tree.end() ? std::nullopt : std::optional(found->second);
}

bool is_exercise_in(const Tree& tree, const std::string& path) {
  constexpr std::string_view lessons = "lessons/";
  return path.starts_with(lessons) && tree.contains("solutions/" + path.substr(lessons.size()));
}

}  // namespace hostside::cli
