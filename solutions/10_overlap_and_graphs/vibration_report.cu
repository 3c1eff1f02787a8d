// Find and fix the bugs in this program. Its user writes:
//
//   "We check the vibration of our pumps with this tool. It became much faster when it was changed
//   to use graphs, but now we cannot trust it. Some lines get wrong numbers, although each of those
//   lines is right in a file of its own. Some files stop it with a CUDA error. And about once a
//   month, a line has too few crossings, but is right when we run the same file again."
//
//     vibration_report FILE
//
// Each line of FILE is a signal: 1 to 65536 samples, which are integers from -32768 to 32767. For
// each line, in order, the program prints "line 1: peak 900, crossings 12".
// - The peak is the largest absolute value of a sample.
// - A smoothed sample is the sum of a sample and its neighbours. A crossing is a smoothed sample
//   that is 0 or more, directly after one that is negative.
// If the input is not valid, or a CUDA call fails, the program prints a message to stderr,
// releases everything, and returns a status that is not 0.
//
// The program must stay fast:
// - The upload of a signal can overlap the kernels of the previous signal.
// - For one signal, the kernel that finds the peak can overlap the other kernels.
// - Signals of similar length share a size class. When the buffers and graphs for the size classes
//   of a file exist, each further line costs at most one graph launch and one wait. It costs no
//   other launch, no capture, no instantiation and no allocation. Until then, a longer signal may
//   cause new buffers and new captures.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/graph.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr std::size_t block_size = 256;
constexpr std::size_t most_samples = 65536;

struct Report {
  int peak;
  int crossings;
};

__global__ void find_peak(const int* samples, const int* length, Report* report) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < *length) atomicMax(&report->peak, abs(samples[i]));
}

__global__ void smooth(const int* samples, const int* length, int* smoothed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= *length) return;
  const int before = i > 0 ? samples[i - 1] : 0;
  const int after = i + 1 < *length ? samples[i + 1] : 0;
  smoothed[i] = before + samples[i] + after;
}

__global__ void count_crossings(const int* smoothed, const int* length, Report* report) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i == 0 || i >= *length) return;
  if (smoothed[i - 1] < 0 && smoothed[i] >= 0) atomicAdd(&report->crossings, 1);
}

/// The smallest power of two that holds the signal, and at least one block.
std::size_t size_class_of(std::size_t length) {
  return std::max(std::bit_ceil(length), block_size);
}

/// Analyses one signal at a time.
class Lane {
 public:
  ~Lane() { HOSTSIDE_WARN(cudaStreamSynchronize(main_.get())); }

  /// The previous signal must have been collected.
  void start(const std::vector<int>& signal) {
    const std::size_t size_class = size_class_of(signal.size());
    if (size_class > staging_.size()) grow(size_class);
    std::copy(signal.begin(), signal.end(), staging_.begin());
    host_length_[0] = static_cast<int>(signal.size());
    graph_for(signal.size()).launch(main_.get());
  }

  Report collect() {
    main_.synchronize();
    return host_report_[0];
  }

 private:
  void grow(std::size_t capacity) {
#ifndef STARTER
    // The graphs of the smaller size classes store the addresses of the old buffers.
    graphs_.clear();
#endif
    staging_ = hostside::PinnedBuffer<int>(capacity);
    samples_ = hostside::DeviceBuffer<int>(capacity);
    smoothed_ = hostside::DeviceBuffer<int>(capacity);
  }

  const hostside::ExecutableGraph& graph_for(std::size_t length) {
    hostside::ExecutableGraph& graph = graphs_[size_class_of(length)];
    if (graph.get() == nullptr) {
      graph.assign(hostside::Graph::capture(main_.get(), [&] { queue_analysis(length); }));
    }
    return graph;
  }

  void queue_analysis(std::size_t length) {
    const std::size_t blocks = size_class_of(length) / block_size;

#ifdef STARTER
    started_.record(main_.get());
    side_.wait(started_);
    HOSTSIDE_CHECK(cudaMemsetAsync(report_.data(), 0, sizeof(Report), side_.get()));
#else
    // Both branches write to the report, so clear it before the fork.
    HOSTSIDE_CHECK(cudaMemsetAsync(report_.data(), 0, sizeof(Report), main_.get()));
#endif

    queue_copy(length_.data(), host_length_.data(), sizeof(int));
#ifdef STARTER
    queue_copy(samples_.data(), staging_.data(), length * sizeof(int));
#else
    // A graph also stores the size of a copy. This graph serves every length in its size class.
    queue_copy(samples_.data(), staging_.data(), size_class_of(length) * sizeof(int));
#endif
    uploaded_.record(main_.get());

    side_.wait(uploaded_);
    find_peak<<<blocks, block_size, 0, side_.get()>>>(samples_.data(), length_.data(),
                                                      report_.data());
    peak_found_.record(side_.get());

    smooth<<<blocks, block_size, 0, main_.get()>>>(samples_.data(), length_.data(),
                                                   smoothed_.data());
    count_crossings<<<blocks, block_size, 0, main_.get()>>>(smoothed_.data(), length_.data(),
                                                            report_.data());
    HOSTSIDE_CHECK(cudaGetLastError());

    main_.wait(peak_found_);
    queue_copy(host_report_.data(), report_.data(), sizeof(Report));
  }

  void queue_copy(void* to, const void* from, std::size_t bytes) {
    HOSTSIDE_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, main_.get()));
  }

  hostside::Stream main_;
  hostside::Stream side_;
#ifdef STARTER
  hostside::Event started_;
#endif
  hostside::Event uploaded_;
  hostside::Event peak_found_;
  hostside::PinnedBuffer<int> host_length_{1};
  hostside::PinnedBuffer<Report> host_report_{1};
  hostside::PinnedBuffer<int> staging_;
  hostside::DeviceBuffer<int> length_{1};
  hostside::DeviceBuffer<Report> report_{1};
  hostside::DeviceBuffer<int> samples_;
  hostside::DeviceBuffer<int> smoothed_;
  std::map<std::size_t, hostside::ExecutableGraph> graphs_;  // One for each size class.
};

std::vector<int> parse_signal(const std::string& line, std::size_t line_number) {
  const std::string where = "line " + std::to_string(line_number);
  std::vector<int> signal;
  std::istringstream words(line);
  while (!(words >> std::ws).eof()) {
    short sample = 0;
    if (!(words >> sample)) throw std::runtime_error(where + " has a sample that is not valid");
    signal.push_back(sample);
  }
  if (signal.empty() || signal.size() > most_samples) {
    throw std::runtime_error(where + " must have 1 to 65536 samples");
  }
  return signal;
}

void report_on(std::istream& file) {
  std::array<Lane, 2> lanes;
  std::size_t started = 0;
  std::size_t printed = 0;
  const auto print_next = [&] {
    const Report report = lanes[printed % lanes.size()].collect();
    std::cout << "line " << ++printed << ": peak " << report.peak << ", crossings "
              << report.crossings << '\n';
  };
  for (std::string line; std::getline(file, line); ++started) {
    const std::vector<int> signal = parse_signal(line, started + 1);
    if (started - printed == lanes.size()) print_next();
    lanes[started % lanes.size()].start(signal);
  }
  while (printed < started) print_next();
}

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("usage: vibration_report FILE");
    std::ifstream file(argv[1]);
    if (!file) throw std::runtime_error(std::string("cannot open ") + argv[1]);
    report_on(file);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "vibration_report: " << error.what() << '\n';
    return 1;
  }
}
