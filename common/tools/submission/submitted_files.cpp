#include "common/tools/submission/submitted_files.hpp"

#include <fmt/format.h>

#include <set>

#include "common/tools/submission/disk_use.hpp"

namespace hostside::cli {

std::string SubmittedFile::text() const {
  return problem == Answer::Problem::none ? try_read_file(on_disk).value_or("") : "";
}

SubmittedFiles::SubmittedFiles(const Recipe& recipe, const fs::path& folder, const Strings& entries)
    : recipe_(recipe) {
  for (const std::string& name : entries) add({{.path = name, .on_disk = folder / name}});
}

void SubmittedFiles::add(Position at) {
  SubmittedFile& file = at.file;
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file.on_disk, ignored);
  if (fs::is_directory(status)) {
    add_folder(at);
    return;
  }
  if (fs::is_symlink(status)) {
    file.problem = Answer::Problem::link;
  } else if (!fs::is_regular_file(status)) {
    file.problem = Answer::Problem::unreadable;
  } else if (has_zip_name(file.path)) {
    add_zip(at);
    return;
  } else if (fs::file_size(file.on_disk, ignored) > largest_submitted_file) {
    file.problem = Answer::Problem::too_large;
  }
  files_.push_back(file);
}

void SubmittedFiles::add_folder(const Position& at) {
  if (at.folders > deepest_folder) {
    note_unopened(at, fmt::format("it is inside more than {} folders", deepest_folder));
    return;
  }
  std::error_code unreadable;
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(at.file.on_disk, unreadable)) {
    names.insert(entry.path().filename());
  }
  if (unreadable) note_unopened(at, unreadable.message());

  // Inside a clone, tests/ has a folder named lessons too.
  const bool was_in_clone = !at.file.in_clone.empty();
  const bool is_top_of_clone =
      names.contains("lessons") && (!was_in_clone || names.contains("course"));
  for (const std::string& name : names) {
    // Tools write these, and they hold old or generated copies of the answers.
    if (name.starts_with('.') || name == "__MACOSX" || (is_top_of_clone && name == "build"))
      continue;
    fs::path in_clone = was_in_clone ? at.file.in_clone / name : "";
    if (is_top_of_clone) in_clone = name;
    add({{at.file.path / name, at.file.on_disk / name, in_clone}, at.folders + 1, at.zips});
  }
}

void SubmittedFiles::add_zip(Position at) {
  if (at.zips == deepest_zip) {
    note_unopened(at, fmt::format("it is inside {} other ZIP files", deepest_zip));
    return;
  }
  if (zips_.size() == most_zips) {
    note_unopened(at, fmt::format("the submission has more than {} ZIP files", most_zips));
    return;
  }
  const UnpackedZip& zip =
      zips_.emplace_back(recipe_, at.file.on_disk, most_unpacked_bytes - unpacked_bytes_);
  if (!zip.problem().empty()) {
    note_unopened(at, zip.problem());
    return;
  }
  unpacked_bytes_ += disk_use(zip.folder(), most_unpacked_bytes);
  at.file.on_disk = zip.folder();
  at.file.in_clone.clear();
  ++at.zips;
  add_folder(at);
}

void SubmittedFiles::note_unopened(const Position& at, const std::string& reason) {
  remarks_.push_back(fmt::format("{} was not opened: {}.",
                                 at.file.path.empty() ? "The folder" : at.file.path.string(),
                                 reason));
}

}  // namespace hostside::cli
