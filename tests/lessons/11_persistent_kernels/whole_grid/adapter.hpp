#pragma once

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::whole_grid {

constexpr unsigned most_blocks = 8192;

/// In mapped memory.
struct Tally {
  unsigned held;  ///< One more than the number of the block that must be slow, or 0.
  unsigned blocks;
  unsigned runs[most_blocks];
};

struct Calls {
  int (*blocks_per_multiprocessor)();
  void* (*start)(Tally* tally);
  void (*run)(void* crew);
  void (*stop)(void* crew);
  void (*hold)(Tally* tally, unsigned held);
  /// Reads as a caller would, so that the simulator sees it.
  unsigned (*runs_of)(const Tally* tally, unsigned block);
};

}  // namespace hostside::exercises::whole_grid

#ifdef HOSTSIDE_BUILDING_ANSWER
#include "lessons/11_persistent_kernels/deadline.cuh"

namespace hostside::exercises::whole_grid {

struct CountRuns {
  Tally* tally;

  __device__ void operator()() const {
    // So that shared memory, and not the number of threads, limits the blocks that fit.
    __shared__ volatile unsigned ballast[8192];
    // The last thread does the work, since thread 0 usually reports for the block.
    if (threadIdx.x != blockDim.x - 1) return;
    const volatile unsigned& held = tally->held;
    const Deadline deadline;
    while (held == blockIdx.x + 1 && !deadline.passed()) __nanosleep(500);
    ballast[blockIdx.x] = tally->runs[blockIdx.x];
    tally->runs[blockIdx.x] = ballast[blockIdx.x] + 1;
    if (blockIdx.x == 0) tally->blocks = gridDim.x;
  }
};

inline int blocks_that_fit() {
  int each = 0;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, serve<CountRuns>, threads, 0);
  return each;
}

inline void* start_crew(Tally* tally) { return new Crew<CountRuns>({tally}); }
inline void run_crew(void* crew) { static_cast<Crew<CountRuns>*>(crew)->run(); }
inline void stop_crew(void* crew) { delete static_cast<Crew<CountRuns>*>(crew); }
inline void hold_block(Tally* tally, unsigned held) {
  __atomic_store_n(&tally->held, held, __ATOMIC_RELAXED);
}
inline unsigned read_runs(const Tally* tally, unsigned block) { return tally->runs[block]; }

}  // namespace hostside::exercises::whole_grid

namespace adapted = hostside::exercises::whole_grid;
HOSTSIDE_EXPORT_ANSWER(whole_grid, .blocks_per_multiprocessor = adapted::blocks_that_fit,
                       .start = adapted::start_crew, .run = adapted::run_crew,
                       .stop = adapted::stop_crew, .hold = adapted::hold_block,
                       .runs_of = adapted::read_runs)
#endif
