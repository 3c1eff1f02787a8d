#include "common/support/process_tree.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/sim/clocks.hpp"
#include "common/support/files.hpp"
#include "common/support/text.hpp"

namespace hostside {
namespace {

void add_process(std::vector<TreeProcess>& found, pid_t pid) {
  // The fields of proc_pid_stat(5) from the third on. The name before them may hold anything.
  const std::string stat = try_read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const Strings fields = split(trim(stat.substr(stat.rfind(')') + 1)), ' ');
  constexpr std::size_t state = 0;
  constexpr std::size_t threads = 17;
  constexpr std::size_t pages = 21;
  if (fields.size() <= pages) return;
  found.push_back({.pid = pid,
                   .threads = std::stoul(fields[threads]),
                   .resident_bytes = std::stoul(fields[pages]) * getpagesize(),
                   .has_ended = fields[state] == "Z" && fields[threads] == "1"});
}

void add_children(std::vector<TreeProcess>& found, pid_t parent) {
  std::error_code gone;
  fs::directory_iterator thread(fmt::format("/proc/{}/task", parent), gone);
  for (; !gone && thread != fs::directory_iterator(); thread.increment(gone)) {
    const std::string children = try_read_file(thread->path() / "children").value_or("");
    for (const std::string& child : split(trim(children), ' '))
      add_process(found, std::stoi(child));
  }
}

}  // namespace

bool can_see_descendants() {
  return try_read_file(fmt::format("/proc/self/task/{}/children", getpid())).has_value();
}

std::vector<TreeProcess> process_tree(pid_t ancestor, std::size_t most) {
  std::vector<TreeProcess> found;
  add_process(found, ancestor);
  for (std::size_t i = 0; i < found.size() && found.size() <= most; ++i) {
    add_children(found, found[i].pid);
  }
  return found;
}

void kill_descendants(pid_t ancestor) {
  constexpr int most_rounds = 200;
  constexpr std::size_t most_in_a_round = 10'000;
  for (int round = 0; round < most_rounds; ++round) {
    bool any_left = false;
    for (const TreeProcess& process : process_tree(ancestor, most_in_a_round)) {
      if (process.pid == ancestor || process.has_ended) continue;
      any_left = true;
      kill(-process.pid, SIGKILL);  // a group that it leads dies at once, and no fork outruns that
      kill(process.pid, SIGKILL);
    }
    if (!any_left) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace hostside
