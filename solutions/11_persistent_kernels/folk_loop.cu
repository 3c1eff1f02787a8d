// The work loop of a common but broken persistent kernel. The starter has three bugs.

#include "lessons/11_persistent_kernels/deadline.cuh"

constexpr unsigned batch = 64;  // The items in a batch, and the threads in a block.

// You do not need to change this function. All threads of the block call it, and all get the same
// result. __syncthreads_or is a barrier that also returns whether any thread passed true.
__device__ bool should_leave(const volatile unsigned* leave, const Deadline& deadline) {
  __nanosleep(500);
  return __syncthreads_or(threadIdx.x == 0 && (*leave != 0 || deadline.passed()));
}

/// Sets out[i] to in[i] - in[i - 1] for every unclaimed i below `count`. The first item of each
/// batch is copied as it is.
///
/// The grid may have any number of blocks of `batch` threads. The blocks must claim their batches
/// from `*next`, which is the first item that nobody has claimed. `*next` starts at a multiple of
/// `batch`. The outputs before that item must not be written.
///
/// When no work is left, each block keeps running until the host sets `*leave`. While the blocks
/// wait, `*next` must not keep growing.
/// Advice: wait with should_leave(), which also checks the deadline.
__global__ void differences(const int* in, int* out, unsigned count, unsigned* next,
                            const volatile unsigned* leave) {
  __shared__ int tile[batch];
  const Deadline deadline;
#ifdef STARTER
  // TODO: fix the loop. The grader shows you one bug at a time (about 8 lines in all).
  for (;;) {
    const unsigned first = atomicAdd(next, batch);
    if (first >= count) {
      if (should_leave(leave, deadline)) return;
      continue;  // There may be more work next time.
    }
    const unsigned i = first + threadIdx.x;
    if (i >= count) continue;  // Nothing for this thread.

    tile[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = tile[threadIdx.x] - (threadIdx.x == 0 ? 0 : tile[threadIdx.x - 1]);
    __syncthreads();
  }
#else
  __shared__ unsigned claimed;
  for (;;) {
    // A batch belongs to a block, so one thread claims it for the whole block.
    if (threadIdx.x == 0) claimed = atomicAdd(next, batch);
    __syncthreads();
    const unsigned first = claimed;
    // Stop at the first claim that finds no work. More claims would overflow the counter.
    if (first >= count) break;

    // A thread with no item skips the work, but never a barrier.
    const unsigned i = first + threadIdx.x;
    if (i < count) tile[threadIdx.x] = in[i];
    __syncthreads();
    if (i < count) out[i] = tile[threadIdx.x] - (threadIdx.x == 0 ? 0 : tile[threadIdx.x - 1]);
  }
  while (!should_leave(leave, deadline)) {
  }
#endif
}
