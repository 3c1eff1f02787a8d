#pragma once

// The kernel's wait, for the programs after doorbell.cu. Do that exercise before you read this.

#include "lessons/11_persistent_kernels/deadline.cuh"

/// The value with which the host tells a kernel to end.
constexpr unsigned quit = ~0U;

/// All threads of a block call this function. It waits until `*flag` differs from `last`. It
/// returns the new value to every thread, or `quit` if the deadline passes first. The threads may
/// then read what the host wrote before it changed the flag.
__device__ inline unsigned wait_for_change(const volatile unsigned* flag, unsigned last) {
  __shared__ unsigned value;
  __syncthreads();  // After this, no thread is still reading the value of the last call.
  if (threadIdx.x == 0) {
    const Deadline deadline;
    unsigned seen = *flag;
    for (unsigned nap = 32; seen == last && !deadline.passed(); nap = min(2 * nap, 1024U)) {
      __nanosleep(nap);
      seen = *flag;
    }
    __threadfence_system();
    value = seen == last ? quit : seen;
  }
  __syncthreads();
  return value;
}
