// Kernels read and write mapped memory, with no copy and no atomic. Workers poll an event in their
// per-thread streams, and print the results themselves.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/cuda/event.hpp"
#include "common/cuda/pinned_buffer.hpp"

constexpr int lanes = 32;

struct Partial {
  unsigned long long sum;
  unsigned long long weighted;
};

__global__ void partial_sums(const char* bytes, long size, Partial* partials) {
  Partial own{};
  for (long i = threadIdx.x; i < size; i += lanes) {
    const unsigned long long byte = static_cast<unsigned char>(bytes[i]);
    own.sum += byte;
    own.weighted += byte * (size - i);
  }
  partials[threadIdx.x] = own;
}

struct Lane {
  explicit Lane(long piece) : bytes(piece) {}

  std::string line_for(const std::string& name) {
    std::ifstream file(name, std::ios::binary);
    unsigned long long a = 1;
    unsigned long long b = 0;
    long total = 0;
    while (const long size = file.read(bytes.data(), static_cast<long>(bytes.size())).gcount()) {
      partial_sums<<<1, lanes, 0, cudaStreamPerThread>>>(bytes.device_data(), size,
                                                         partials.device_data());
      HOSTSIDE_CHECK(cudaGetLastError());
      done.record(cudaStreamPerThread);
      while (!done.ready()) std::this_thread::yield();
      b += size * a;
      for (const Partial& partial : partials) {
        a = (a + partial.sum) % 65521;
        b = (b + partial.weighted) % 65521;
      }
      total += size;
    }
    if (!file.eof() || file.bad()) throw std::runtime_error("cannot read the file");
    char start[40];
    std::snprintf(start, sizeof start, "%04llx%04llx %ld ", b, a, total);
    return start + name + '\n';
  }

  hostside::PinnedBuffer<char> bytes;
  hostside::PinnedBuffer<Partial> partials{lanes};
  hostside::Event done;
};

std::vector<std::string> names;
std::atomic<std::size_t> next_file{0};
std::mutex printing;
std::map<std::size_t, std::string> finished;
std::size_t next_line = 0;
std::size_t printed = 0;

/// An empty line stands for a file that failed.
void deliver(std::size_t index, const std::string& line) {
  const std::scoped_lock lock(printing);
  finished[index] = line;
  for (; finished.contains(next_line); ++next_line) {
    std::fputs(finished[next_line].c_str(), stdout);
    if (!finished[next_line].empty()) ++printed;
  }
  std::fflush(stdout);
}

void work(int device, long piece) {
  HOSTSIDE_CHECK(cudaSetDevice(device));
  Lane lane(piece);
  for (std::size_t i = next_file++; i < names.size(); i = next_file++) {
    std::string line;
    try {
      line = lane.line_for(names[i]);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", names[i].c_str(), error.what());
      HOSTSIDE_WARN(cudaStreamSynchronize(cudaStreamPerThread));
    }
    deliver(i, line);
  }
}

int usage() {
  std::fputs("usage: checksum_pool [--workers N] [--piece BYTES] FILE...\n", stderr);
  return 2;
}

int main(int argc, char** argv) {
  std::map<std::string, long> options{{"--workers", 2}, {"--piece", 1 << 20}};
  int at = 1;
  for (; at < argc && std::strncmp(argv[at], "--", 2) == 0; at += 2) {
    if (at + 1 == argc || !options.contains(argv[at])) return usage();
    char* end = nullptr;
    options[argv[at]] = std::strtol(argv[at + 1], &end, 10);
    if (*end != '\0' || options[argv[at]] < 1) return usage();
  }
  if (at == argc || options["--workers"] > 8 || options["--piece"] > 1 << 24) return usage();
  names.assign(argv + at, argv + argc);

  int devices = 0;
  if (!HOSTSIDE_WARN(cudaGetDeviceCount(&devices))) return 1;
  std::vector<std::future<void>> workers;
  for (int device = 0; device < devices; ++device) {
    for (long i = 0; i < options["--workers"]; ++i) {
      workers.push_back(std::async(std::launch::async, work, device, options["--piece"]));
    }
  }
  for (std::future<void>& worker : workers) {
    try {
      worker.get();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "a worker did not start: %s\n", error.what());
    }
  }
  return printed == names.size() ? 0 : 1;
}
