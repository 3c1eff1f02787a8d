// Six threads print their numbers.
//
//     ./course run lessons/00_first_program/example/hello.cu

#include <cstdio>

__global__ void say_hello() { printf("block %u, thread %u\n", blockIdx.x, threadIdx.x); }

int main() {
  say_hello<<<2, 3>>>();
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
    std::fputs("The kernel did not run.\n", stderr);
    return 1;
  }
}
