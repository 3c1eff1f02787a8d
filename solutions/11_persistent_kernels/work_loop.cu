// A few blocks claim one batch after another, until no work is left.

constexpr unsigned batch = 128;  // The items in a batch, and the threads in a block.
constexpr unsigned table_size = 256;

/// Sets out[i] to table[in[i]] for every i below `count`, which may be anything up to 2^31.
///
/// Each block has `batch` threads. The grid may have any number of blocks, and usually has far
/// fewer blocks than there are batches. `*next` starts at zero, and is the first item that nobody
/// has claimed.
///
/// - Each block reads `table` from global memory once, into shared memory.
/// - Each block claims its batches from `*next`, with one atomic operation for each batch.
///   A block may choose its first batch by blockIdx.x instead.
__global__ void translate(const unsigned char* in, int* out, unsigned count, const int* table,
                          unsigned* next) {
  __shared__ int fast_table[table_size];
#ifdef STARTER
  // TODO: fast_table must hold all of `table` before any thread uses it (about 2 lines).

  // TODO: every batch must be done, also when there are fewer blocks than batches (about 8 lines).
  const unsigned i = blockIdx.x * batch + threadIdx.x;
  if (i < count) out[i] = fast_table[in[i]];
#else
  // Each block does this only once. After the first barrier in the loop, the table is complete.
  for (unsigned i = threadIdx.x; i < table_size; i += batch) fast_table[i] = table[i];

  __shared__ unsigned claimed;
  for (;;) {
    if (threadIdx.x == 0) claimed = atomicAdd(next, batch);
    __syncthreads();
    const unsigned first = claimed;
    // Thread 0 must not claim again until every thread has read this claim.
    __syncthreads();
    // All threads have the same `first`, so they leave together.
    if (first >= count) return;
    const unsigned i = first + threadIdx.x;
    if (i < count) out[i] = fast_table[in[i]];
  }
#endif
}
