// Launches with <<<>>>, in lessons 06, 07 and 10.

#include "tests/book/snippets/snippet.hpp"

__global__ void scale(float* values, float factor, int count);

#if CUDA_VERSION >= 13000
// Private calls of the runtime, which only nvcc's own output is meant to make.
extern "C" cudaError_t __cudaPopCallConfiguration(dim3*, dim3*, std::size_t*, void*);
extern "C" cudaError_t __cudaLaunchKernel(cudaKernel_t, dim3, dim3, void**, std::size_t,
                                          cudaStream_t);
#endif

namespace snippets::kernels {

constexpr int blocks = 1;
constexpr int threads = 1;

__constant__ float weights[8];

__global__ void kernel(float* out) {
  extern __shared__ float samples[];
  if (out == nullptr) return;
  samples[0] = weights[7];
  *out = samples[0];
}

TEST_CASE("06: a launch scales the values") {
  hostside::DeviceBuffer<float> values(std::vector(1000, 1.5f));
  run(values.data());
  CHECK(values.download() == std::vector(1000, 3.0f));
}

#if CUDA_VERSION >= 13000
// NOLINTNEXTLINE(readability-identifier-naming): the names are nvcc's.
void stub(cudaKernel_t handle, float* __par0, float __par1, int __par2) {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  void* arguments[3] = {&__par0, &__par1, &__par2};
  __cudaPopCallConfiguration(&grid, &block, &shared_bytes, &stream);
  __cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

TEST_CASE("06: the stub's three steps make the same launch") {
  hostside::DeviceBuffer<float> values(std::vector(1000, 1.5f));
  cudaKernel_t handle = nullptr;
  HOSTSIDE_CHECK(cudaGetKernel(&handle, scale));
  __cudaPushCallConfiguration(4, 256);
  stub(handle, values.data(), 2.0f, 1000);
  CHECK(values.download() == std::vector(1000, 3.0f));
}
#endif

TEST_CASE("06: a kernel opts in to much shared memory, and reads constant memory") {
  const float source[8] = {0, 1, 2, 3, 4, 5, 6, 7};
  std::size_t bytes = sizeof source;
  HOSTSIDE_CHECK(cudaMemcpyToSymbol(weights, source, bytes));

  const int limit = 49 * 1024;
  HOSTSIDE_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, limit));
  hostside::DeviceBuffer<float> out(1);
  float* const arguments = out.data();
  bytes = limit;
  kernel<<<blocks, threads, bytes>>>(arguments);
  CHECK(out.download()[0] == 7);
}

struct Settings {
  float level;
};

Settings read_settings() { return {0.5f}; }

__global__ void blur(float* image, Settings settings) { *image = settings.level; }

void queue_blur(float* image, cudaStream_t stream) {
  const Settings settings = read_settings();
  blur<<<blocks, threads, 0, stream>>>(image, settings);
}

TEST_CASE("07: an argument may die before its kernel runs") {
  hostside::DeviceBuffer<float> image(1);
  queue_blur(image.data(), nullptr);
  CHECK(image.download()[0] == 0.5f);
}

__global__ void sort(int* values, int* scratch) {
  *scratch = 9;
  *values = *scratch;
}

TEST_CASE("07: an owner's free waits for the kernel") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  const std::size_t count = 1;
  hostside::DeviceBuffer<int> buffer(count);
  int* const values = buffer.data();
  {
    hostside::DeviceBuffer<int> scratch(count);
    sort<<<blocks, threads, 0, stream>>>(values, scratch.data());
  }
  CHECK(owner.ready());
}

__global__ void work(void* scratch) { *static_cast<int*>(scratch) = 1; }

TEST_CASE("07 and 10: memory is allocated and freed in stream order") {
  const hostside::Stream owner;
  cudaStream_t stream = owner.get();
  const std::size_t bytes = sizeof(int);
  void* scratch = nullptr;
  HOSTSIDE_CHECK(cudaMallocAsync(&scratch, bytes, stream));
  work<<<blocks, threads, 0, stream>>>(scratch);
  HOSTSIDE_CHECK(cudaFreeAsync(scratch, stream));
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
}

TEST_CASE("11: a kernel can be loaded early") {
  cudaFuncAttributes attributes;
  HOSTSIDE_CHECK(cudaFuncGetAttributes(&attributes, kernel));
  CHECK(attributes.maxThreadsPerBlock >= threads);
}

}  // namespace snippets::kernels
