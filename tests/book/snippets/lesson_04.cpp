// Lesson 04.

#include <cstddef>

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

}  // namespace snippets::lesson_04
