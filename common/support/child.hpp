#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "common/sim/clocks.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace hostside {

/// Changes to our own environment. A name with no value is removed.
using Environment = std::map<std::string, std::optional<std::string>>;

struct Command {
  Strings arguments;
  Environment environment;
  fs::path folder;  ///< ours, if empty
};

struct Ending {
  int exit_status = 0;
  int signal = 0;
  std::size_t peak_bytes = 0;
};

/// Starts a program that dies if the calling thread does. `prepare` runs between fork and exec,
/// where other threads' locks are frozen: it must not allocate.
pid_t spawn(const Command& command, const std::function<void()>& prepare);
bool has_exited(pid_t pid);

/// Waits for a child to end, and gives up its id.
Ending collect(pid_t pid);

/// A program in a process group of its own, with no input, and stdout and stderr in one pipe.
/// The whole group ends with this object.
class Child {
 public:
  explicit Child(const Command& command);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  pid_t pid() const { return pid_; }
  bool has_ended() const { return has_exited(pid_); }

  /// Some of what the program printed, or "" if nothing comes in time.
  std::string read(std::chrono::milliseconds patience);

  /// Kills what is left of the group. Call it once.
  Ending finish();

 private:
  pid_t pid_ = 0;
  Descriptor output_;
};

}  // namespace hostside
