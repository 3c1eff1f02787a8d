#pragma once

/// @file
/// Checks on an answer that keeps a kernel running.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "common/grading/attempt.hpp"
#include "common/grading/grading.hpp"
#include "common/grading/report.hpp"
#include "common/grading/skip_time.hpp"

namespace hostside::grading {

/// Zeroed mapped memory. It is never freed, since that would wait for the kernel.
template <typename T>
T* mapped_array(std::size_t count) {
  void* memory = nullptr;
  must(cuMemHostAlloc(&memory, count * sizeof(T), CU_MEMHOSTALLOC_DEVICEMAP));
  std::memset(memory, 0, count * sizeof(T));
  return static_cast<T*>(memory);
}

inline std::vector<sim::Operation> answer_kernels() {
  return answer_operations(sim::Operation::Kind::kernel);
}

/// The answer's oldest kernel that has not ended, if this is the simulator.
inline std::optional<sim::Operation> live_kernel() {
  if (!on_simulator()) return std::nullopt;
  for (const sim::Operation& kernel : answer_kernels()) {
    if (!kernel.finished) return kernel;
  }
  return std::nullopt;
}

/// Lets the live kernel make that many more reads. Gives false if it ends first.
inline bool let_it_poll(const sim::Operation& kernel, std::uint64_t reads) {
  const auto so_far = [&] { return simulator().activity(kernel.id).global_reads; };
  for (const std::uint64_t goal = so_far() + reads; so_far() < goal;) {
    const auto live = live_kernel();
    if (!live || live->id != kernel.id) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

/// For a grader's own loop that waits for a kernel in the default stream. CUDA promises that the
/// kernel runs only if the host asks for it.
inline void query_and_yield() {
  cuStreamQuery(nullptr);
  std::this_thread::yield();
}

inline bool is_one_of(const sim::Call& call, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, call.made_by) != names.end();
}

/// The rule and the reason for a call that is stuck behind a kernel that stays.
inline std::pair<const char*, const char*> why_it_waits(const sim::Call& call) {
  using enum sim::WaitCause;
  const sim::WaitCause cause = call.wait_cause;
  if (is_one_of(call, {"cudaMemcpyToSymbol", "cudaMemcpyToSymbolAsync", "cudaMemcpyFromSymbol",
                       "cudaMemcpyFromSymbolAsync"})) {
    return {"signal-behind-kernel",
            "A symbol copy is a copy in the default stream. It waits for a kernel in that stream "
            "or in any blocking stream. So the signal cannot reach the kernel that needs it."};
  }
  if (cause == plain_copy || cause == pageable_copy || cause == fill) {
    return {"copy-behind-kernel",
            "A copy that names no stream goes in the default stream. There it waits for the kernel "
            "that is waiting for its data."};
  }
  if (is_one_of(call, {"cudaLaunchKernel", "cudaLaunchKernelExC", "cudaLaunchCooperativeKernel",
                       "cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"})) {
    return {"first-launch-behind-kernel",
            "A kernel's code is loaded at its first use, and loading may wait for the whole "
            "device, whatever the stream."};
  }
  if (cause == lazy_load || cause == eager_load || cause == unload) {
    return {"load-behind-kernel",
            "Loading code may wait for the whole device. Loading on another thread does not help, "
            "because it can block the calls that would stop the kernel."};
  }
  if (cause == free) {
    return {"free-behind-kernel",
            "Freeing device or pinned memory waits for the whole device, even in an owner's "
            "destructor. Tell a persistent kernel to stop first."};
  }
  return {"synchronise-with-live-kernel",
          "Synchronising waits for a kernel to end, not to start or to finish a task. This kernel "
          "ends only when the host tells it to."};
}

/// Rejects the answer if one of its calls, or some work that it queued, waits for its live kernel.
inline void expect_nothing_behind_kernel() {
  const auto kernel = live_kernel();
  if (!kernel) return;
  const std::pair<Where, std::string> launch{*kernel, "that kernel was launched here"};
  const auto call = simulator().call_waiting_for(kernel->id);
  const bool blocked =
      call && call->wait_cause != sim::WaitCause::query && is_from_answer(call->stack);
  if (!blocked || call->wait_cause == sim::WaitCause::synchronise) {
    for (const sim::Operation& work : answer_operations()) {
      if (work.id <= kernel->id || work.kind == sim::Operation::Kind::marker) continue;
      expect(work.finished || simulator().could_overlap(kernel->id, work.id),
             {.rule = "queued-behind-kernel",
              .message = fmt::format("this {} is queued after a persistent kernel", work.made_by),
              .why = "Work starts only when all earlier work in its stream has ended. The default "
                     "stream and a blocking stream also wait for each other's earlier work.",
              .at = work,
              .related = {launch}});
    }
  }
  if (!blocked) return;
  const auto [rule, why] = why_it_waits(*call);
  reject(
      {.rule = rule,
       .message = fmt::format("{} waits for a kernel that is waiting for the host", call->made_by),
       .why = why,
       .at = *call,
       .related = {launch}});
}

/// The call must return, and not by throwing. `stuck` is for a hang that no CUDA call explains.
inline void expect_return(Attempt& attempt, const Mistake& stuck) {
  if (!attempt.returns()) {
    expect_nothing_behind_kernel();
    reject(stuck);
  }
  expect(!attempt.error(),
         {.rule = "unexpected-exception",
          .message = "threw, although no call failed: " + attempt.error().value_or(""),
          .at = stuck.at});
}

inline void complete(std::function<void()> call, const Mistake& stuck) {
  Attempt attempt(std::move(call));
  expect_return(attempt, stuck);
}

inline Mistake never_starts(const char* at) {
  return {.rule = "never-starts", .message = "the constructor never returned", .at = at};
}

inline Mistake never_stops(const char* at) {
  return {
      .rule = "never-stops",
      .message = "the destructor never returned",
      .why = "Tell the kernel to stop. The kernel must check for that in every loop that waits.",
      .at = at};
}

inline Mistake task_never_done(int task, const char* at) {
  return {.rule = "task-never-done",
          .message = fmt::format(
              "task {} never finished, and neither the host nor the kernel makes progress", task),
          .why =
              "Each side waits for a value that the other must write. Follow both flags, and "
              "any counter, through two tasks.",
          .at = at};
}

/// Rule `launch-per-task`. `most` allows for the launches that the exercise does ask for.
inline void expect_launches_at_most(std::size_t most) {
  if (!can_check("that one launch serves every task")) return;
  const auto kernels = answer_kernels();
  if (kernels.size() <= most) return;
  reject({.rule = "launch-per-task",
          .message = fmt::format("made {} launches, but {} would be enough", kernels.size(), most),
          .why = "The purpose of a persistent kernel is that a task needs no launch.",
          .at = kernels.back()});
}

/// Rule `flag-in-managed-memory`.
inline void expect_no_managed_memory() {
  if (!can_check("that no flag is in managed memory")) return;
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::managed_memory)) {
    reject({.rule = "flag-in-managed-memory",
            .message = "the host shares managed memory with a running kernel",
            .why = "Where concurrentManagedAccess is 0, as on Windows and WSL2, the host crashes "
                   "if it touches managed memory while any kernel runs. On other systems, the page "
                   "may move at every access.",
            .at = memory});
  }
}

