// Each step prints the host's array. Write down the four lines that you expect. Then run:
//
//     ./course run lessons/00_first_program/predict.cu

#include <cstdio>
#include <cstdlib>

constexpr int count = 6;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

void show(const char* step, const int* numbers) {
  std::printf("%-36s", step);
  for (int i = 0; i < count; ++i) std::printf(" %2d", numbers[i]);
  std::printf("\n");
}

__global__ void add_ten(int* numbers) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) numbers[i] += 10;
}

int main() {
  int numbers[count] = {1, 2, 3, 4, 5, 6};
  int* device_numbers = nullptr;
  check(cudaMalloc(&device_numbers, sizeof(numbers)));
  check(cudaMemcpy(device_numbers, numbers, sizeof(numbers), cudaMemcpyHostToDevice));

  add_ten<<<2, 4>>>(device_numbers);
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  show("1. launch <<<2, 4>>>, and wait", numbers);

  check(cudaMemcpy(numbers, device_numbers, 4, cudaMemcpyDeviceToHost));
  show("2. copy back with a size of 4", numbers);

  check(cudaMemcpy(numbers, device_numbers, sizeof(numbers), cudaMemcpyDeviceToHost));
  show("3. copy everything back", numbers);

  add_ten<<<count / 4, 4>>>(device_numbers);
  check(cudaGetLastError());
  check(cudaMemcpy(numbers, device_numbers, sizeof(numbers), cudaMemcpyDeviceToHost));
  show("4. launch <<<count / 4, 4>>>, copy", numbers);

  check(cudaFree(device_numbers));
}
