// A library gets a raw pointer from its caller. The library may want to read through the pointer,
// or give it to an asynchronous copy or a kernel. First it must know which kind of memory the
// pointer points to.
//
//     void fill(int* values, std::size_t count) {
//       if (kind_of(values) == MemoryKind::device) return fill_with_kernel(values, count);
//       std::fill_n(values, count, 1);
//     }

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "common/cuda/check.hpp"

enum class MemoryKind {
  pageable,  ///< Unknown to CUDA: the heap, the stack, globals.
  pinned,    ///< Host memory that CUDA allocated or that is registered at the moment.
  device,    ///< Only kernels and CUDA calls may read or write it.
  managed,   ///< Moves to the side that uses it.
};

/// The kind of memory at `pointer`, which may point anywhere inside an allocation. Null counts as
/// pageable. A context is current. The function does not read or write the memory. It does not
/// remove other code's error from the last-error slot.
///
/// Pageable memory is a normal result. For pageable memory the function must not throw, and must
/// not leave an error in the last-error slot. If CUDA itself fails, throws hostside::CudaError.
MemoryKind kind_of(const void* pointer) {
#ifdef STARTER
  // TODO: give the right kind for every pointer (about 8 lines).
  return MemoryKind::pageable;
#else
  if (pointer == nullptr) return MemoryKind::pageable;
  // The runtime's query also succeeds for memory that CUDA does not know. So any failure is real.
  cudaPointerAttributes attributes{};
  HOSTSIDE_CHECK(cudaPointerGetAttributes(&attributes, pointer));
  switch (attributes.type) {
    case cudaMemoryTypeHost: return MemoryKind::pinned;
    case cudaMemoryTypeDevice: return MemoryKind::device;
    case cudaMemoryTypeManaged: return MemoryKind::managed;
    default: return MemoryKind::pageable;
  }
#endif
}
