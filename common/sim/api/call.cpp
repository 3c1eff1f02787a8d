#include "common/sim/api/call.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "common/sim/api/call_log.hpp"
#include "common/sim/api/call_warnings.hpp"
#include "common/sim/checks/debug_mode.hpp"
#include "common/sim/checks/tracer.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/host_turns.hpp"
#include "common/sim/device/machine.hpp"

namespace hostside::sim {
namespace {

/// "cuMemAlloc" for "cuMemAlloc_v2", and "cudaLaunchKernel" for "__cudaLaunchKernel".
std::string_view name_as_written(std::string_view symbol) {
  symbol.remove_prefix(symbol.find_first_not_of('_'));
  return symbol.substr(0, symbol.find('_'));
}

void require_driver_state(CallKind kind) {
  using State = Machine::State;
  const State state = machine().state;
  if (state == State::forked) {
    misuse(CUDA_ERROR_NOT_INITIALIZED,
           {.rule = Rule::cuda_after_fork,
            .text = "was called in a child that was forked after CUDA had been initialised",
            .why = "A forked child gets none of the driver's threads, and cannot start them again. "
                   "Fork before the first CUDA call, or exec a new program."});
  }
  if (this_thread().in_host_function) {
    misuse(CUDA_ERROR_NOT_PERMITTED,
           {.rule = Rule::cuda_in_host_function,
            .text = "was called in a host function",
            .why = "A host function runs on the driver's own thread, in the middle of a stream, "
                   "and may make no CUDA call. Pass the work to an ordinary thread."});
  }
  require(state != State::exiting, "the process is exiting", CUDA_ERROR_DEINITIALIZED);
  require(state == State::running || kind != CallKind::driver, "no call of cuInit has succeeded",
          CUDA_ERROR_NOT_INITIALIZED);
}

void run_body(CallKind kind, CallBody body, const CallRecord& call) {
  if (kind != CallKind::anytime) require_driver_state(kind);
  if (const CUresult injected = call_log().ask_hook(call); injected != CUDA_SUCCESS) {
    fail(injected, "the grader made it fail, on purpose");
  }
  std::unique_lock lock(machine().mutex, std::defer_lock);
  if (kind == CallKind::driver || kind == CallKind::initialising) lock.lock();
  body();
}

}  // namespace

int run_call(const char* name, Api api, CallKind kind, CallBody body) {
  HostThread& thread = this_thread();
  const bool takes_turn = thread.runs_program_code();
  if (takes_turn) host_turns().begin_call();
  CallRecord call{.serial = call_log().next_serial(),
                  .name = name_as_written(name),
                  .thread = std::this_thread::get_id()};
  if (thread.call_depth++ == 0) {
    thread.origin = {call.name, current_stack(), api == Api::runtime};
    thread.call_serial = call.serial;
    thread.call_blocks = thread.call_has_finding = false;
    thread.call_effect = CallEffect::as_named;
    tracer().on_call();
  }
  call.origin = thread.origin;
  if (!thread.context_stack.empty()) call.context = thread.context_stack.back()->handle;

  try {
    run_body(kind, body, call);
  } catch (Failure& failure) {
    call.result = failure.code;
    call.reason = std::move(failure.reason);
  } catch (const std::bad_alloc&) {
    call.result = CUDA_ERROR_OUT_OF_MEMORY;
    call.reason = "the host has too little memory to simulate it";
  } catch (const std::exception& error) {
    report_simulator_bug(thread.origin, error);
    call.result = CUDA_ERROR_UNKNOWN;
  }

  if (thread.call_depth == 1) debug_mode().after_call();
  --thread.call_depth;
  if (takes_turn) HostTurns::end_call();
  call.blocks = thread.call_blocks;
  const int result = call.result;
  if (result != CUDA_SUCCESS) thread.reason_for_last_failure = call.reason;
  // In a forked child, the log's lock may belong to a thread that no longer exists.
  if (machine().state == Machine::State::forked) return result;
  if (thread.call_depth == 0) warn_if_failed(call, kind);
  call_log().end(std::move(call));
  return result;
}

void run_nvtx_call(const char* name, CallBody body) {
  // In a forked child, a lock may belong to a thread that no longer exists.
  if (machine().state == Machine::State::forked) return;
  const SimulatorsOwnWork own_work;
  HostThread& thread = this_thread();
  const Origin outer = std::exchange(thread.origin, {name, current_stack()});
  try {
    body();
  } catch (const Failure& failure) {
    // It has been reported as a finding, and NVTX has no result for it.
    static_cast<void>(failure);
  } catch (const std::exception& error) {
    report_simulator_bug(thread.origin, error);
  }
  thread.origin = outer;
}

void check(CUresult nested) {
  if (nested != CUDA_SUCCESS) fail(nested, this_thread().reason_for_last_failure);
}

PerThreadDefaultStream::PerThreadDefaultStream() { this_thread().per_thread_default_stream = true; }
PerThreadDefaultStream::~PerThreadDefaultStream() {
  this_thread().per_thread_default_stream = false;
}

}  // namespace hostside::sim
