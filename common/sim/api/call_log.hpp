#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "common/sim/device/origin.hpp"
#include "common/sim/device/seen_before.hpp"
#include "common/sim/inspect.hpp"

namespace hostside::sim {

/// A Call, in a form that is cheap to keep.
struct CallRecord {
  std::uint64_t serial = 0;
  std::string_view name;
  Origin origin;
  CUcontext context = nullptr;
  std::thread::id thread;
  int result = 0;
  bool blocks = false;
  std::string reason;

  [[nodiscard]] Call to_call() const;
  /// Empty for success.
  [[nodiscard]] std::string error_name() const;
};

/// The calls that graders read, and the hook through which they interfere.
class CallLog {
 public:
  void start() { recording_ = true; }
  void set_hook(Inspector::CallHook hook);

  std::uint64_t next_serial() { return ++begun_; }
  CUresult ask_hook(const CallRecord& call);
  void end(CallRecord call);
  std::vector<Call> calls();

 private:
  std::atomic<bool> recording_{false};
  std::mutex mutex_;
  Inspector::CallHook hook_;
  std::atomic<std::uint64_t> begun_{0};
  std::vector<CallRecord> records_;
  SeenBefore polling_places_;
};

CallLog& call_log();

}  // namespace hostside::sim
