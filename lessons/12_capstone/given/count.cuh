#pragma once

// The work of one job. For another kind of job, replace this function and the types in job.hpp.

#include <cstdint>

#include "lessons/12_capstone/given/job.hpp"

constexpr unsigned worker_threads = 32;

__host__ __device__ inline bool is_space(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/// All `worker_threads` threads of a block call this function, and each gets the result. When it
/// returns, no thread is still reading `job`.
__device__ inline Counts count(const Job& job) {
  // Each thread loads eight bytes, so the whole text crosses the bus at the same time.
  static_assert(Job::most_bytes == 8 * worker_threads);
  const unsigned first = 8 * threadIdx.x;
  const std::uint64_t bytes = reinterpret_cast<const std::uint64_t*>(job.text)[threadIdx.x];
  const unsigned size = job.size;
  const char before_job = job.before;

  // A shuffle reads a variable of another thread of the same warp.
  constexpr unsigned whole_warp = ~0U;
  const int neighbours_last = __shfl_up_sync(whole_warp, static_cast<int>(bytes >> 56), 1);
  char before = threadIdx.x == 0 ? before_job : static_cast<char>(neighbours_last);
  Counts counts{};
  for (unsigned i = 0; i < 8 && first + i < size; ++i) {
    const char byte = static_cast<char>(bytes >> 8 * i);
    counts.lines += byte == '\n';
    counts.words += is_space(before) && !is_space(byte);
    before = byte;
  }
  for (unsigned distance = worker_threads / 2; distance > 0; distance /= 2) {
    counts.lines += __shfl_xor_sync(whole_warp, counts.lines, distance);
    counts.words += __shfl_xor_sync(whole_warp, counts.words, distance);
  }
  __syncthreads();
  return counts;
}
