#include "common/tools/run/foreground.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/sim/clocks.hpp"
#include "common/support/interrupt.hpp"

namespace hostside::cli {
namespace {

std::set<pid_t> our_children() {
  std::set<pid_t> children;
  std::error_code ignored;
  for (const auto& process : fs::directory_iterator("/proc", ignored)) {
    const std::string name = process.path().filename();
    if (std::isdigit(name.front()) == 0) continue;
    const std::string status = try_read_file(process.path() / "status").value_or("");
    if (contains(status, "\nPPid:\t" + std::to_string(getpid()) + '\n')) {
      children.insert(std::stoi(name));
    }
  }
  return children;
}

}  // namespace

ForegroundProgram::ForegroundProgram(const Command& command) : other_children_(our_children()) {
  // With no group of its own to kill, we find its descendants by inheriting them as orphans.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_ = spawn(command, [] {});
}

ForegroundProgram::~ForegroundProgram() {
  if (pid_ != 0) end_all();
}

Ending ForegroundProgram::wait(const std::function<void()>& meanwhile) {
  const auto ends_before = [&](const std::function<bool()>& time_is_up) {
    while (!has_exited(pid_)) {
      if (time_is_up()) return false;
      meanwhile();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
  };
  const auto ends_soon = [&] {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    return ends_before([&] { return std::chrono::steady_clock::now() > limit; });
  };
  if (!ends_before(interrupted) && !ends_soon()) {
    kill(pid_, SIGXCPU);
    if (!ends_soon()) kill(pid_, SIGKILL);
  }
  return collect(std::exchange(pid_, 0));
}

void ForegroundProgram::end_all() {
  pid_ = 0;
  for (bool found = true; found;) {
    found = false;
    for (const pid_t child : our_children()) {
      if (other_children_.contains(child)) continue;
      kill(child, SIGKILL);
      collect(child);
      found = true;
    }
  }
}

}  // namespace hostside::cli
