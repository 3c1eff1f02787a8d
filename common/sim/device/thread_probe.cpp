#include "common/sim/device/thread_probe.hpp"

#include <pthread.h>
#include <unistd.h>

#include "common/sim/thread_state.hpp"

namespace hostside::sim {

ThreadProbe::ThreadProbe() : id_(gettid()) { pthread_getcpuclockid(pthread_self(), &clock_); }

std::optional<std::chrono::nanoseconds> ThreadProbe::time_used() const {
  timespec used{};
  if (clock_gettime(clock_, &used) != 0) return std::nullopt;
  return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

bool ThreadProbe::is_running() const { return is_runnable(id_); }

}  // namespace hostside::sim
