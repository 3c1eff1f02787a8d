#pragma once

#include "common/support/files.hpp"

namespace hostside::cli {

/// The copy of the course that is being updated. With --into, it is not this program's own.
struct CourseCopy {
  fs::path root;
  fs::path state;  ///< its .course/

  /// The course without anyone's changes. The first start writes it, and then each update.
  fs::path release_record() const { return state / "release.tar"; }
  /// Holds the files that an update replaced or removed. The first update has number 1.
  fs::path backup_folder(int number) const {
    return state / "backups" / ("update-" + std::to_string(number));
  }
  int last_update() const {
    int number = 0;
    while (fs::exists(backup_folder(number + 1))) ++number;
    return number;
  }
};

}  // namespace hostside::cli
