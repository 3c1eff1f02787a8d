#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>

#include "common/cuda/device_buffer.hpp"

std::optional<hostside::DeviceBuffer<char>> buffer;

int main(int count, char** words) try {
  std::string line;
  if (count != 2 || !std::getline(std::cin, line)) throw std::invalid_argument("no count");
  char* const device = buffer.emplace(line.size()).data();
  for (int left = std::stoi(words[1]); left > 0; --left) {
    HOSTSIDE_CHECK(cudaMemcpy(device, line.data(), line.size(), cudaMemcpyDefault));
    HOSTSIDE_CHECK(cudaMemcpy(line.data(), device, line.size(), cudaMemcpyDefault));
    std::puts(line.c_str());
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  std::exit(2);
}
