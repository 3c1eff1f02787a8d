// Lesson 04.

#include <cstddef>
#include <new>
#include <string>
#include <vector>

#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_04 {

constexpr std::size_t table_bytes = 256;

class AllocatesOnFirstUse {
 public:
  CUdeviceptr table() {
    if (table_ == 0) HOSTSIDE_CHECK(cuMemAlloc(&table_, table_bytes));
    return table_;
  }

 private:
  CUdeviceptr table_ = 0;
};

TEST_CASE("04: with one thread, the table is allocated once") {
  const hostside::PrimaryContext primary(0);
  const hostside::ScopedContext scope(primary.get());
  AllocatesOnFirstUse owner;
  const CUdeviceptr first = owner.table();
  CHECK(first != 0);
  CHECK(owner.table() == first);
}

struct Notebook {
  std::vector<std::string> notes;
};

extern "C" Notebook* notebook_open() { return new (std::nothrow) Notebook; }

extern "C" int notebook_add(Notebook* notebook, const char* note) {
  if (notebook == nullptr || note == nullptr) return 1;
  try {
    notebook->notes.emplace_back(note);
    return 0;
  } catch (...) {
    return 2;
  }
}

TEST_CASE("04: a C interface reports a failure in its result, and changes nothing") {
  Notebook* const notebook = notebook_open();
  CHECK(notebook_add(notebook, "a note") == 0);
  CHECK(notebook_add(notebook, nullptr) == 1);
  CHECK(notebook->notes == std::vector<std::string>{"a note"});
  delete notebook;
}

}  // namespace snippets::lesson_04
