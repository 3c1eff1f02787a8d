#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <future>
#include <stdexcept>
#include <system_error>

#include "tests/book/snippets/snippet.hpp"

namespace lesson_03 {

namespace fs = std::filesystem;

std::uintmax_t size_of_notes(const fs::path& directory) {
  const fs::path previous = fs::current_path();
  fs::current_path(directory);
  const auto bytes = fs::file_size("notes.txt");
  fs::current_path(previous);
  return bytes;
}

class ScopedDirectory {
 public:
  explicit ScopedDirectory(const fs::path& directory) : previous_(fs::current_path()) {
    fs::current_path(directory);
  }
  ScopedDirectory(const ScopedDirectory&) = delete;
  ScopedDirectory& operator=(const ScopedDirectory&) = delete;
  ~ScopedDirectory() {
    std::error_code error;
    fs::current_path(previous_, error);
    if (error) std::fputs("could not restore the directory\n", stderr);
  }

 private:
  fs::path previous_;
};

TEST_CASE("03: a guard undoes its change when an exception ends the scope") {
  const fs::path before = fs::current_path();
  try {
    const ScopedDirectory scope("/");
    CHECK(fs::current_path() == "/");
    throw std::runtime_error("the guarded code fails");
  } catch (const std::runtime_error&) {
    CHECK(fs::current_path() == before);
  }
}

TEST_CASE("03: an exception skips the line that restores the directory") {
  const ScopedDirectory scope("/");
  CHECK_THROWS(size_of_notes("/dev"));
  CHECK(fs::current_path() == "/dev");
}

TEST_CASE("03: setting the previous context restores an empty stack") {
  const hostside::PrimaryContext primary(0);
  const CUcontext mine = primary.get();
  // A new thread has an empty stack.
  std::async(std::launch::async, [&] {
    CUcontext previous = nullptr;
    HOSTSIDE_CHECK(cuCtxGetCurrent(&previous));
    HOSTSIDE_CHECK(cuCtxSetCurrent(mine));
    CUcontext current = nullptr;
    HOSTSIDE_CHECK(cuCtxGetCurrent(&current));
    CHECK(current == mine);
    HOSTSIDE_CHECK(cuCtxSetCurrent(previous));
    HOSTSIDE_CHECK(cuCtxGetCurrent(&current));
    CHECK(current == nullptr);
  }).get();
}

}  // namespace lesson_03