/// Warning `spin-without-query`, for a call that waits for a kernel which the test holds back. It
/// takes the simulator's call hook.
inline void warn_unless_it_queries(Attempt& waiting, const char* at) {
  // A call that comes before the loop promises nothing, so first let the loop start.
  if (!can_check("that the host queries while it waits") || waiting.returns_early()) return;
  const auto asked = std::make_shared<std::atomic<bool>>(false);
  simulator().set_call_hook([asked](const sim::Call& call) {
    if (is_answer_call(
            call, {"cuStreamQuery", "cuEventQuery", "cuStreamSynchronize", "cuEventSynchronize"})) {
      *asked = true;
    }
    return CUDA_SUCCESS;
  });
  const bool returned = waiting.returns([&] { return asked->load(); });
  simulator().set_call_hook(nullptr);
  if (returned || *asked) return;
  report_finding(
      {.rule = Rule::spin_without_query,
       .notes = {{.text = "the host waited a long time for the kernel, and made no CUDA query",
                  .symbol = at}},
       .why = "CUDA allows such a loop to hang. Call cudaStreamQuery on the kernel's stream now "
              "and then while you wait. See \"Waiting on the host\" in lesson 11."});
}

/// Rule `every-thread-polls`, for an idle kernel.
inline void expect_one_thread_polls(const sim::Operation& kernel, const char* at) {
  const std::uint64_t before = simulator().activity(kernel.id).host_reads;
  // Whole warps add to the count 32 at a time. One thread soon leaves it at some other number.
  for (int i = 0; i < 40; ++i) {
    if (!let_it_poll(kernel, 1)) return;
    if ((simulator().activity(kernel.id).host_reads - before) % 32 != 0) return;
  }
  reject({.rule = "every-thread-polls",
          .message = "whole warps poll the host's memory",
          .why = "If every thread polls the flag, there is much more traffic on the bus, and the "
                 "threads can see different values. A thread at a barrier costs nothing.",
          .at = at});
}

