// checksum_pool [--workers N] [--piece BYTES] FILE...
//
// Write this program. It computes the Adler-32 checksum of each file, and uses all GPUs for that.
// The lesson has the formula. Kernels must compute the sums over the bytes.
//
// Arguments
// - The options come before the files, in any order. Every option starts with "--".
//   Advice: treat every argument after the first file as a file, even if it starts with "--".
// - N is the number of worker threads for each GPU: 1 to 8. The default is 2.
// - BYTES is the size of a piece: 1 to 16777216. Advice: use 1048576 as the default.
// - If an option is unknown, if its value is missing or is not a whole number in its range, or if
//   there is no file: write a message to stderr, print nothing, and end with status 2.
//
// Output
// - Print one line for each file, in the order of the arguments. The line has the checksum as 8
//   lower-case hexadecimal digits, the size in bytes, and the name, with one space between them:
//       024d0127 3 abc.txt
// - A file may hold any bytes. An empty file has the checksum 00000001.
// - Print and flush each line as soon as that file and all earlier files are done.
//
// Workers
// - Each GPU has N workers, and all workers run at the same time. A worker computes one file at a
//   time. When it is free, it takes the first file that no worker has taken.
// - If one worker is slow, the other workers go on with all the remaining files.
// - While it works on files, a worker never waits for the GPU work of another worker. So workers do
//   not share a stream. Only during set-up and clean-up may a worker use the legacy stream, or wait
//   for a whole device.
// - A file may be larger than the GPU's memory. Launch a kernel for each piece of the file.
// - For each worker, make at most 6 allocations of device or pinned memory, however many files
//   there are. Together they may have at most 4 * BYTES + 16384 bytes.
//
// Failures
// - A file fails if it cannot be opened or read, or if a CUDA call fails while a worker computes
//   it. Print no line for that file. Write a message with its name to stderr. The worker goes on
//   with the next file.
// - A worker may be unable to start, for example because its GPU has no free memory. That worker
//   writes a message to stderr and takes no file. The other workers do all the work.
// - If there is no GPU, or no worker can start, write a message to stderr.
// - Write a message to stderr for every failed CUDA call. Calls that only release something are the
//   exception.
// - End with status 0 if every file got its line, and otherwise with status 1. In both cases,
//   release everything first.
//
// Advice: use the owners in common/cuda, such as hostside::Stream and hostside::PinnedBuffer.
#ifndef STARTER

#include <cerrno>
#include <charconv>
#include <condition_variable>
#include <cstdio>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

struct PieceSums {
  unsigned long long sum;
  unsigned long long weighted;
};

__global__ void sum_piece(const unsigned char* bytes, unsigned size, PieceSums* total) {
  const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
  if (first >= size) return;
  // Each thread adds many bytes by itself, so that few atomic additions are needed.
  PieceSums own{};
  for (unsigned i = first; i < size; i += gridDim.x * blockDim.x) {
    own.sum += bytes[i];
    own.weighted += static_cast<unsigned long long>(size - i) * bytes[i];
  }
  atomicAdd(&total->sum, own.sum);
  atomicAdd(&total->weighted, own.weighted);
}

/// The checksum of the pieces that have been added so far.
struct Checksum {
  unsigned long long a = 1;
  unsigned long long b = 0;
  unsigned long long bytes = 0;

  void add(std::size_t size, const PieceSums& piece) {
    constexpr unsigned modulus = 65521;
    b = (b + size * a + piece.weighted) % modulus;
    a = (a + piece.sum) % modulus;
    bytes += size;
  }

  [[nodiscard]] unsigned long long value() const { return b * 65536 + a; }
};

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// One worker's stream and buffers, on the device that is current when it is created.
class Summer {
 public:
  explicit Summer(std::size_t piece_bytes) : piece_(piece_bytes), device_piece_(piece_bytes) {}

  Checksum checksum_of(const std::string& path) {
    const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
    if (!file) throw std::system_error(errno, std::generic_category());
    Checksum checksum;
    while (std::feof(file.get()) == 0) {
      const std::size_t size = std::fread(piece_.data(), 1, piece_.size(), file.get());
      if (std::ferror(file.get()) != 0) throw std::system_error(errno, std::generic_category());
      if (size > 0) checksum.add(size, sums_of_piece(size));
    }
    return checksum;
  }

  void wait_for_queued_work() const { stream_.synchronize(); }

 private:
  PieceSums sums_of_piece(std::size_t size) {
    constexpr unsigned threads = 256;
    constexpr unsigned bytes_per_block = threads * 64;
    const auto blocks = static_cast<unsigned>((size + bytes_per_block - 1) / bytes_per_block);
    cudaStream_t stream = stream_.get();
    HOSTSIDE_CHECK(
        cudaMemcpyAsync(device_piece_.data(), piece_.data(), size, cudaMemcpyHostToDevice, stream));
    HOSTSIDE_CHECK(cudaMemsetAsync(device_sums_.data(), 0, sizeof(PieceSums), stream));
    sum_piece<<<blocks, threads, 0, stream>>>(device_piece_.data(), size, device_sums_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(cudaMemcpyAsync(sums_.data(), device_sums_.data(), sizeof(PieceSums),
                                   cudaMemcpyDeviceToHost, stream));
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream));
    return sums_[0];
  }

  hostside::Stream stream_;
  hostside::PinnedBuffer<unsigned char> piece_;
  hostside::DeviceBuffer<unsigned char> device_piece_;
  hostside::PinnedBuffer<PieceSums> sums_{1};
  hostside::DeviceBuffer<PieceSums> device_sums_{1};
};

