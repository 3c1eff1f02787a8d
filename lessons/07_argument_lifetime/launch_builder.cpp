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
    // TODO: the argument must not depend on `value` after this call (about 3 lines).
    pointers_.push_back(const_cast<T*>(&value));
  }

  /// Queues the kernel in `stream`, and does not wait. A second call launches with the same kernel
  /// arguments. The builder may be destroyed as soon as this function returns.
  void queue(CUfunction kernel, unsigned grid_size, unsigned block_size, CUstream stream) {
    // TODO: every pointer must be valid during the launch (about 2 lines).
    std::vector<void*> pointers = pointers_;
    HOSTSIDE_CHECK(cuLaunchKernel(kernel, grid_size, 1, 1, block_size, 1, 1, 0, stream,
                                  pointers.data(), nullptr));
  }

 private:
  std::vector<void*> pointers_;
};
