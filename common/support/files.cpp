#include "common/support/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <thread>

#include "common/sim/clocks.hpp"
#include "common/support/error.hpp"
#include "common/support/interrupt.hpp"

namespace hostside {
namespace {

bool write_all(int fd, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(fd, content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

void replace_file(const fs::path& path, std::string_view content, bool durable) {
  fs::create_directories(path.parent_path());
  const std::string temporary = fmt::format("{}.{}.tmp", path.string(), gettid());
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file.get() >= 0 && write_all(file.get(), content) && (!durable || fsync(file.get()) == 0) &&
      rename(temporary.c_str(), path.c_str()) == 0) {
    // The new name too, or a power cut could keep a later write and lose this one.
    if (durable) fsync(Descriptor(open(path.parent_path().c_str(), O_RDONLY | O_CLOEXEC)).get());
    return;
  }
  const int reason = errno;
  unlink(temporary.c_str());
  errno = reason;
  throw_system_error("write " + path.string());
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

void throw_system_error(const std::string& attempt) {
  throw SetupError(fmt::format("Cannot {}: {}.", attempt, std::generic_category().message(errno)));
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::optional<std::string> try_read_file(const fs::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (file.get() < 0 || fstat(file.get(), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode)) {
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  std::string content;
  std::array<char, 16384> buffer;
  while (const ssize_t count = read(file.get(), buffer.data(), buffer.size())) {
    if (count < 0) return std::nullopt;
    content.append(buffer.data(), static_cast<std::size_t>(count));
  }
  return content;
}

std::string read_file(const fs::path& path) {
  std::optional<std::string> content = try_read_file(path);
  if (!content) throw_system_error("read " + path.string());
  return std::move(*content);
}

void write_file(const fs::path& path, std::string_view content) {
  replace_file(path, content, false);
}

void write_file_durably(const fs::path& path, std::string_view content) {
  replace_file(path, content, true);
}

FileLock::FileLock(const fs::path& path, const std::function<void()>& on_long_wait) {
  fs::create_directories(path.parent_path());
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (file_.get() < 0) throw_system_error("open " + path.string());

  // Polling, because a blocked flock would not notice Ctrl-C.
  constexpr int tries_in_a_long_wait = 200;
  for (int tries = 1; flock(file_.get(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) throw_system_error("lock " + path.string());
    if (tries == tries_in_a_long_wait && on_long_wait) on_long_wait();
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

// Closing is not enough while a child between fork and exec shares the descriptor.
FileLock::~FileLock() { flock(file_.get(), LOCK_UN); }

ScratchFolder::ScratchFolder(const fs::path& parent) {
  fs::create_directories(parent);
  std::string name = (parent / "XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw_system_error("make a folder in " + parent.string());
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace hostside