struct Result {
  Checksum checksum;
  std::string error;  // Empty if the checksum is valid.
};

/// All that the threads share: which file is next, and the results. Files are known by number.
class Jobs {
 public:
  Jobs(std::size_t files, int workers) : results_(files), running_workers_(workers) {}

  std::optional<std::size_t> take() {
    const std::scoped_lock lock(mutex_);
    if (next_ == results_.size()) return std::nullopt;
    return next_++;
  }

  void finish(std::size_t job, Result result) {
    const std::scoped_lock lock(mutex_);
    results_[job] = std::move(result);
    changed_.notify_all();
  }

  void end_worker() {
    const std::scoped_lock lock(mutex_);
    --running_workers_;
    changed_.notify_all();
  }

  Result wait_for(std::size_t job) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return results_[job] || running_workers_ == 0; });
    return results_[job].value_or(Result{.checksum = {}, .error = "no worker is running"});
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::optional<Result>> results_;
  std::size_t next_ = 0;
  int running_workers_;
};

struct Options {
  int workers_per_device = 2;
  int piece_bytes = 1 << 20;
  std::vector<std::string> files;
};

void compute_files(const Options& options, Jobs& jobs) {
  Summer summer(options.piece_bytes);
  while (const std::optional<std::size_t> job = jobs.take()) {
    try {
      jobs.finish(*job, {.checksum = summer.checksum_of(options.files[*job]), .error = ""});
    } catch (const std::exception& error) {
      jobs.finish(*job, {.checksum = {}, .error = error.what()});
      // An upload may still be reading the pinned buffer. After a sticky error this wait fails
      // too, and the exception ends the worker.
      summer.wait_for_queued_work();
    }
  }
}

void run_worker(int device, const Options& options, Jobs& jobs) {
  try {
    HOSTSIDE_CHECK(cudaSetDevice(device));
    compute_files(options, jobs);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "checksum_pool: a worker on GPU %d stopped: %s\n", device, error.what());
  }
  jobs.end_worker();
}

/// Returns whether the file got its line.
bool print_result(const std::string& file, const Result& result) {
  if (!result.error.empty()) {
    std::fprintf(stderr, "checksum_pool: %s: %s\n", file.c_str(), result.error.c_str());
    return false;
  }
  std::printf("%08llx %llu %s\n", result.checksum.value(), result.checksum.bytes, file.c_str());
  std::fflush(stdout);
  return true;
}

/// Returns whether every file got its line.
bool run_pool(const Options& options) {
  int devices = 0;
  HOSTSIDE_CHECK(cudaGetDeviceCount(&devices));
  const int worker_count = devices * options.workers_per_device;
  Jobs jobs(options.files.size(), worker_count);
  // Declared after `jobs`, so that the threads are joined before `jobs` is destroyed.
  std::vector<std::jthread> workers;
  workers.reserve(worker_count);
  for (int i = 0; i < worker_count; ++i) {
    workers.emplace_back([&, device = i % devices] { run_worker(device, options, jobs); });
  }
  bool all_printed = true;
  for (std::size_t job = 0; job < options.files.size(); ++job) {
    if (!print_result(options.files[job], jobs.wait_for(job))) all_printed = false;
  }
  return all_printed;
}

int parse_number(const std::string& text, int highest) {
  int value = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, value).ptr != end || value < 1 || value > highest) {
    throw std::invalid_argument(text + " is not a number from 1 to " + std::to_string(highest));
  }
  return value;
}

Options parse_options(const std::vector<std::string>& words) {
  Options options;
  auto word = words.begin();
  while (word != words.end() && word->starts_with("--")) {
    const std::string& name = *word++;
    if (word == words.end()) throw std::invalid_argument(name + " needs a value");
    if (name == "--workers") {
      options.workers_per_device = parse_number(*word++, 8);
    } else if (name == "--piece") {
      options.piece_bytes = parse_number(*word++, 1 << 24);
    } else {
      throw std::invalid_argument("unknown option " + name);
    }
  }
  options.files.assign(word, words.end());
  if (options.files.empty()) throw std::invalid_argument("no file was given");
  return options;
}

int main(int argc, char** argv) {
  try {
    return run_pool(parse_options({argv + 1, argv + argc})) ? 0 : 1;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "checksum_pool: %s\n", error.what());
    std::fprintf(stderr, "usage: checksum_pool [--workers N] [--piece BYTES] FILE...\n");
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "checksum_pool: %s\n", error.what());
    return 1;
  }
}
#endif
