// Lesson 00. Students can change its example/ folder, so the pages quote these copies.

#include <cstdio>
#include <cstdlib>
#include <vector>

#include "tests/book/snippets/snippet.hpp"

namespace snippets::lesson_00 {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void square(int* numbers, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) numbers[i] = numbers[i] * numbers[i];
}

int main() {
  const int count = 1000;
  std::vector<int> numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = i;

  // 1. Allocate device memory.
  const std::size_t bytes = count * sizeof(int);
  int* device_numbers = nullptr;
  check(cudaMalloc(&device_numbers, bytes));

  // 2. Copy the input to the device.
  check(cudaMemcpy(device_numbers, numbers.data(), bytes, cudaMemcpyHostToDevice));

  // 3. Launch the kernel.
  const int threads = 256;
  const int blocks = (count + threads - 1) / threads;
  square<<<blocks, threads>>>(device_numbers, count);
  check(cudaGetLastError());

  // 4. Copy the result back. This call waits for the kernel.
  check(cudaMemcpy(numbers.data(), device_numbers, bytes, cudaMemcpyDeviceToHost));

  // 5. Free the device memory.
  check(cudaFree(device_numbers));

  std::printf("12 squared is %d, and 999 squared is %d\n", numbers[12], numbers[999]);
  return 0;
}

TEST_CASE("00: the whole program runs") { CHECK(main() == 0); }

TEST_CASE("00: each thread squares one element") {
  hostside::DeviceBuffer<int> numbers(std::vector{2, 3, 4});
  square<<<1, 4>>>(numbers.data(), 2);
  CHECK(numbers.download() == std::vector{4, 9, 4});
}

__device__ bool is_in_circle(int x, int y, int radius) { return x * x + y * y <= radius * radius; }

__global__ void draw_circle(unsigned char* image, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  image[y * width + x] = is_in_circle(x - width / 2, y - height / 2, 100) ? 255 : 0;
}

TEST_CASE("00: a grid with two dimensions covers an image") {
  hostside::DeviceBuffer<unsigned char> buffer(640 * 480);
  unsigned char* const image = buffer.data();
  const dim3 block(32, 8);
  const dim3 grid(20, 60);
  draw_circle<<<grid, block>>>(image, 640, 480);
  const std::vector<unsigned char> pixels = buffer.download();
  CHECK(pixels[240 * 640 + 420] == 255);
  CHECK(pixels[240 * 640 + 421] == 0);
  CHECK(pixels.back() == 0);
}

__global__ void say_hello() { printf("block %u, thread %u\n", blockIdx.x, threadIdx.x); }

TEST_CASE("00: a kernel can print") {
  say_hello<<<2, 3>>>();
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}

__global__ void count_spaces(int* counter, const char* text, int length) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length && text[i] == ' ') atomicAdd(counter, 1);
}

TEST_CASE("00: atomicAdd loses no addition") {
  hostside::DeviceBuffer<char> text(std::vector<char>(1000, ' '));
  hostside::DeviceBuffer<int> counter(std::vector{99});
  int* const device_counter = counter.data();
  check(cudaMemset(device_counter, 0, sizeof(int)));
  count_spaces<<<4, 256>>>(device_counter, text.data(), 1000);
  CHECK(read_int(device_counter) == 1000);
}

}  // namespace snippets::lesson_00
