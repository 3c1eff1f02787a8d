#pragma once

#include <map>
#include <optional>

#include "common/tools/submission/zip_file.hpp"

namespace hostside::cli {

/// Whose files are whose, in a class's folder.
struct Roll {
  fs::path folder;
  std::map<std::string, Strings> entries_by_student;
  Strings strays;  ///< entries that belong to no student
};

/// A class's submissions: a folder or a ZIP file, from Canvas, from Moodle or sorted by hand.
class ClassExport {
 public:
  /// `outputs` are the teacher's own files, which may be in the folder. Throws if it has no
  /// student.
  ClassExport(const Recipe& recipe, const fs::path& path, const std::vector<fs::path>& outputs);

  const Roll& roll() const { return roll_; }

 private:
  std::optional<UnpackedZip> zip_;
  Roll roll_;
};

}  // namespace hostside::cli
