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
#ifdef STARTER
  // TODO: about 12 lines.
  return false;
#else
  bool arrived = false;
  if (threadIdx.x == 0) {
    const volatile Ticket& posted = slot.posted;
    const Deadline deadline;
    for (unsigned look = 1, nap = 32;; ++look, nap = min(2 * nap, 512U)) {
      // Compare with this exact ticket, because the slot still holds a ticket of the last lap.
      arrived = posted == ticket;
      if (arrived || deadline.passed()) break;
      // Rarely, because all blocks share this flag, and their reads run one after another.
      if (look % 64 == 0 && *stop != 0) break;
      __nanosleep(nap);
    }
    __threadfence_system();  // Orders the read of the ticket before the reads of the job.
  }
  return __syncthreads_or(arrived);
#endif
}

/// Does each job that is posted exactly once, with count(), until `*stop` is set. Ticket t is in
/// slot t % capacity, and tickets start at 1. The comments in given/job.hpp say how to reply.
///
/// The grid has a few blocks of `worker_threads` threads, and all of them are resident. The blocks
/// share the tickets: with n blocks, any n jobs in a row can run at the same time.
__global__ void serve(Slot* slots, unsigned capacity, const volatile unsigned* stop) {
#ifdef STARTER
  // TODO: about 10 lines.
#else
  // All jobs have about the same size, so the blocks take them in turn and need no counter.
  for (Ticket ticket = blockIdx.x + 1;; ticket += gridDim.x) {
    Slot& slot = slots[ticket % capacity];
    if (!wait_for_job(slot, ticket, stop)) return;
    const Counts counts = count(slot.job);
    if (threadIdx.x == 0) {
      slot.counts = counts;
      __threadfence_system();  // Orders the result before the ticket.
      static_cast<volatile Ticket&>(slot.done) = ticket;
    }
  }
#endif
}
