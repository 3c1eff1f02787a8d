#include "common/sim/api/call_log.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "common/sim/api/error_text.hpp"
#include "common/sim/checks/tracer.hpp"
#include "common/sim/device/host_thread.hpp"

namespace hostside::sim {

std::string CallRecord::error_name() const {
  static constexpr auto runtime_errors = std::to_array<ErrorName>({
#include "runtime_errors.inc"
  });
  if (result == CUDA_SUCCESS) return {};
  const char* known = find_error_name(runtime_errors, result);
  if (!origin.by_runtime) cuGetErrorName(static_cast<CUresult>(result), &known);
  return known != nullptr ? known : "error " + std::to_string(result);
}

Call CallRecord::to_call() const {
  return {.name = std::string(name),
          .made_by = std::string(origin.call),
          .by_runtime = origin.by_runtime,
          .result = result,
          .reason = reason,
          .blocks = blocks,
          .context = context,
          .thread = thread,
          .stack = stack_of(origin.stack)};
}

void CallLog::set_hook(Inspector::CallHook hook) {
  const std::scoped_lock lock(mutex_);
  hook_ = std::move(hook);
}

CUresult CallLog::ask_hook(const CallRecord& call) {
  std::unique_lock lock(mutex_);
  const Inspector::CallHook hook = hook_;
  lock.unlock();
  return hook ? hook(call.to_call()) : CUDA_SUCCESS;
}

void CallLog::end(CallRecord call) {
  if (tracer().is_on() && this_thread().call_depth == 0) {
    tracer().on_return(
        {call.error_name(), call.reason, call.result == CUDA_ERROR_NOT_READY, call.blocks});
  }
  // An endless loop of calls should meet the time limit, and not fill the memory first.
  constexpr std::size_t most_calls_kept = 500'000;
  if (!recording_) return;
  const std::scoped_lock lock(mutex_);
  const void* const name = call.name.data();  // A literal, so its address identifies it.
  const bool polls_again =
      call.result == CUDA_ERROR_NOT_READY && !polling_places_.add(call.origin.stack, name);
  if (!polls_again && records_.size() < most_calls_kept) records_.push_back(std::move(call));
}

std::vector<Call> CallLog::calls() {
  const std::scoped_lock lock(mutex_);
  std::ranges::sort(records_, {}, &CallRecord::serial);
  std::vector<Call> all;
  all.reserve(records_.size());
  for (const CallRecord& record : records_) all.push_back(record.to_call());
  return all;
}

CallLog& call_log() {
  static auto& only = *new CallLog;
  return only;
}

}  // namespace hostside::sim
