// Collect a kernel's arguments in one buffer, and launch the kernel with that buffer. The class
// must work for any list of arguments, so it cannot use a struct.

#include <cuda.h>

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "common/cuda/check.hpp"

class PackedArguments {
 public:
  /// Appends the next argument, at the first free offset that the device allows for a T. T is a
  /// scalar, a CUdeviceptr, or one of CUDA's vector types such as float3 or int4.
  template <typename T>
  void add(const T& value) {
#ifdef STARTER
    // TODO: `offset` must be the place where the kernel reads this argument (about 1 line).
    const std::size_t offset = bytes_.size();
#else
    // Round up to the alignment, which may differ from the size: a float3 has size 12, alignment 4.
    const std::size_t offset = (bytes_.size() + alignof(T) - 1) / alignof(T) * alignof(T);
#endif
    bytes_.resize(offset + sizeof(T));
    std::memcpy(bytes_.data() + offset, &value, sizeof(T));
  }

  /// Returns the buffer, with exactly the size that the driver needs. Gaps may hold any bytes.
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Queues one thread of `kernel` in the default stream, with the buffer as its arguments. At
  /// least one argument has been added. If the launch is refused, throws hostside::CudaError.
  void launch(CUfunction kernel) {
#ifdef STARTER
    // TODO: the kernel must run, and receive the arguments in `bytes_` (about 4 lines).
#else
    // The buffer ends with the last argument. The sizeof of a struct would include more padding.
    std::size_t size = bytes_.size();
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, bytes_.data(), CU_LAUNCH_PARAM_BUFFER_SIZE,
                     &size, CU_LAUNCH_PARAM_END};
    HOSTSIDE_CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
#endif
  }

 private:
  std::vector<std::byte> bytes_;
};
