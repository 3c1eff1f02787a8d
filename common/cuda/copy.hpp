#pragma once

/// @file
/// Copies and memsets that are queued in a stream. They accept any object with `data()` and
/// `size()`: this library's buffers, a `std::vector`, or a `std::span` of a part of one.

#include <cuda_runtime_api.h>

#include <span>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "common/cuda/check.hpp"
#include "common/cuda/stream_ref.hpp"

namespace hostside {
namespace detail {

template <typename Array>
using ElementOf = std::remove_pointer_t<decltype(std::declval<Array&>().data())>;

/// A temporary object that owns its elements would free them before the queued work runs.
template <typename Array>
concept LastingArray =
    std::is_trivially_copyable_v<ElementOf<Array>> &&
    (std::is_lvalue_reference_v<Array> || std::ranges::enable_borrowed_range<Array>);

}  // namespace detail

/// Queues a copy of all of `from` to the start of `to`, in any direction. Do not free or use the
/// host memory until the copy has run. If the host memory is not pinned, this call may wait.
/// @throws CudaError if a CUDA call fails, or std::length_error if `to` is too short.
template <detail::LastingArray To, detail::LastingArray From>
  requires std::is_same_v<detail::ElementOf<To>, std::remove_const_t<detail::ElementOf<From>>>
void copy_async(To&& to, From&& from, StreamRef stream) {
  if (from.size() > to.size()) throw std::length_error("copy_async: the source does not fit");
  if (from.size() == 0) return;
  HOSTSIDE_CHECK(cudaMemcpyAsync(to.data(), from.data(), from.size() * sizeof(*from.data()),
                                 cudaMemcpyDefault, stream));
}

/// Queues a memset that sets every byte of an array in device memory to zero.
/// @throws CudaError
template <detail::LastingArray To>
  requires(!std::is_const_v<detail::ElementOf<To>>)
void zero_async(To&& to, StreamRef stream) {
  if (to.size() == 0) return;
  HOSTSIDE_CHECK(cudaMemsetAsync(to.data(), 0, to.size() * sizeof(*to.data()), stream));
}

}  // namespace hostside
