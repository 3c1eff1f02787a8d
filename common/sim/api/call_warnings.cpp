#include "common/sim/api/call_warnings.hpp"

#include <fmt/format.h>

#include <atomic>

#include "common/sim/api/bridge.hpp"
#include "common/sim/checks/checkers.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/host_thread.hpp"

namespace hostside::sim {
namespace {

std::atomic<bool> explains_calls{false};

void warn_of_call_after_shutdown(const CallRecord& call) {
  report({.rule = Rule::call_after_shutdown,
          .notes = {call.origin.note(fmt::format("{} failed with {}: CUDA had already shut down",
                                                 call.name, call.error_name()))},
          .why = "After main returns, CUDA shuts down. Global objects that were created before the "
                 "first CUDA call are destroyed after that. Release their CUDA resources before "
                 "main returns."});
}

void warn_of_failure(const CallRecord& call) {
  std::string why =
      "A call or a launch that fails does not do its work, and the program continues. If your "
      "program expects this error and handles it, there is no mistake.";
  if (call.result == CUDA_ERROR_OUT_OF_MEMORY) {
    why += " The option --device-memory GIB gives the simulated devices more memory.";
  }
  report({.rule = Rule::failed_call,
          .notes = {call.origin.note(
              fmt::format("{} failed with {}: {}", call.name, call.error_name(), call.reason))},
          .why = why});
}

}  // namespace

void explain_doubtful_calls() {
  explains_calls = true;
  checkers().races.warn_of_unwritten_downloads();
}

void warn_if_failed(const CallRecord& call, CallKind kind) {
  if (!explains_calls) return;
  HostThread& thread = this_thread();
  if (HostThreads::may_race()) {
    checkers().races.with_order([&](Order& order) { order.host().last_call = call.origin; });
  }
  if (call.result == CUDA_SUCCESS || call.result == CUDA_ERROR_NOT_READY) {
    if (kind == CallKind::runtime) thread.last_error_is_old = true;
    return;
  }
  if (call.origin.by_runtime) {
    thread.last_error_left_by = call.origin;
    thread.last_error_is_old = false;
  }
  if (call.result == CUDA_ERROR_DEINITIALIZED) {
    warn_of_call_after_shutdown(call);
  } else if (!thread.call_has_finding) {
    warn_of_failure(call);
  }
}

void bridge::warn_if_last_error_is_old() {
  const HostThread& thread = this_thread();
  const Origin& failure = thread.last_error_left_by;
  if (!thread.last_error_is_old || failure.call.empty()) return;
  report({.rule = Rule::old_last_error,
          .notes = {thread.origin.note(fmt::format(
                        "{} gives the error of an earlier call, and not of the last one",
                        thread.origin.call)),
                    here(failure.note(fmt::format("{} left the error", failure.call)))},
          .why = "The last error stays until cudaGetLastError clears it, even if later calls "
                 "succeed. Check each call and each launch where you make it."});
}

}  // namespace hostside::sim
