// This function asks for less memory when a GPU has too little. But on such a GPU, a correct launch
// later in the program is reported as "out of memory". Fix the function.

#include <cuda_runtime_api.h>

#include <cstddef>

struct Workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

/// Allocates `preferred` bytes of device memory or, if there is not that much, `minimum` bytes.
///
/// - Only cudaErrorMemoryAllocation is a reason to try the smaller size.
/// - If it gets no memory, it returns the error and `workspace` is empty.
/// - None of its own errors, handled or returned, stays in the last-error slot.
/// - If none of its calls fails, it leaves the slot as it was. An error in the slot then belongs to
///   other code.
cudaError_t allocate_workspace(std::size_t preferred, std::size_t minimum, Workspace& workspace) {
  workspace = {};
  void* data = nullptr;
  std::size_t bytes = preferred;

  cudaError_t status = cudaMalloc(&data, bytes);
#ifdef STARTER
  // TODO: make all four points above true (about 3 lines).
  if (status != cudaSuccess) {
    bytes = minimum;
    status = cudaMalloc(&data, bytes);
  }
#else
  // A smaller size does not help with any other error. A second try could hide that error.
  const bool failed_once = status != cudaSuccess;
  if (status == cudaErrorMemoryAllocation) {
    bytes = minimum;
    status = cudaMalloc(&data, bytes);
  }
  // A later success does not empty the slot. The slot holds only one error, so one read is enough.
  if (failed_once) cudaGetLastError();
#endif

  if (status == cudaSuccess) workspace = {data, bytes};
  return status;
}
