#pragma once

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::clean_shutdown {

struct Calls {
  void* (*start)(unsigned idle_seconds);
  int (*fetch)(void* fetcher, const int* address);
  /// The code of the CudaError that fetch throws, or 0. Any other exception passes through.
  int (*error_of_fetch)(void* fetcher, const int* address);
  void (*stop)(void* fetcher);
};

}  // namespace hostside::exercises::clean_shutdown

#ifdef HOSTSIDE_BUILDING_ANSWER
inline void* start_fetcher(unsigned idle_seconds) { return new Fetcher(idle_seconds); }
inline int call_fetch(void* fetcher, const int* address) {
  return static_cast<Fetcher*>(fetcher)->fetch(address);
}
inline int catch_from_fetch(void* fetcher, const int* address) {
  try {
    call_fetch(fetcher, address);
  } catch (const hostside::CudaError& error) {
    return error.code();
  }
  return 0;
}
inline void stop_fetcher(void* fetcher) { delete static_cast<Fetcher*>(fetcher); }

HOSTSIDE_EXPORT_ANSWER(clean_shutdown, .start = start_fetcher, .fetch = call_fetch,
                       .error_of_fetch = catch_from_fetch, .stop = stop_fetcher)
#endif
