// word_tally counts the words in files, on a GPU that the user chooses.
//
//     word_tally DEVICE FILE...
//
// A user writes:
//
//     "We run word_tally on a server with two GPUs, which we share with other teams. With one file
//     it seems fine. With several files it often fails, with errors about a context or about
//     invalid memory. One night a file was too large for the GPU, and we lost the counts of the
//     small files too. And the team that owns GPU 0 says that our process takes 500 MiB there,
//     although we always ask for GPU 1."
//
// Find the bugs and fix them. The fixed program must do all of this:
//
// - For each file, in the order of the arguments, it prints the number of words and the file's
//   name. A kernel does the counting. Words are separated by white space.
// - If a file cannot be read, or does not fit in device memory, it reports that on stderr. It still
//   counts the other files, and then ends with a status that is not 0.
// - After bad arguments or any other failed CUDA call, it also reports the error on stderr, and
//   ends with a status that is not 0. It never prints a wrong count.
// - It uses the primary context of DEVICE, and starts no other context.
// - Three worker threads count three files at the same time. No worker waits for another worker.
// - It frees all of its memory, and releases each of its references exactly once.

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/scoped_context.hpp"

constexpr std::size_t worker_count = 3;
constexpr unsigned block_size = 256;

// A word starts at each byte that is not a space, if it is the first byte or follows a space.
__global__ void count_word_starts(const unsigned char* text, std::size_t size, const bool* is_space,
                                  unsigned* total) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= size || is_space[text[i]]) return;
  if (i == 0 || is_space[text[i - 1]]) atomicAdd(total, 1u);
}

/// Keeps the primary context of one device active.
class Gpu {
 public:
  explicit Gpu(int ordinal) {
    HOSTSIDE_CHECK(cuInit(0));
    HOSTSIDE_CHECK(cuDeviceGet(&device_, ordinal));
    HOSTSIDE_CHECK(cuDevicePrimaryCtxRetain(&context_, device_));
  }
#ifndef STARTER
  // A copy would release a reference that it never took. Now such a copy does not compile.
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
#endif
  ~Gpu() { HOSTSIDE_WARN(cuDevicePrimaryCtxRelease(device_)); }

  [[nodiscard]] CUcontext context() const { return context_; }

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

struct FreeOnDevice {
  void operator()(void* memory) const { HOSTSIDE_WARN(cudaFree(memory)); }
};

template <typename T>
using DevicePointer = std::unique_ptr<T, FreeOnDevice>;

template <typename T>
DevicePointer<T> allocate(std::size_t count) {
  T* memory = nullptr;
  HOSTSIDE_CHECK(cudaMalloc(&memory, count * sizeof(T)));
  return DevicePointer<T>(memory);
}

/// For each value of a byte, whether it is white space. All workers share this table.
DevicePointer<bool> upload_space_table() {
  std::array<bool, 256> is_space{};
  for (int byte = 0; byte < 256; ++byte) is_space[byte] = std::isspace(byte) != 0;
  DevicePointer<bool> table = allocate<bool>(is_space.size());
  HOSTSIDE_CHECK(cudaMemcpy(table.get(), is_space.data(), sizeof is_space, cudaMemcpyHostToDevice));
  return table;
}

/// Counts the words of one text after another, and reuses its device memory.
class Counter {
 public:
  Counter(CUcontext context, const bool* is_space) : context_(context), is_space_(is_space) {}
#ifndef STARTER

  // cudaFree needs a context too. On an empty stack, it would start the context of device 0.
  ~Counter() {
    if (!HOSTSIDE_WARN(cuCtxPushCurrent(context_))) return;
    text_.reset();
    total_.reset();
    HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
  }
#endif

  unsigned count(const std::string& text) {
    if (text.empty()) return 0;
    const hostside::ScopedContext scope(context_);
    reserve(text.size());
    unsigned total = 0;
    HOSTSIDE_CHECK(cudaMemcpy(total_.get(), &total, sizeof total, cudaMemcpyHostToDevice));
    HOSTSIDE_CHECK(cudaMemcpy(text_.get(), text.data(), text.size(), cudaMemcpyHostToDevice));
    const unsigned blocks = (text.size() + block_size - 1) / block_size;
    count_word_starts<<<blocks, block_size>>>(text_.get(), text.size(), is_space_, total_.get());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(cudaMemcpy(&total, total_.get(), sizeof total, cudaMemcpyDeviceToHost));
    return total;
  }

 private:
  void reserve(std::size_t size) {
    if (!total_) total_ = allocate<unsigned>(1);
    if (size <= capacity_) return;
    text_.reset();
    capacity_ = 0;
#ifdef STARTER
    try {
      text_ = allocate<unsigned char>(size);
    } catch (const hostside::CudaError&) {
      // Leave the device in a clean state for the next file.
      total_.reset();
      HOSTSIDE_WARN(cudaDeviceReset());
      throw;
    }
#else
    // A failed allocation changes nothing, so there is nothing to clean up. A reset would destroy
    // the shared table, and the memory of the other workers.
    text_ = allocate<unsigned char>(size);
#endif
    capacity_ = size;
  }

  CUcontext context_;
  const bool* is_space_;
  DevicePointer<unsigned char> text_;
  DevicePointer<unsigned> total_;
  std::size_t capacity_ = 0;
};

struct Job {
  std::string path;
  unsigned words = 0;
  std::string error;
};

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open the file");
  return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

/// Does every third job, starting at `first`. So no two workers use the same job.
void work(const Gpu& gpu, const bool* is_space, std::vector<Job>& jobs, std::size_t first) {
  Counter counter(gpu.context(), is_space);
  for (std::size_t i = first; i < jobs.size(); i += worker_count) {
    try {
      jobs[i].words = counter.count(read_file(jobs[i].path));
    } catch (const std::exception& error) {
      jobs[i].error = error.what();
    }
  }
}

void run_jobs(int ordinal, std::vector<Job>& jobs) {
  const Gpu gpu(ordinal);
  const hostside::ScopedContext scope(gpu.context());
  const DevicePointer<bool> is_space = upload_space_table();
  // The destructor of a std::jthread waits until its thread has ended.
  std::vector<std::jthread> workers;
  for (std::size_t first = 0; first < std::min(worker_count, jobs.size()); ++first) {
#ifdef STARTER
    workers.emplace_back(work, gpu, is_space.get(), std::ref(jobs), first);
#else
    // A thread copies its arguments, even if the function takes them by reference.
    workers.emplace_back(work, std::cref(gpu), is_space.get(), std::ref(jobs), first);
#endif
  }
}

int parse_device(std::string_view text) {
  int ordinal = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), ordinal);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::runtime_error("DEVICE must be a number");
  }
  return ordinal;
}

/// Gives false if any job has failed.
bool print_results(const std::vector<Job>& jobs) {
  bool all_counted = true;
  for (const Job& job : jobs) {
    if (job.error.empty()) {
      std::printf("%u %s\n", job.words, job.path.c_str());
    } else {
      std::fprintf(stderr, "word_tally: %s: %s\n", job.path.c_str(), job.error.c_str());
      all_counted = false;
    }
  }
  return all_counted;
}

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw std::runtime_error("usage: word_tally DEVICE FILE...");
    std::vector<Job> jobs(argc - 2);
    for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].path = argv[i + 2];
    run_jobs(parse_device(argv[1]), jobs);
    return print_results(jobs) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "word_tally: %s\n", error.what());
    return 1;
  }
}
