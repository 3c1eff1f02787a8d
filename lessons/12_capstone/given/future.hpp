#pragma once

// A promise and its future. They differ from the standard ones in one way: a thread that waits in
// get() collects the server's results itself. So no other thread must be woken, and a job needs no
// system call.

#include <atomic>
#include <exception>
#include <functional>
#include <memory>
#include <stdexcept>
#include <thread>
#include <utility>

#include "lessons/12_capstone/given/job.hpp"

/// What a Promise shares with its Future.
struct Outcome {
  std::atomic<bool> ready{false};
  Counts counts{};
  std::exception_ptr error;
};

class Future {
 public:
  Future(std::shared_ptr<Outcome> outcome, std::function<void()> make_progress)
      : outcome_(std::move(outcome)), make_progress_(std::move(make_progress)) {}

  /// Calls `make_progress` again and again until the promise is set. If it is already set,
  /// `make_progress` is not called. Then returns the result, or throws the error.
  [[nodiscard]] Counts get() const {
    while (!outcome_->ready) {
      make_progress_();
      if (!outcome_->ready) std::this_thread::yield();
    }
    if (outcome_->error) std::rethrow_exception(outcome_->error);
    return outcome_->counts;
  }

 private:
  std::shared_ptr<Outcome> outcome_;
  std::function<void()> make_progress_;
};

/// Set a promise once, with set_value() or set_error(). If it is destroyed before that, its future
/// gets an error.
class Promise {
 public:
  Promise() = default;
  Promise(Promise&&) = default;

  ~Promise() {
    if (outcome_ && !outcome_->ready) {
      set_error(std::make_exception_ptr(std::runtime_error("the job was abandoned")));
    }
  }

  [[nodiscard]] Future get_future(std::function<void()> make_progress) const {
    return {outcome_, std::move(make_progress)};
  }

  void set_value(Counts counts) {
    outcome_->counts = counts;
    outcome_->ready.store(true, std::memory_order_release);
  }

  void set_error(std::exception_ptr error) {
    outcome_->error = std::move(error);
    outcome_->ready.store(true, std::memory_order_release);
  }

 private:
  std::shared_ptr<Outcome> outcome_ = std::make_shared<Outcome>();
};
