#pragma once

#include <string>
#include <vector>

#include "common/cli/commands/options.hpp"
#include "common/course/recipe.hpp"
#include "common/support/child.hpp"

namespace hostside::cli {

using Paths = std::vector<fs::path>;

/// What a worker needs to read: the system's programs, the toolchain, common/ and the graders.
Paths tools_of(const Recipe& recipe);

/// Bubblewrap, if it works here: no network, no other processes, and only the files named.
class Sandbox {
 public:
  Sandbox() = default;

  /// A `hidden` path stays hidden inside a `readable` one, except for the readable paths in it.
  Sandbox(const Recipe& recipe, SandboxUse use, const Paths& readable, const Paths& hidden);

  bool is_on() const { return !arguments_.empty(); }
  const std::string& why_off() const { return why_off_; }

  /// The command, to run in `folder`, where alone it may write. With the sandbox on or off, it gets
  /// none of our environment but the search paths.
  Command confine(const Strings& arguments, const fs::path& folder) const;

 private:
  /// Why this program does not start in it, or "".
  std::string try_out(const fs::path& folder) const;

  Strings arguments_;
  Strings read_only_mounts_;
  std::string why_off_;
};

}  // namespace hostside::cli
