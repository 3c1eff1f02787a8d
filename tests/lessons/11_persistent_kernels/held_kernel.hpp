#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <utility>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"

namespace hostside::grading {

/// Keeps the answer's kernel from starting, so that a test can choose the moment at which it runs.
/// It takes the simulator's call hook.
class HeldKernel {
 public:
  /// `before_query` runs before each query that the answer makes while its kernel is held.
  explicit HeldKernel(std::function<void()> before_query = {})
      : before_query_(std::move(before_query)) {
    start_runtime();
    simulator().set_call_hook([this, context = current_context()](const sim::Call& call) {
      if (is_answer_call(call, {"cuLaunchKernel", "cuLaunchKernelEx"})) {
        // On another thread, so that the gates do not count as the answer's own work.
        std::thread([&] { hold_streams(context); }).join();
      }
      if (before_query_ && is_answer_call(call, {"cuStreamQuery", "cuEventQuery"}) && is_held()) {
        before_query_();
      }
      return CUDA_SUCCESS;
    });
  }
  HeldKernel(const HeldKernel&) = delete;
  HeldKernel& operator=(const HeldKernel&) = delete;
  ~HeldKernel() { simulator().set_call_hook(nullptr); }

  /// Runs the answer's constructor, which may wait for its kernel to start.
  void construct(const std::function<void()>& constructor, const char* at) {
    Attempt attempt(constructor);
    if (!attempt.returns()) release();
    expect_return(attempt, never_starts(at));
  }

  /// Runs the first task, and lets the kernel start only after the host has waited for a while.
  void run_late(const std::function<void()>& task, const char* at) {
    Attempt attempt(task);
    warn_unless_it_queries(attempt, at);
    release();
    expect_return(attempt, task_never_done(1, at));
  }

  /// Lets the kernel start. Later launches are not held.
  void release() {
    const std::scoped_lock lock(mutex_);
    released_ = true;
    gates_.clear();
  }

 private:
  bool is_held() {
    const std::scoped_lock lock(mutex_);
    return !gates_.empty();
  }

  void hold_streams(CUcontext context) {
    cuCtxSetCurrent(context);
    const std::scoped_lock lock(mutex_);
    if (released_) return;
    for (const sim::Resource& stream : answer_resources(sim::Resource::Kind::stream)) {
      gates_.emplace_back(reinterpret_cast<CUstream>(stream.handle));
    }
  }

  std::function<void()> before_query_;
  std::mutex mutex_;
  bool released_ = false;
  std::list<StreamGate> gates_;
};

}  // namespace hostside::grading
