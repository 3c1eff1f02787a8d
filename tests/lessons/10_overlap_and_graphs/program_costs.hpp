#pragma once

/// @file
/// For a whole program that handles one item after another: what does each further item cost?

#include <algorithm>
#include <array>
#include <cstddef>
#include <sstream>
#include <string>
#include <vector>

#include "common/grading/program.hpp"

namespace hostside::grading {

struct CostLimit {
  const char* rule;
  const char* calls;
  std::size_t for_each_item;
  const char* why;
  std::vector<sim::Call> (*find)();
};

inline std::vector<sim::Call> answer_calls_named(const std::vector<std::string>& names) {
  std::vector<sim::Call> calls = simulator().calls();
  std::erase_if(calls, [&](const sim::Call& call) { return !is_answer_call(call, names); });
  return calls;
}

inline const std::array<CostLimit, 5> cost_limits{{
    {"graph-rebuilt", "captures and instantiations", 0,
     "A capture makes one call for each node, and instantiating is slower still. A graph saves "
     "time only if it is built once and launched often.",
     [] {
       return answer_calls(
           {"cuStreamBeginCapture", "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"});
     }},
    {"not-from-graph", "kernel launches outside a graph", 0,
     "Each launch costs the host some microseconds. A whole graph needs only one launch.",
     [] {
       return answer_calls({"cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"});
     }},
    {"too-many-launches", "graph launches", 1, "One graph can hold any number of kernels.",
     [] { return answer_calls({"cuGraphLaunch"}); }},
    {"too-many-allocations", "allocations", 0,
     "Allocating is slow, and freeing can wait for the whole device. Reuse the buffers.",
     [] { return answer_calls_named(allocation_calls); }},
    {"too-many-waits", "calls that wait", 1,
     "While the host waits, it cannot read input or queue work. Calls such as cudaMemcpy and "
     "cudaFree also wait.",
     [] {
       std::vector<sim::Call> calls = answer_calls();
       std::erase_if(calls, [](const sim::Call& call) { return !call.blocks; });
       return calls;
     }},
}};

/// Runs the answer twice. The input of `longer` has `further` more items than that of `shorter`.
/// The counts of the first run reach the second in a file, because each run is a new process.
inline void expect_further_items_cheap(ProgramStart shorter, ProgramStart longer,
                                       std::size_t further, const std::string& items) {
  shorter.after = [] {
    std::string counts;
    for (const CostLimit& limit : cost_limits) counts += fmt::format("{} ", limit.find().size());
    write_bytes("counts.txt", counts);
  };
  expect_success(run_answer(shorter));

  std::istringstream counts(read_bytes("counts.txt").value_or(""));
  longer.after = [&] {
    for (const CostLimit& limit : cost_limits) {
      std::size_t before = 0;
      counts >> before;
      const std::vector<sim::Call> calls = limit.find();
      if (calls.size() <= before + further * limit.for_each_item) continue;
      reject({.rule = limit.rule,
              .message =
                  fmt::format("{} more {} cost {} more {}, and the limit is {}", further, items,
                              calls.size() - before, limit.calls, further * limit.for_each_item),
              .why = limit.why,
              .at = calls[(before + calls.size()) / 2]});
    }
  };
  expect_success(run_answer(longer));
}

/// The answer's copies from pinned memory to device memory, and those in the other direction.
struct PinnedCopies {
  PinnedCopies() {
    const auto is_pinned = [](sim::MemoryKind kind) {
      return kind == sim::MemoryKind::pinned || kind == sim::MemoryKind::registered;
    };
    for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
      if (is_pinned(copy.source_kind) && copy.destination_kind == sim::MemoryKind::device) {
        uploads.push_back(copy);
      }
      if (copy.source_kind == sim::MemoryKind::device && is_pinned(copy.destination_kind)) {
        downloads.push_back(copy);
      }
    }
  }

  std::vector<sim::Operation> uploads;
  std::vector<sim::Operation> downloads;
};

/// A program may wait once more while it cleans up, and need not fail if only that wait fails. If
/// it ignores a wait that it needs, the simulator reports the race.
inline void expect_failure_reported_unless_harmless(const ProgramRun& run, bool is_result_right) {
  static const std::vector<std::string> waits{"cudaDeviceSynchronize", "cudaStreamSynchronize",
                                              "cudaEventSynchronize",  "cuCtxSynchronize",
                                              "cuStreamSynchronize",   "cuEventSynchronize"};
  const bool was_a_wait = std::ranges::count(waits, run.failed_call->name) > 0;
  if (run.status != 0 || !was_a_wait || !is_result_right) expect_failed_call_reported(run);
}

/// An injected failure would leave the capture open, which a real failure of these never does.
inline const std::vector<std::string> capture_endings{"cudaStreamEndCapture", "cuStreamEndCapture"};

}  // namespace hostside::grading
