// A user writes:
//
//   "We run this program all day, on a GPU that other jobs also use. About once a day, one report
//   is wrong. Sometimes its total is much too small or much too large. Sometimes it shows values
//   from a later step. When we run the same file again, the report is right. Also, last week the
//   GPU had a fault during a run. The program printed no error, and it never ended."
//
//     heat_monitor FILE REPORTS [DEVICE]
//
// FILE holds the start temperature of each cell of a metal rod. One round is 4 simulation steps
// and one report. The program runs REPORTS rounds, and prints one line for each round.
//
// The two kernels are correct. Your fix must keep all of this true:
// - The program launches the same kernels on the chosen device, and prints the same lines.
// - A report's kernel can run at the same time as the steps of the next round.
// - The host queues the steps of the next round before it waits for the steps of this round.
// - The report of round N is printed before the program queues the steps of round N + 3.
// - The number of allocations does not depend on REPORTS.
// - After bad input or a failed CUDA call, the program prints a message on stderr, and ends with a
//   non-zero status. If only a wait in a destructor fails, the message is enough. Nothing leaks.

#include <array>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/copy.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr int steps_per_round = 4;
constexpr int threads_per_block = 128;
constexpr int max_cells = 100'000;
constexpr int max_temperature = 10'000;
constexpr int hot_temperature = 5'000;

struct Summary {
  int total;
  int hottest;
  int hot_cells;
};

// Each cell exchanges heat with its neighbours. The air at both ends has the temperature 0.
__global__ void step(const int* from, int* to, int cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= cells) return;
  const int left = i > 0 ? from[i - 1] : 0;
  const int right = i + 1 < cells ? from[i + 1] : 0;
  to[i] = (left + 2 * from[i] + right) / 4;
}

// Adds each cell to *summary. atomicMax keeps the larger of two values, in one step.
__global__ void summarise(const int* temperatures, int cells, Summary* summary) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= cells) return;
  atomicAdd(&summary->total, temperatures[i]);
  atomicMax(&summary->hottest, temperatures[i]);
  if (temperatures[i] >= hot_temperature) atomicAdd(&summary->hot_cells, 1);
}

// cudaEventSynchronize can keep a CPU core busy while it waits. Other jobs need that core.
void sleep_until_reached(const hostside::Event& event) {
  while (cudaEventQuery(event.get()) != cudaSuccess) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

class Simulation {
 public:
  explicit Simulation(const std::vector<int>& temperatures)
      : cells_(static_cast<int>(temperatures.size())),
        current_(temperatures),
        next_(temperatures.size()),
        snapshot_(temperatures.size()) {}

  // Queued work may still use the buffers.
  ~Simulation() {
    HOSTSIDE_WARN(cudaStreamSynchronize(steps_.get()));
    HOSTSIDE_WARN(cudaStreamSynchronize(reports_.get()));
  }

  void queue_round(int round) {
    queue_steps();
    queue_snapshot(round);
    queue_report(round);
  }

  Summary wait_for_report(int round) {
    const Report& report = report_of(round);
    sleep_until_reached(report.finished);
    return report.summary[0];
  }

 private:
  struct Report {
    hostside::PinnedBuffer<Summary> summary{1};
    hostside::Event finished;
  };

  // The host prints one report while the device works on the next report.
  Report& report_of(int round) { return recent_reports_[round % 2]; }

  [[nodiscard]] int blocks() const { return (cells_ + threads_per_block - 1) / threads_per_block; }

  void queue_steps() {
    for (int i = 0; i < steps_per_round; ++i) {
      step<<<blocks(), threads_per_block, 0, steps_.get()>>>(current_.data(), next_.data(), cells_);
      HOSTSIDE_CHECK(cudaGetLastError());
      current_.swap(next_);
    }
  }

  // The report reads a copy of the rod, so that the next steps can start immediately.
  void queue_snapshot(int round) {
    steps_.wait(report_of(round).finished);
    hostside::copy_async(snapshot_, current_, steps_);
    snapshot_taken_.record(steps_.get());
  }

  void queue_report(int round) {
    Report& report = report_of(round);
    reports_.wait(snapshot_taken_);
    summary_.zero();
    summarise<<<blocks(), threads_per_block, 0, reports_.get()>>>(snapshot_.data(), cells_,
                                                                  summary_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
    hostside::copy_async(report.summary, summary_, reports_);
    report.finished.record(reports_.get());
  }

  int cells_;
  hostside::Stream steps_;
  hostside::Stream reports_;
  hostside::DeviceBuffer<int> current_, next_, snapshot_;
  hostside::DeviceBuffer<Summary> summary_{1};
  hostside::Event snapshot_taken_;
  std::array<Report, 2> recent_reports_;
};

int parse_number(const std::string& text, int least, int most) {
  int number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < least || number > most) {
    throw std::runtime_error("'" + text + "' is not a number from " + std::to_string(least) +
                             " to " + std::to_string(most));
  }
  return number;
}

std::vector<int> read_temperatures(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  std::vector<int> temperatures;
  for (std::string word; file >> word;) {
    temperatures.push_back(parse_number(word, 0, max_temperature));
  }
  if (temperatures.empty() || temperatures.size() > max_cells) {
    throw std::runtime_error(path + " must hold 1 to " + std::to_string(max_cells) + " numbers");
  }
  return temperatures;
}

void print_report(int round, const Summary& summary) {
  std::printf("step %d: total %d, hottest %d, hot cells %d\n", (round + 1) * steps_per_round,
              summary.total, summary.hottest, summary.hot_cells);
  std::fflush(stdout);
}

void simulate(const std::vector<int>& temperatures, int rounds) {
  Simulation simulation(temperatures);
  simulation.queue_round(0);
  for (int round = 0; round < rounds; ++round) {
    if (round + 1 < rounds) simulation.queue_round(round + 1);
    print_report(round, simulation.wait_for_report(round));
  }
}

int main(int argc, char** argv) {
  try {
    if (argc < 3 || argc > 4) throw std::runtime_error("usage: heat_monitor FILE REPORTS [DEVICE]");
    const std::vector<int> temperatures = read_temperatures(argv[1]);
    const int rounds = parse_number(argv[2], 1, 1'000'000);
    HOSTSIDE_CHECK(cudaSetDevice(argc == 4 ? parse_number(argv[3], 0, 999) : 0));
    simulate(temperatures, rounds);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heat_monitor: %s\n", error.what());
    return 1;
  }
}
