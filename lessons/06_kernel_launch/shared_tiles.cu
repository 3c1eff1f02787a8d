// Fix this kernel. It has two mistakes, and is correct only for exactly 128 values.
//
// The rank of a value is the number of smaller values. To find it, a thread compares its value with
// all values. The block copies the values into shared memory, one tile at a time. So one read of
// global memory serves 128 threads.

#include "common/cuda/check.hpp"

constexpr int tile_size = 128;

__global__ void rank_kernel(const int* values, int* ranks, int count) {
  __shared__ int tile[tile_size];
  const int slot = threadIdx.x;
  const int i = blockIdx.x * tile_size + slot;
  // TODO: the kernel must be correct for any `count`, in whatever order its threads run (about 3
  // lines, anywhere in the kernel).
  if (i >= count) return;
  const int mine = values[i];

  int smaller = 0;
  for (int start = 0; start < count; start += tile_size) {
    const int length = min(tile_size, count - start);
    if (slot < length) tile[slot] = values[start + slot];
    __syncthreads();  // The tile is complete.
    for (int k = 0; k < length; ++k) smaller += tile[k] < mine ? 1 : 0;
  }
  ranks[i] = smaller;
}

/// Queues a kernel that sets ranks[i] to the number of values that are smaller than values[i].
/// Both arrays are in device memory, and `count` is at least 1. The comparisons must read shared
/// memory. For a large count, the kernel may read global memory at most count * count / 16 times.
void rank_values(const int* values, int* ranks, int count) {
  rank_kernel<<<(count + tile_size - 1) / tile_size, tile_size>>>(values, ranks, count);
  HOSTSIDE_CHECK(cudaGetLastError());
}
