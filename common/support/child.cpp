#include "common/support/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "common/support/reaper.hpp"

namespace hostside {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_system_error("make a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
  Descriptor reader;
  Descriptor writer;
};

Strings environment_with(const Environment& changes) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!changes.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + '=' + *value);
  }
  return entries;
}

std::vector<char*> null_terminated(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

void prepare_child(int output) {
  setpgid(0, 0);
  Reaper::watch(getpid());
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // Not simply closed, or the next file that the program opens would become its input.
  close(STDIN_FILENO);
  open("/dev/null", O_RDONLY);
}

}  // namespace

pid_t spawn(const Command& command, const std::function<void()>& prepare) {
  Strings arguments = command.arguments;
  Strings variables = environment_with(command.environment);
  const std::vector<char*> argv = null_terminated(arguments);
  const std::vector<char*> envp = null_terminated(variables);
  Pipe failure;  // carries errno if exec fails, and closes if it works

  const pid_t pid = fork();
  if (pid < 0) throw_system_error("start " + arguments.front());
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prepare();
    if (command.folder.empty() || chdir(command.folder.c_str()) == 0) {
      execvpe(argv[0], argv.data(), envp.data());
    }
    const int reason = errno;
    [[maybe_unused]] const ssize_t written = write(failure.writer.get(), &reason, sizeof reason);
    _exit(127);
  }

  failure.writer = Descriptor();
  int reason = 0;
  if (::read(failure.reader.get(), &reason, sizeof reason) > 0) {
    Reaper::forget(pid);
    waitpid(pid, nullptr, 0);
    errno = reason;
    throw_system_error("run " + arguments.front());
  }
  return pid;
}

Ending collect(pid_t pid) {
  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  return {.exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
          .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
          .peak_bytes = static_cast<std::size_t>(usage.ru_maxrss) * 1024};
}

bool has_exited(pid_t pid) {
  // WNOWAIT keeps the id taken, so that a later kill cannot reach a stranger.
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(pid), &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

Child::Child(const Command& command) {
  Pipe output;
  pid_ = spawn(command, [&] { prepare_child(output.writer.get()); });
  output_ = std::move(output.reader);
}

Child::~Child() {
  if (pid_ == 0) return;
  // A moment to tidy up: Ninja, for one, must end the jobs that it keeps in other groups.
  kill(-pid_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (output_.get() >= 0 && std::chrono::steady_clock::now() < deadline) {
    read(std::chrono::milliseconds(10));
  }
  finish();
}

std::string Child::read(std::chrono::milliseconds patience) {
  if (output_.get() < 0) {
    // The pipe has closed, so the exit is most likely a moment away.
    const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid_, 0)));
    pollfd ending{process.get(), POLLIN, 0};
    poll(&ending, 1, patience.count() > 0 ? 1 : 0);
    return {};
  }
  pollfd waiting{output_.get(), POLLIN, 0};
  if (poll(&waiting, 1, static_cast<int>(patience.count())) <= 0) return {};
  std::array<char, 65536> buffer;
  const ssize_t count = ::read(output_.get(), buffer.data(), buffer.size());
  if (count > 0) return {buffer.data(), static_cast<std::size_t>(count)};
  output_ = Descriptor();
  return {};
}

Ending Child::finish() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // in case it left its group
  Reaper::forget(pid_);
  return collect(std::exchange(pid_, 0));
}

}  // namespace hostside
