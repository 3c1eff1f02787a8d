#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>

#include "common/sim/checks/stamp.hpp"
#include "common/sim/checks/trace_file.hpp"
#include "common/sim/device/observer.hpp"
#include "common/sim/host_watch/host_access.hpp"
#include "common/sim/trace.hpp"

namespace hostside::sim {

/// How a call that the program wrote has ended.
struct CallEnding {
  std::string error;  ///< Its name, or nothing.
  std::string reason;
  bool not_ready = false;
  bool blocks = false;
};

/// Device addresses, from `begin` to just before `end`.
struct TracedBytes {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

/// Writes down what a program does, for `./course timeline`. It is idle unless it has a file.
class Tracer final : public Observer {
 public:
  [[nodiscard]] bool is_on() const { return file_.is_open(); }

  /// @name For this thread's outermost call, without the machine's lock.
  /// @{
  void on_call();
  void on_return(const CallEnding& ending);
  /// @}

  void on_queued(Task& task) override;
  void on_finished(Task& task) override;
  void on_awaited(Task& task) override;

  /// `stamp` is what a race would name the access by.
  void on_host_access(const Region& region, TracedBytes bytes, HostAccess access,
                      const Stamp& stamp);
  /// As hostside_on_function. It opens no file: the first process to call CUDA must get the trace.
  static void on_function(int step);
  /// For the NVTX call that this thread is in. A range's end needs only its id.
  void on_annotation(Annotation kind, std::uint64_t range, const std::string& domain = {},
                     const std::string& name = {});
  /// A race also gives its two accesses, and the bytes that `one` reads or writes.
  void on_finding(std::uint64_t id, const Stamp& one = {}, const Stamp& other = {},
                  TracedBytes bytes = {}, bool writes = false);

  /// @name From a grader, as common/sim/trace.hpp describes.
  /// @{
  void on_comparison(std::uint32_t one, std::uint32_t other, bool could_overlap);
  /// `id` is that of its finding, or zero if it held.
  void on_expectation(std::uint64_t id);
  void stand_in_for_main();
  /// @}

  /// @name For CostTracer.
  /// @{
  void write_cost(std::string_view type, std::initializer_list<std::string> fields);
  void write_flag(std::string_view type, StackId stack, std::uint64_t number,
                  const std::string& order);
  std::string thread_in_call();
  /// @}

 private:
  using AccessKey = std::tuple<StackId, std::uintptr_t, HostAccess>;

  struct Pair {
    Stamp one;
    Stamp other;
    bool is_unordered = false;
    TracedBytes bytes{};
    bool writes = false;
  };

  /// An `access` record, which may stand for a loop over a buffer.
  struct Access {
    std::uint64_t number = 0;
    TracedBytes bytes;
  };

  struct Thread {
    std::string number;
    std::string order;  ///< At the start of its latest call.
    Pair compared;
    // These keep a loop over a buffer, or one that polls, to a single record.
    std::set<StackId> polling_calls;
    std::map<AccessKey, Access> accesses;
    bool call_is_written = false;
  };

  Thread& calling_thread(bool stands_in_for_main = false);
  /// Writes the call that is in progress, if that has been put off. Gives the thread's number.
  std::string write_call();
  void write_entry(const Thread& thread);
  void close_accesses(Thread& thread);
  void write_stream_of(const Task& task);
  std::string name_of(const Stamp& access);
  void write_finding(std::uint64_t id, const Pair& pair);

  std::mutex mutex_;
  TraceFile file_;
  std::map<std::uint64_t, Thread> threads_;
  std::set<std::uint32_t> streams_written_;
  std::uint64_t accesses_written_ = 0;
};

Tracer& tracer();

}  // namespace hostside::sim