/// Whether an idle kernel ends when days pass. `pollers` of its threads poll.
inline bool ends_in_time(const sim::Operation& kernel, unsigned pollers) {
  // In steps, since a wait may start after a skip, and may look at the clock only seldom.
  for (const std::uint64_t looks : {10, 100, 1000, 4000}) {
    if (!let_it_poll(kernel, looks * pollers)) return true;
    skip_time(std::chrono::days(1));
  }
  return !let_it_poll(kernel, std::uint64_t{4000} * pollers);
}

/// Rule `no-deadline`, for an idle kernel.
inline void expect_deadline(const sim::Operation& kernel, unsigned pollers, const char* at) {
  expect(ends_in_time(kernel, pollers),
         {.rule = "no-deadline",
          .message = "the grader moved the clock forward by days, and the idle kernel did not end",
          .why = "A kernel that waits for ever keeps the GPU for ever. Make one Deadline before "
                 "the loop that waits, and leave when it has passed.",
          .at = at});
}

/// Rule `deadline-too-early`: a kernel that gets a task each second outlives a Deadline's minute.
/// `do_task` takes the task's number, from 1.
inline void expect_busy_kernel_stays(const sim::Operation& kernel, unsigned pollers, const char* at,
                                     const std::function<void(unsigned)>& do_task) {
  for (unsigned task = 1; task <= 65; ++task) {
    const Mistake gave_up{
        .rule = "deadline-too-early",
        .message = fmt::format("with one task each second, the kernel gave up at task {}", task),
        .why =
            "A Deadline starts when it is created. Each wait needs a new Deadline that is long "
            "enough.",
        .at = at};
    skip_time(std::chrono::seconds(1));
    expect(let_it_poll(kernel, 2 * pollers), gave_up);
    Attempt attempt([&] { do_task(task); });
    expect(attempt.returns() && !attempt.error(), gave_up);
  }
}

/// Watches a destructor for a free that comes before the host has waited for the live kernel. It
/// takes the simulator's call hook.
class EarlyFreeWatch {
 public:
  EarlyFreeWatch() : kernel_(live_kernel()) {
    if (!kernel_) return;
    const std::uint32_t id = kernel_->id;
    simulator().set_call_hook([this, id, before = writes_of(id)](const sim::Call& call) {
      // A kernel that has written since then may have told the host of its end with a flag.
      if (is_answer_call(call, {"cuMemFree", "cuMemFreeHost", "cuMemHostUnregister"}) && !early_ &&
          !is_awaited(id) && writes_of(id) == before) {
        early_ = call;
      }
      return CUDA_SUCCESS;
    });
  }
  EarlyFreeWatch(const EarlyFreeWatch&) = delete;
  EarlyFreeWatch& operator=(const EarlyFreeWatch&) = delete;
  ~EarlyFreeWatch() {
    if (kernel_) simulator().set_call_hook(nullptr);
  }

  /// Rule `free-before-wait`. Call it once the destructor has returned.
  void expect_none() const {
    if (!can_check("that the host waits for the kernel before it frees") || !early_) return;
    reject({.rule = "free-before-wait",
            .message = fmt::format("{} was called before the host had waited for the kernel's end",
                                   early_->made_by),
            .why = "The kernel uses its memory until it ends. A free may wait for it, but CUDA "
                   "does not promise that. Stop the kernel, wait for its stream, and then free.",
            .at = *early_});
  }

 private:
  static std::uint64_t writes_of(std::uint32_t id) {
    return simulator().activity(id).global_writes;
  }

  static bool is_awaited(std::uint32_t id) {
    return std::ranges::any_of(answer_kernels(), [&](const sim::Operation& kernel) {
      return kernel.id == id && kernel.awaited;
    });
  }

  std::optional<sim::Operation> kernel_;
  std::optional<sim::Call> early_;
};

}  // namespace hostside::grading
