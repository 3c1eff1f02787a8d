#pragma once

#include <list>
#include <optional>
#include <vector>

#include "common/cli/compile/answer.hpp"
#include "common/support/watchdog.hpp"
#include "common/tools/submission/zip_file.hpp"

namespace hostside::cli {

/// Anything in a submission that is not a folder or a ZIP file.
struct SubmittedFile {
  fs::path path;  ///< as the student knows it: hw1.zip/src/a.cpp
  fs::path on_disk;
  fs::path in_clone;  ///< its path from the top of a copy of the course, if it is in one
  Answer::Problem problem = Answer::Problem::none;

  std::string name() const { return path.filename(); }
  /// Empty if there is a problem.
  std::string text() const;
};

/// Lists all that one student handed in, and opens the ZIP files. It follows no link.
class SubmittedFiles {
 public:
  static constexpr int deepest_folder = 12;
  static constexpr int deepest_zip = 2;
  static constexpr std::size_t most_zips = 20;
  static constexpr std::uintmax_t most_unpacked_bytes = 256 * mebibyte;

  /// Each entry is a file or a folder, named from `folder`. An empty name is `folder` itself.
  SubmittedFiles(const Recipe& recipe, const fs::path& folder, const Strings& entries);

  /// In order of path.
  const std::vector<SubmittedFile>& all() const { return files_; }
  /// A sentence for each folder or ZIP file that was not opened.
  const Strings& remarks() const { return remarks_; }

 private:
  struct Position {
    SubmittedFile file;
    int folders = 0;
    int zips = 0;
  };

  void add(Position at);
  void add_folder(const Position& at);
  void add_zip(Position at);
  void note_unopened(const Position& at, const std::string& reason);

  const Recipe& recipe_;
  std::vector<SubmittedFile> files_;
  Strings remarks_;
  std::list<UnpackedZip> zips_;
  std::uintmax_t unpacked_bytes_ = 0;
};

}  // namespace hostside::cli
