// This program has a bug on purpose: 1,024 threads add 1 to the same counter, with no atomicAdd.
//
//     ./course run lessons/00_first_program/example/lost_counts.cu

#include <cstdio>
#include <cstdlib>

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

__global__ void count_threads(int* counter) { *counter += 1; }

int main() {
  int* device_counter = nullptr;
  check(cudaMalloc(&device_counter, sizeof(int)));
  check(cudaMemset(device_counter, 0, sizeof(int)));
  count_threads<<<4, 256>>>(device_counter);
  check(cudaGetLastError());
  int counter = 0;
  check(cudaMemcpy(&counter, device_counter, sizeof(int), cudaMemcpyDeviceToHost));
  check(cudaFree(device_counter));
  std::printf("counted %d of 1024 threads\n", counter);
}
