#include <charconv>
#include <cstring>
#include <iostream>
#include <stdexcept>
#include <vector>

__global__ void try_factors(int* smallest, int number) {
  const int factor = 2 + blockIdx.x * blockDim.x + threadIdx.x;
  if (factor < number && number % factor == 0) atomicMin(smallest, factor);
}

void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

int parse(const char* text) {
  const char* const end = text + std::strlen(text);
  int number = 0;
  if (std::from_chars(text, end, number).ptr != end || number < 2 || number > 1000000) {
    throw std::runtime_error("not a number from 2 to 1000000");
  }
  return number;
}

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("no numbers");
  std::vector<int> numbers;
  numbers.reserve(argc);
  for (int i = 1; i < argc; ++i) numbers.push_back(parse(argv[i]));

  int* result = nullptr;
  must(cudaMalloc(&result, sizeof(int)));
  for (const int number : numbers) {
    must(cudaMemcpy(result, &number, sizeof(int), cudaMemcpyHostToDevice));
    const int blocks = number < 1000 ? 1 : 32;
    try_factors<<<blocks, 32>>>(result, number);
    must(cudaGetLastError());
    int smallest = 0;
    must(cudaMemcpy(&smallest, result, sizeof(int), cudaMemcpyDeviceToHost));
    if (smallest == number) {
      std::cout << number << " is prime\n";
    } else {
      std::cout << number << " = " << smallest << " * " << number / smallest << '\n';
    }
  }
  must(cudaFree(result));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
