// Lesson 11: claiming work, a flag between two blocks, and occupancy.

#include <vector>

#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_11 {

__global__ void double_all(int* values, unsigned count, unsigned* next) {
  for (;;) {
    const unsigned mine = atomicAdd(next, 1);
    if (mine >= count) return;
    values[mine] *= 2;
  }
}

TEST_CASE("11: a few threads claim every item once") {
  hostside::DeviceBuffer<int> values(std::vector<int>(100, 3));
  hostside::DeviceBuffer<unsigned> next(1);
  next.zero();
  double_all<<<2, 4>>>(values.data(), 100, next.data());
  CHECK(values.download() == std::vector<int>(100, 6));
}

struct Note {
  int value;
  unsigned ready;
};

__global__ void pass_note(Note* note, int* result) {
  volatile unsigned& ready = note->ready;
  if (blockIdx.x == 0) {
    note->value = 42;
    __threadfence();
    ready = 1;
  } else if (ready == 1) {
    __threadfence();
    *result = note->value;
  }
}

TEST_CASE("11: a block that sees the flag reads the value") {
  hostside::DeviceBuffer<Note> note(1);
  // The order of the two blocks varies, so try several times.
  for (int round = 0; round < 20; ++round) {
    hostside::DeviceBuffer<int> result(std::vector<int>{-1});
    note.zero();
    pass_note<<<2, 1>>>(note.data(), result.data());
    const int seen = read_int(result.data());
    CHECK((seen == -1 || seen == 42));
  }
}

TEST_CASE("11: shared memory lowers the occupancy") {
  int plain = 0;
  int with_table = 0;
  HOSTSIDE_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&plain, double_all, 128, 0));
  HOSTSIDE_CHECK(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&with_table, double_all, 128, 40 << 10));
  CHECK(with_table > 0);
  CHECK(with_table < plain);
}

}  // namespace snippets::lesson_11
