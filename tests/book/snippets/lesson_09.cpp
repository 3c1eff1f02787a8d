// Lesson 09.

#include <atomic>
#include <string>
#include <thread>

#include "tests/book/snippets/snippet.hpp"

namespace {

std::string name_of_device(int device) {
  cudaDeviceProp properties{};
  HOSTSIDE_CHECK(cudaGetDeviceProperties(&properties, device));
  return properties.name;
}

TEST_CASE("09: a flag with release and acquire passes data to another thread") {
  std::string title;
  std::string gpu_name;
  std::atomic<bool> ready{false};
  std::thread writer([&] {
    gpu_name = name_of_device(0);
    ready.store(true, std::memory_order_release);
  });
  std::thread reader([&] {
    while (!ready.load(std::memory_order_acquire)) std::this_thread::yield();
    title = "Running on " + gpu_name;
  });
  writer.join();
  reader.join();
  CHECK(title == "Running on " + name_of_device(0));
}

}  // namespace
