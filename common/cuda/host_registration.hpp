#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "common/cuda/check.hpp"

namespace hostside {

/// Pins and maps host memory that other code owns. The memory stays pinned until this object is
/// destroyed.
///
///     std::vector<float> samples = read_samples();
///     const hostside::HostRegistration<float> pinned(samples);
///     scale<<<blocks, threads>>>(pinned.device_data(), pinned.size());
///     HOSTSIDE_CHECK(cudaDeviceSynchronize());
///
/// Declare the registration after the owner of the memory, so that it is destroyed first. The
/// memory must not move, so a vector must not grow. Before you destroy the registration, wait for
/// all work that uses the memory. The destructor may wait for the whole device, so it must never
/// run while a kernel waits for the host.
template <typename T>
class HostRegistration {
  static_assert(std::is_trivially_copyable_v<T>, "CUDA copies bytes, and runs no constructor");
  static_assert(!std::is_const_v<T>, "the memory is mapped for writing too");

 public:
  HostRegistration() = default;

  /// An empty range registers nothing.
  /// @throws CudaError if the CUDA call fails, for example because the range is already registered.
  explicit HostRegistration(std::span<T> memory) : HostRegistration() {
    if (memory.empty()) return;
    HOSTSIDE_CHECK(cudaHostRegister(memory.data(), memory.size_bytes(),
                                    cudaHostRegisterMapped | cudaHostRegisterPortable));
    // The object is complete after the other constructor, so the destructor runs if anything
    // throws.
    memory_ = memory;
    HOSTSIDE_CHECK(cudaHostGetDevicePointer(reinterpret_cast<void**>(&device_data_), data(), 0));
  }

  HostRegistration(const HostRegistration&) = delete;
  HostRegistration& operator=(const HostRegistration&) = delete;

  /// Leaves `other` empty.
  HostRegistration(HostRegistration&& other) noexcept { swap(other); }

  /// Ends the old registration, and leaves `other` empty.
  HostRegistration& operator=(HostRegistration&& other) noexcept {
    HostRegistration(std::move(other)).swap(*this);
    return *this;
  }

  ~HostRegistration() {
    if (!empty()) HOSTSIDE_WARN(cudaHostUnregister(data()));
  }

  /// The address for host code and for copies. Null if empty.
  [[nodiscard]] T* data() const noexcept { return memory_.data(); }

  /// The address to give a kernel. On some systems it differs from data(). Null if empty.
  [[nodiscard]] T* device_data() const noexcept { return device_data_; }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const noexcept { return memory_.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return memory_.size_bytes(); }
  [[nodiscard]] bool empty() const noexcept { return memory_.empty(); }

  void swap(HostRegistration& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(device_data_, other.device_data_);
  }

 private:
  std::span<T> memory_;
  T* device_data_ = nullptr;
};

}  // namespace hostside
