// repeat COUNT: sends a line from stdin to the device and back COUNT times, and prints it each
// time. It reports a failure on stderr, releases what it took, and ends with status 1.

#ifndef STARTER
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <iostream>
#include <string>

int main(int count, char** words) {
  std::string line;
  if (count != 2 || !std::getline(std::cin, line)) {
    std::cerr << "usage: repeat COUNT\n";
    return 1;
  }
  void* device = nullptr;
  bool works = cudaMalloc(&device, line.size()) == cudaSuccess;
  for (int left = std::stoi(words[1]); works && left > 0; --left) {
    works = cudaMemcpy(device, line.data(), line.size(), cudaMemcpyHostToDevice) == cudaSuccess;
    works = works &&
            cudaMemcpy(line.data(), device, line.size(), cudaMemcpyDeviceToHost) == cudaSuccess;
    std::cout << line << '\n';
  }
  cudaFree(device);
  if (!works) std::cerr << "CUDA failed\n";
  return works ? 0 : 1;
}
#endif
