#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/sim/finding.hpp"
#include "common/sim/trace.hpp"
#include "common/tools/estimate/recording.hpp"

namespace hostside::cli {

/// What the simulator wrote down of one process, as docs/timeline.md describes it.
struct Trace {
  static constexpr std::size_t never = std::numeric_limits<std::size_t>::max();

  /// A call stack's addresses, by the file that holds them.
  using Frames = std::map<std::string, CallStack>;

  struct Context {
    std::string handle;
    int device = 0;
    bool is_primary = false;
    bool is_destroyed = false;

    bool operator==(const Context&) const = default;
  };
  using ContextStack = std::vector<Context>;  ///< the current one is last

  /// Device addresses, from `begin` to just before `end`.
  struct Bytes {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    bool overlap(const Bytes& other) const {
      return std::max(begin, other.begin) < std::min(end, other.end);
    }
  };

  struct Stream {
    std::string kind;
    Context context;
  };

  struct Work {
    int stream = 0;  ///< 0 for a graph's node
    std::vector<int> after;
    sim::TracedWork kind = sim::TracedWork::kernel;
    std::string name;  ///< a kernel's, or a noun such as "copy"
    std::string detail;
    std::size_t step = 0;
    std::size_t awaited_in = never;  ///< the step in which the host learned that it was done
    std::size_t ran_at = never;      ///< a record's number

    /// It only gives order.
    bool is_marker() const {
      using enum sim::TracedWork;
      return kind == event_record || kind == event_wait || kind == graph_edge;
    }
  };

  /// A call, host code's use of memory that the device can see, or an annotation from NVTX. A step
  /// queues at most one piece of work, so a call may go on in further steps.
  struct Step {
    enum class Kind { call, rest_of_call, read, write, mark, range_start, range_end };

    Kind kind = Kind::call;
    int thread = 0;
    int stack = 0;
    std::string name;            ///< of the call, the memory, the mark or the range
    std::size_t began_at = 0;    ///< a record's number
    std::size_t first_step = 0;  ///< earlier than this one, if other threads went on meanwhile
    int work = 0;
    std::vector<int> awaited;  ///< work that the host had not known to be done
    std::string error;
    std::string reason;
    std::optional<ContextStack> contexts;  ///< on return
    bool blocks = false;
    bool never_returned = false;
    sim::CallEffect effect = sim::CallEffect::as_named;
    bool is_flag = false;
    int host_time = 0;
    std::size_t entry = 0;  ///< the same for all steps of one call into an answer
    Bytes read{};           ///< it may use more bytes than these two say, but never fewer
    Bytes written{};

    bool is_access() const { return kind == Kind::read || kind == Kind::write; }
    bool is_annotation() const {
      return kind == Kind::mark || kind == Kind::range_start || kind == Kind::range_end;
    }
    bool is_poll() const { return effect == sim::CallEffect::not_ready; }
  };

  /// An NVTX range. Its first step has its name, its thread and its line.
  struct Range {
    std::size_t start = 0;
    std::size_t end = never;  ///< a step, which may be another thread's
  };

  /// When a finding was made. The report has the finding itself.
  struct Discovery {
    std::size_t found_at = 0;       ///< a record's number
    std::vector<std::size_t> pair;  ///< the two steps that it is about, if that is known
    bool is_unordered = false;
    Bytes bytes{};  ///< those that the first of the pair uses, if that is known
    bool writes = false;
  };

  std::map<int, Frames> stacks;
  std::map<int, std::string> threads;  ///< their roles; all whose role is "main" count as 0
  std::map<int, Stream> streams;
  std::map<int, Work> work;
  std::vector<Step> steps;
  std::map<int, Range> ranges;                     ///< in the order of their starts
  std::map<std::uint64_t, Discovery> discoveries;  ///< by the finding's id
  estimate::Recording recording;
  bool is_full = false;  ///< the program did more than was recorded
};

/// Skips what makes no sense: a program that crashes may have written anywhere.
Trace parse_trace(const std::string& text);

}  // namespace hostside::cli
