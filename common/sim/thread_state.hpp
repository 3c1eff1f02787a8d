#pragma once

#include <sys/types.h>

#include <fstream>
#include <string>

namespace hostside::sim {

/// Whether this thread of the process has a processor, or waits for one.
inline bool is_runnable(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  // D is a short wait inside Linux, as for a page of memory.
  return status.find(") R ") != std::string::npos || status.find(") D ") != std::string::npos;
}

}  // namespace hostside::sim
