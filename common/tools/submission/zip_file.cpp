#include "common/tools/submission/zip_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/support/watchdog.hpp"
#include "common/tools/submission/disk_use.hpp"

namespace hostside::cli {
namespace {

bool path_leaves_folder(const std::string& name) {
  const std::string path = replace_all(name, "\\", "/");
  return path.starts_with('/') || has(split(path, '/'), "..");
}

/// A line of the long listing starts with the entry's type, as in `ls -l`.
bool lists_a_link(const std::string& line) {
  return !(line.starts_with('-') || line.starts_with('d')) || contains(line, " link to ");
}

/// An archive sets its files' permissions, and these may forbid us to read or remove them.
void give_owner_access(const fs::path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::owner_all, fs::perm_options::add, ignored);
  for (const auto& entry : fs::directory_iterator(folder, ignored)) give_owner_access(entry);
}

}  // namespace

bool has_zip_name(const fs::path& file) { return lowercase(file.extension().string()) == ".zip"; }

UnpackedZip::UnpackedZip(const Recipe& recipe, const fs::path& zip, std::uintmax_t most_bytes)
    : scratch_(recipe.scratch_dir()) {
  fs::create_directory(folder());
  // So that the user's file name is no part of the script below.
  fs::create_symlink(fs::absolute(zip), scratch_.path() / "archive");
  problem_ = unpack(recipe, most_bytes);
  std::error_code ignored;
  if (!problem_.empty()) fs::remove_all(folder(), ignored);
}

std::string UnpackedZip::unpack(const Recipe& recipe, std::uintmax_t most_bytes) const {
  const auto is_too_large = [&] { return disk_use(folder(), most_bytes) > most_bytes; };
  // A script, because `cmake -E tar` refuses the names that Windows writes in a local code page.
  const auto run_cmake = [&](const std::string& options) {
    const fs::path script = scratch_.path() / "unpack.cmake";
    write_file(script, "file(ARCHIVE_EXTRACT INPUT ../archive " + options + ")\n");
    return run_program({.arguments = {recipe.cmake, "-P", script},
                        .environment = {{"LC_ALL", "C.UTF-8"}},
                        .folder = folder()},
                       {.seconds = 120, .output_bytes = 4 * mebibyte, .cancelled = is_too_large});
  };
  constexpr const char* damaged = "it is damaged, has a password, or is not a ZIP file";

  // CMake would follow a link out of the folder, so the entries are checked first.
  const Outcome names = run_cmake("LIST_ONLY");
  const Outcome details = run_cmake("LIST_ONLY VERBOSE");
  if (details.limit == Limit::output || details.output.size() >= 4 * mebibyte) {
    return "it holds too many files";
  }
  if (!names.succeeded() || !details.succeeded()) return damaged;
  if (names.output.empty()) return "it is empty";
  if (std::ranges::any_of(split_lines(names.output), path_leaves_folder)) {
    return "it holds a path that leaves its folder";
  }
  if (std::ranges::any_of(split_lines(details.output), lists_a_link)) return "it holds a link";

  const Outcome unpacked = run_cmake("");
  give_owner_access(folder());
  if (is_too_large()) return fmt::format("it holds more than {} MiB", most_bytes / mebibyte);
  if (contains(unpacked.output, "Write failed")) return "its files cannot be written to the disk";
  return unpacked.succeeded() ? "" : damaged;
}

}  // namespace hostside::cli
