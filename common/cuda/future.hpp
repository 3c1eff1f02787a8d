#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <utility>

#include "common/cuda/check.hpp"
#include "common/cuda/event.hpp"

namespace hostside {

/// A value that queued work in a stream will write to pinned host memory.
///
///     count<<<blocks, threads, 0, stream.get()>>>(input, slot.device_data());
///     const hostside::Future<int> matches(slot.data(), stream.get());
///     tidy<<<blocks, threads, 0, stream.get()>>>(input);
///     return matches.get();  // Waits for count, and not for tidy.
///
/// A Future does not own the memory, because freeing pinned memory would wait for the whole device.
/// Its destructor waits for the value, like the future of `std::async`. After that, you may use the
/// memory again.
template <typename T>
class Future {
 public:
  /// `*slot` must hold the value after all work that is now in `stream` has run. The memory must
  /// exist for as long as the future does.
  /// @throws CudaError if a CUDA call fails, or std::invalid_argument if `slot` is null.
  Future(const T* slot, cudaStream_t stream) : slot_(slot) {
    if (slot == nullptr) throw std::invalid_argument("Future: the slot is null");
    written_.record(stream);
  }

  Future(const Future&) = delete;
  Future& operator=(const Future&) = delete;

  /// Leaves `other` empty.
  Future(Future&& other) noexcept
      : slot_(std::exchange(other.slot_, nullptr)), written_(std::move(other.written_)) {}

  /// Waits for the old value, and leaves `other` empty.
  Future& operator=(Future&& other) noexcept {
    Future(std::move(other)).swap(*this);
    return *this;
  }

  ~Future() {
    if (valid()) HOSTSIDE_WARN(cudaEventSynchronize(written_.get()));
  }

  /// False after this object has been moved from. ready(), wait() and get() then throw
  /// std::logic_error.
  [[nodiscard]] bool valid() const noexcept { return slot_ != nullptr; }

  /// Whether get() would return at once. Never waits.
  /// @throws CudaError if work has failed.
  [[nodiscard]] bool ready() const { return event().ready(); }

  /// Waits for the value. Does not wait for work that was queued later.
  /// @throws CudaError if work has failed.
  void wait() const { event().synchronize(); }

  /// Waits as wait() does, and returns the value. You may call it more than once.
  [[nodiscard]] T get() const {
    wait();
    return *slot_;
  }

  /// Pass this to Stream::wait. Another stream can then wait for the value, while the host
  /// continues.
  [[nodiscard]] const Event& event() const {
    if (!valid()) throw std::logic_error("Future: it has been moved from");
    return written_;
  }

  void swap(Future& other) noexcept {
    std::swap(slot_, other.slot_);
    written_.swap(other.written_);
  }

 private:
  const T* slot_;
  Event written_;
};

}  // namespace hostside
