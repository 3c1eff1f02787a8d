#pragma once

#include "common/course/starter.hpp"
#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

/// The fixture course, with a CMake that unpacks, and with answers that a student could write.
struct HandedInFiles : FixtureCourse {
  HandedInFiles() {
    write_script("cmake",
                 R"([ "$1" != -P ] || exec ')" REAL_CMAKE R"(' "$@"; echo "$@" >>"$0.log")");
  }

  /// Packs what is in `folder`.
  void zip(const fs::path& folder, const fs::path& archive) const {
    fs::create_directories(path(archive).parent_path());
    shell("cd " + shell_quoted(folder.string()) + " && '" REAL_CMAKE "' -E tar cf " +
          shell_quoted(path(archive).string()) + " --format=zip *");
  }

  const std::string right = split_versions(read("solutions/91_host/add_up.cpp"), "").solution;
  const std::string right_negate =
      split_versions(read("solutions/91_host/negate.cpp"), "").solution;
  const std::string starter = read(add_up);
};

}  // namespace hostside::cli
