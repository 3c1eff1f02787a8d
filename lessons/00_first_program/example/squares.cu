// A whole CUDA program. It squares 1,000 numbers on the GPU.
//
//     ./course run lessons/00_first_program/example/squares.cu

#include <cstdio>
#include <cstdlib>
#include <vector>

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
