#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "tests/book/snippets/snippet.hpp"

namespace lesson_03 {

namespace fs = std::filesystem;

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

}  // namespace lesson_03
