// This class builds a launch one argument at a time. Make it safe to use like this:
//
//     LaunchBuilder launch;
//     for (const Tensor& tensor : tensors) launch.add(tensor.data());
//     launch.add(2 * size);
//     launch.queue(kernel, blocks, threads, stream);
//
// A Tensor is an array of numbers in device memory. Its data() returns a pointer by value.

#include <cuda.h>

#include <cstddef>
#include <cstring>
#include <type_traits>
#include <vector>

#include "common/cuda/check.hpp"

/// Takes any number of arguments, of any size. Builders are independent of each other. A builder
/// may be moved after arguments have been added.
class LaunchBuilder {
 public:
  /// Appends an argument, with the value that it has now. `value` may be destroyed as soon as this
  /// function returns.
  template <typename T>
  void add(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>, "a launch copies bytes");
#ifdef STARTER
    // TODO: the argument must not depend on `value` after this call (about 3 lines).
    pointers_.push_back(const_cast<T*>(&value));
#else
    // Store an offset and not a pointer, because the vector moves its bytes when it grows.
    offsets_.push_back(bytes_.size());
    bytes_.resize(bytes_.size() + sizeof value);
    std::memcpy(bytes_.data() + offsets_.back(), &value, sizeof value);
#endif
  }

  /// Queues the kernel in `stream`, and does not wait. A second call launches with the same kernel
  /// arguments. The builder may be destroyed as soon as this function returns.
  void queue(CUfunction kernel, unsigned grid_size, unsigned block_size, CUstream stream) {
#ifdef STARTER
    // TODO: every pointer must be valid during the launch (about 2 lines).
    std::vector<void*> pointers = pointers_;
#else
    // The pointers are made just before the launch, and are needed only until it returns.
    std::vector<void*> pointers;
    pointers.reserve(offsets_.size());
    for (const std::size_t offset : offsets_) pointers.push_back(bytes_.data() + offset);
#endif
    HOSTSIDE_CHECK(cuLaunchKernel(kernel, grid_size, 1, 1, block_size, 1, 1, 0, stream,
                                  pointers.data(), nullptr));
  }

 private:
#ifdef STARTER
  std::vector<void*> pointers_;
#else
  std::vector<std::byte> bytes_;
  std::vector<std::size_t> offsets_;
#endif
};
