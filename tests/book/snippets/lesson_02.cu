#include <vector>

#include "tests/book/snippets/snippet.hpp"

#define THROW_ON_ERROR HOSTSIDE_CHECK

// Wrong on purpose: the lesson lists its mistakes.
#define ADD_IF_POSITIVE(number) \
  if ((number) > 0) total += (number)

namespace lesson_02 {

TEST_CASE("02: a macro that names its argument twice evaluates it twice") {
  int next = 0;
  const auto read_next = [&] { return ++next; };
  int total = 0;
  ADD_IF_POSITIVE(read_next());  // NOLINT(bugprone-macro-repeated-side-effects)
  CHECK(total == 2);
}

__global__ void count_vowels(const char* text, int length, int* total) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= length) return;
  const char c = text[i];
  if (c == 'a' || c == 'e' || c == 'i' || c == 'o' || c == 'u') atomicAdd(total, 1);
}

TEST_CASE("02: the copy of a result waits for the kernel") {
  hostside::DeviceBuffer<char> letters(std::vector{'c', 'u', 'd', 'a'});
  hostside::DeviceBuffer<int> counter(std::vector{0});
  const char* const text = letters.data();
  int* const total = counter.data();
  const int length = 4;
  const int blocks = 1;
  count_vowels<<<blocks, 256>>>(text, length, total);
  THROW_ON_ERROR(cudaGetLastError());
  int vowels = 0;
  THROW_ON_ERROR(cudaMemcpy(&vowels, total, sizeof vowels, cudaMemcpyDeviceToHost));
  CHECK(vowels == 2);

  count_vowels<<<blocks, 2048>>>(text, length, total);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(cudaGetLastError() != cudaSuccess);
}

}  // namespace lesson_02
