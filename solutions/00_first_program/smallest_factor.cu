// Write a whole program, with its own main. It finds the smallest factor of each number on its
// command line:
//
//     smallest_factor 91 97 12
//
// prints
//
//     91 = 7 * 13
//     97 is prime
//     12 = 2 * 6
//
// - Each argument is a whole number from 2 to 1000000. There can be thousands of arguments.
// - The program prints one line for each argument, in the same order, and nothing else. The first
//   factor is the smallest number from 2 up that divides the argument. The exit status is 0.
// - A kernel searches for the factors. The host only reads the arguments and prints the results.
// - If there is no argument, or an argument is not such a number, the program prints a message on
//   stderr and nothing on stdout. The exit status is then not 0.
// - If a CUDA call or a launch fails, the program prints a message on stderr, and the exit status
//   is not 0. In this case only, the program may exit without freeing its device memory.
//
// Advice: start from example/squares.cu. std::strtol converts an argument, and tells you where the
// number ends, so that you can refuse "12x". You may accept or refuse "+12" and " 12".

#ifndef STARTER
#include <cstdio>
#include <cstdlib>
#include <vector>

void fail(const char* message) {
  std::fprintf(stderr, "smallest_factor: %s\n", message);
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

// Replaces each number by its smallest factor. A prime number stays as it is.
__global__ void find_factors(int* numbers, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const int number = numbers[i];
  // If the number is not prime, its smallest factor is at most its square root.
  int factor = 2;
  while (factor * factor <= number && number % factor != 0) ++factor;
  if (factor * factor <= number) numbers[i] = factor;
}

int main(int argc, char** argv) {
  const int count = argc - 1;
  if (count == 0) fail("give at least one number");
  std::vector<int> numbers(count);
  for (int i = 0; i < count; ++i) {
    char* end = nullptr;
    const long number = std::strtol(argv[i + 1], &end, 10);
    if (*end != '\0' || number < 2 || number > 1000000) fail("give numbers from 2 to 1000000");
    numbers[i] = static_cast<int>(number);
  }

  const std::size_t bytes = count * sizeof(int);
  int* device_numbers = nullptr;
  check(cudaMalloc(&device_numbers, bytes));
  check(cudaMemcpy(device_numbers, numbers.data(), bytes, cudaMemcpyHostToDevice));
  find_factors<<<(count + 255) / 256, 256>>>(device_numbers, count);
  check(cudaGetLastError());
  std::vector<int> factors(count);
  check(cudaMemcpy(factors.data(), device_numbers, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(device_numbers));

  for (int i = 0; i < count; ++i) {
    if (factors[i] == numbers[i]) {
      std::printf("%d is prime\n", numbers[i]);
    } else {
      std::printf("%d = %d * %d\n", numbers[i], factors[i], numbers[i] / factors[i]);
    }
  }
}
#endif
