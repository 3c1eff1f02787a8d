// Thrust in lesson 08, and libcu++ in lesson 11. Both are slow to compile.

#include <thrust/execution_policy.h>
#include <thrust/transform.h>

#include <atomic>
#include <cuda/atomic>

#include "lessons/11_persistent_kernels/deadline.cuh"
#include "tests/book/snippets/snippet.hpp"

namespace snippets::toolkit_libraries {

struct Negate {
  __host__ __device__ int operator()(int value) const { return -value; }
};

TEST_CASE("08: an event marks the end of a Thrust algorithm") {
  const hostside::Stream owner;
  const hostside::Event mark;
  cudaStream_t stream = owner.get();
  cudaEvent_t event = mark.get();
  hostside::DeviceBuffer<int> values(std::vector{1, 2, 3});
  int* const first = values.data();
  int* const last = first + values.size();
  int* const result = first;
  const Negate operation;
  thrust::transform(thrust::cuda::par_nosync.on(stream), first, last, result, operation);
  HOSTSIDE_CHECK(cudaEventRecord(event, stream));
  mark.synchronize();
  CHECK(values.download() == std::vector{-1, -2, -3});
}

struct Mailbox {
  unsigned posted;
  unsigned done;
};

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_system>;

__global__ void serve_one_task(Mailbox* box, unsigned last) {
  while (Flag(box->posted).load(cuda::memory_order_acquire) == last) __nanosleep(200);
  const unsigned task = last + 1;
  Flag(box->done).store(task, cuda::memory_order_release);
}

__global__ void wait_for_flag(const volatile unsigned* flag, unsigned last) {
  const Deadline deadline;
  while (*flag == last && !deadline.passed()) __nanosleep(200);
}

TEST_CASE("11: a flag releases the kernels that wait for it") {
  hostside::PinnedBuffer<Mailbox> box(1);
  box[0] = {};
  cudaFuncAttributes attributes;
  HOSTSIDE_CHECK(cudaFuncGetAttributes(&attributes, wait_for_flag));
  serve_one_task<<<1, 1>>>(box.device_data(), 0);
  wait_for_flag<<<1, 1>>>(&box.device_data()->posted, 0);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  Flag(box[0].posted).store(1);
  HOSTSIDE_CHECK(cudaDeviceSynchronize());
  CHECK(box[0].done == 1);
}

}  // namespace snippets::toolkit_libraries
