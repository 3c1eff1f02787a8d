// A future is an object for a value that the device has not delivered yet. A function can queue its
// work and return a future immediately:
//
//     cudaMemcpyAsync(slot, total, sizeof(int), cudaMemcpyDeviceToHost, stream);
//     return Future(slot, stream);

#include <cuda_runtime_api.h>

#include <utility>

#include "common/cuda/check.hpp"

/// No function waits for work that was queued after the future was made. The constructor, ready()
/// and get() throw hostside::CudaError if CUDA reports a failure, and nothing leaks.
class Future {
 public:
  /// `slot` points to pinned memory. It will hold the value when all the work that is in `stream`
  /// now has finished. Never waits.
  Future(const int* slot, cudaStream_t stream) : Future() {
    // The private constructor has already finished. So the destructor runs if a line below throws.
    slot_ = slot;
    // TODO: the other functions must be able to tell when the value has arrived (about 2 lines).
  }

  /// Never waits. After the move, `other` can only be destroyed.
  Future(Future&& other) noexcept
      : slot_(other.slot_), event_(std::exchange(other.event_, nullptr)) {}
  Future& operator=(Future&&) = delete;

  /// Waits for the value, so that the caller can reuse the slot afterwards. A future that was moved
  /// from does not wait.
  ~Future() {
    // TODO: afterwards, no queued work may write to the slot, and nothing may leak (about 3 lines).
  }

  /// Returns whether the value has arrived. Never waits.
  [[nodiscard]] bool ready() const {
    // TODO: the caller must learn the real state of the value (about 4 lines).
    return true;
  }

  /// Returns the value. Waits if the value has not arrived yet.
  [[nodiscard]] int get() const {
    // TODO: the result must be right, even if the caller never called ready() (1 line).
    return *slot_;
  }

 private:
  Future() = default;

  const int* slot_ = nullptr;
  cudaEvent_t event_ = nullptr;
};
