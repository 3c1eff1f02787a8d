// Reads of shared memory between two barriers go unchecked where no write can come between those
// barriers. Each argument hides such a write, or a bad read. check_findings.sh has what must then
// be said.

#include <string>

#include "sample.hpp"

constexpr int tile_size = 64;

__device__ __noinline__ void clear(int* word) { *word = 0; }

enum class Mistake { none, write_in_branch, write_in_call, write_in_next_round, overrun };

template <Mistake mistake>
__global__ void add_neighbours(int* sums, int rounds) {
  __shared__ int tile[tile_size];
  const int thread = static_cast<int>(threadIdx.x);
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    tile[thread] = thread + round;
    __syncthreads();
    // One word for four lanes, four words in a row, and neither.
    sum += tile[thread / 4] + 100 * tile[thread ^ 32] + 10000 * tile[thread * 5 % tile_size];
    if (mistake == Mistake::overrun) sum += tile[thread + 4];
    if (mistake == Mistake::write_in_branch && thread == rounds) tile[40] = 0;
    if (mistake == Mistake::write_in_call && thread == rounds) clear(&tile[40]);
    if (mistake != Mistake::write_in_next_round) __syncthreads();
  }
  sums[thread] = sum;
}

int main(int, char** arguments) {
  const std::string what = arguments[1];
  int* sums = nullptr;
  CHECK(cudaMallocHost(&sums, tile_size * sizeof(int)));
  auto* kernel = add_neighbours<Mistake::none>;
  if (what == "write-in-branch") kernel = add_neighbours<Mistake::write_in_branch>;
  if (what == "write-in-call") kernel = add_neighbours<Mistake::write_in_call>;
  if (what == "write-in-next-round") kernel = add_neighbours<Mistake::write_in_next_round>;
  if (what == "overrun") kernel = add_neighbours<Mistake::overrun>;
  kernel<<<1, tile_size>>>(sums, 2);
  CHECK(cudaDeviceSynchronize());
  int wrong = 0;
  for (int i = 0; i < tile_size; ++i) {
    const int first_round = i / 4 + 100 * (i ^ 32) + 10000 * (i * 5 % tile_size);
    if (sums[i] != 2 * first_round + 10101) ++wrong;
  }
  CHECK(cudaFreeHost(sums));
  return what == "right" && wrong > 0 ? 1 : 0;
}
