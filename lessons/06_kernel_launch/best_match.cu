// best_match finds the position where a short pattern fits a long signal best.
//
//     best_match SIGNAL PATTERN [--squared] [--offset N] [--from N]
//
// A user writes:
//
//     "We search sensor recordings with this program, and we have three problems.
//     About once a week, it prints a position that is not the best. The next run is right again.
//     With --offset 40 all is well. But with --offset -40, or with --from, the cost is enormous.
//     And one of our patterns always gives a CUDA error. Shorter and longer patterns work."
//
// Find the bugs, and fix them. The program must keep doing all of this:
//
// - Both files hold whole numbers, called samples, with white space between them. Each sample is
//   from -32768 to 32767. A pattern has 1 to 15,000 samples.
// - The cost of position p is the sum of |signal[p + k] + offset - pattern[k]| over all k. With
//   --squared, each |...| is squared. The offset is from -65535 to 65535, and its default is 0.
// - The program tries each position where the whole pattern fits, starting at --from (default 0).
//   It prints "position P cost C" for the lowest cost. If costs are equal, the first position wins.
// - The search stays parallel. It needs at most two launches. A long signal is divided among many
//   blocks, each with at least 32 threads.
// - The pattern stays in shared memory. For a long signal, the number of reads of global memory is
//   at most 1.5 * (number of positions) * (number of samples in the pattern).
// - The GPU also compares the costs. For a long signal, the program downloads less than one byte
//   for each position.
// - For bad input, or if a CUDA call fails, it prints a message to stderr and ends with a status
//   that is not 0. It always releases its GPU memory.

#include <charconv>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"

constexpr int block_size = 256;
constexpr std::size_t longest_pattern = 15'000;

struct Options {
  std::string signal_file;
  std::string pattern_file;
  int offset = 0;
  int first = 0;
  bool squared = false;
};

struct Match {
  long long cost;
  int position;
};

__host__ __device__ Match better_of(Match a, Match b) {
  if (a.cost != b.cost) return a.cost < b.cost ? a : b;
  return a.position < b.position ? a : b;
}

template <bool Squared>
__device__ long long cost_of(const int* window, const int* pattern, int length, long long offset) {
  long long sum = 0;
  for (int k = 0; k < length; ++k) {
    const long long difference = window[k] + offset - pattern[k];
    sum += Squared ? difference * difference : llabs(difference);
  }
  return sum;
}

// Every thread of a block calls this. Each round halves the number of candidates. Thread 0 gets the
// best match of the block.
__device__ Match best_in_block(Match mine) {
  __shared__ Match candidates[block_size];
  const int slot = threadIdx.x;
  candidates[slot] = mine;
  __syncthreads();
  for (int half = block_size / 2; half > 0; half /= 2) {
    if (slot < half) {
      mine = better_of(mine, candidates[slot + half]);
      candidates[slot] = mine;
    }
    // The last rounds use only the first warp.
    if (half > warpSize) __syncthreads();
  }
  return mine;
}

// Each thread tries one position, and each block stores its best match.
template <bool Squared>
__global__ void search_kernel(const int* signal, const int* pattern, int length, long long offset,
                              int first, int last, Match* block_results) {
  extern __shared__ int shared_pattern[];
  for (int k = threadIdx.x; k < length; k += block_size) shared_pattern[k] = pattern[k];
  __syncthreads();

  const int position = first + blockIdx.x * block_size + threadIdx.x;
  Match match{LLONG_MAX, position};
  if (position <= last) {
    match.cost = cost_of<Squared>(signal + position, shared_pattern, length, offset);
  }
  match = best_in_block(match);
  if (threadIdx.x == 0) block_results[blockIdx.x] = match;
}

void launch_search(bool squared, int blocks, std::size_t shared_bytes, void** arguments) {
  const auto kernel = squared ? search_kernel<true> : search_kernel<false>;
  if (shared_bytes > 48 * 1024) {
    HOSTSIDE_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes));
  }
  HOSTSIDE_CHECK(cudaLaunchKernel(kernel, blocks, block_size, arguments, shared_bytes));
}

Match search(const std::vector<int>& signal, const std::vector<int>& pattern, Options options) {
  if (pattern.size() > longest_pattern) throw std::runtime_error("the pattern is too long");
  int length = static_cast<int>(pattern.size());
  int last = static_cast<int>(signal.size()) - length;
  if (last < options.first) throw std::runtime_error("the pattern does not fit in the signal");
  const int blocks = (last - options.first) / block_size + 1;

  const hostside::DeviceBuffer<int> device_signal(signal);
  const hostside::DeviceBuffer<int> device_pattern(pattern);
  hostside::DeviceBuffer<Match> block_results(blocks);
  const int* signal_data = device_signal.data();
  const int* pattern_data = device_pattern.data();
  Match* results_data = block_results.data();
  void* arguments[] = {&signal_data,   &pattern_data, &length,      &options.offset,
                       &options.first, &last,         &results_data};
  launch_search(options.squared, blocks, device_pattern.bytes(), arguments);

  Match best{LLONG_MAX, INT_MAX};
  for (const Match& match : block_results.download()) best = better_of(best, match);
  return best;
}

int parse_number(const std::string& word, int lowest, int highest) {
  int number = 0;
  const char* const end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end || number < lowest || number > highest) {
    throw std::runtime_error("\"" + word + "\" is not a whole number from " +
                             std::to_string(lowest) + " to " + std::to_string(highest));
  }
  return number;
}

std::vector<int> read_samples(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  std::vector<int> samples;
  for (std::string word; file >> word;) samples.push_back(parse_number(word, -32768, 32767));
  if (samples.empty()) throw std::runtime_error(path + " has no samples");
  return samples;
}

Options parse_options(const std::vector<std::string>& words) {
  const char* const usage = "usage: best_match SIGNAL PATTERN [--squared] [--offset N] [--from N]";
  if (words.size() < 2) throw std::runtime_error(usage);
  Options options{.signal_file = words[0], .pattern_file = words[1]};
  for (std::size_t i = 2; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    if (words[i] == "--squared") {
      options.squared = true;
    } else if (words[i] == "--offset" && has_value) {
      options.offset = parse_number(words[++i], -65535, 65535);
    } else if (words[i] == "--from" && has_value) {
      options.first = parse_number(words[++i], 0, INT_MAX);
    } else {
      throw std::runtime_error(usage);
    }
  }
  return options;
}

int main(int argc, char** argv) {
  try {
    const Options options = parse_options({argv + 1, argv + argc});
    const std::vector<int> signal = read_samples(options.signal_file);
    const std::vector<int> pattern = read_samples(options.pattern_file);
    const Match best = search(signal, pattern, options);
    std::printf("position %d cost %lld\n", best.position, best.cost);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "best_match: %s\n", error.what());
    return 1;
  }
}
