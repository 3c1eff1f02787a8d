// This code reorders each row of a table in place. It works for rows of up to 256 elements. Make it
// work for longer rows.
//
//     order   2  0  1
//     row     a  b  c   becomes   c  a  b

#include <cstddef>

#include "common/cuda/check.hpp"

// Each block handles one row. It copies the old row to shared memory, and then writes the new row.
__global__ void reorder_kernel(int* table, const int* order, int width) {
  // TODO: this array must hold a row of any width (1 line).
  __shared__ int old_row[256];
  int* const row = table + std::size_t{blockIdx.x} * width;
  for (int x = threadIdx.x; x < width; x += blockDim.x) old_row[x] = row[x];
  __syncthreads();
  for (int x = threadIdx.x; x < width; x += blockDim.x) row[x] = old_row[order[x]];
}

/// Queues a kernel that reorders every row. The new element x of a row is the old element order[x]
/// of that row. Both arrays are in device memory. `width` and `height` are at least 1.
///
/// Each block must take the shared memory that its row needs, and at most 1 KiB more. Any row that
/// the device can fit in one block's shared memory must work, also a row of more than 48 KiB. For a
/// longer row, throws hostside::CudaError.
void reorder_rows(int* table, const int* order, int width, int height) {
  // TODO: each block must get the shared memory for its row (about 4 lines).
  reorder_kernel<<<height, 256>>>(table, order, width);
  HOSTSIDE_CHECK(cudaGetLastError());
}
