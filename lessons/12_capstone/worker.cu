// Step 2: the kernel that does the jobs in the ring.

#include "lessons/11_persistent_kernels/deadline.cuh"
#include "lessons/12_capstone/given/count.cuh"
#include "lessons/12_capstone/given/job.hpp"

/// All threads of the block call this function, and all get the same result. It returns true when
/// the slot holds this ticket's job and all threads may read that job. It returns false if `*stop`
/// is set, or if a Deadline passes during the wait.
/// Only one thread polls, and that thread sleeps between its reads.
/// Advice: read `*stop` only once in many polls, because all blocks share it.
__device__ inline bool wait_for_job(const Slot& slot, Ticket ticket,
                                    const volatile unsigned* stop) {
  // TODO: about 12 lines.
  return false;
}

/// Does each job that is posted exactly once, with count(), until `*stop` is set. Ticket t is in
/// slot t % capacity, and tickets start at 1. The comments in given/job.hpp say how to reply.
///
/// The grid has a few blocks of `worker_threads` threads, and all of them are resident. The blocks
/// share the tickets: with n blocks, any n jobs in a row can run at the same time.
__global__ void serve(Slot* slots, unsigned capacity, const volatile unsigned* stop) {
  // TODO: about 10 lines.
}
