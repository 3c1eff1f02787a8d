// word_search FILE WORD...
//
// Prints how often each word occurs in the file. The users of this program have three complaints:
//
// - "When I search for many words, a word sometimes gets the count of another word."
// - "We bought a second GPU, but the program is no faster."
// - "On one of our servers, about one count in a million is 0 although the word is in the file.
//   This can happen even when we search for a single word."
//
// Find the bugs, and fix them. The program must keep doing the following:
//
// - It prints one line for each word, in the order of the arguments: the count, a space, and the
//   word. Every position at which the word starts is counted. A word has 1 to 32 bytes.
// - It prints each line as soon as that count and all earlier counts are known.
// - Each GPU has two worker threads, which count words at the same time. While a worker counts
//   words, it does not wait for another worker, or for the GPU work of another worker.
// - After bad input or a failed CUDA call, it writes a message to stderr and ends with status 1.

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"

constexpr int workers_per_device = 2;
constexpr std::size_t longest_word = 32;

struct Word {
  std::size_t size;
  char letters[longest_word];
};

#ifdef STARTER
// All threads of a warp read the same letter together, which is fast in constant memory.
__constant__ Word word;

__global__ void count_matches(const char* text, std::size_t size, unsigned* count) {
#else
// The word is an argument, because all workers of a device would share a __constant__ variable.
__global__ void count_matches(const char* text, std::size_t size, Word word, unsigned* count) {
#endif
  const std::size_t start = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (start + word.size > size) return;
  for (std::size_t i = 0; i < word.size; ++i) {
    if (text[start + i] != word.letters[i]) return;
  }
  atomicAdd(count, 1U);
}

enum class State { waiting, counted, failed };

struct Result {
  unsigned count = 0;
  std::atomic<State> state{State::waiting};
};

/// The input and the results. All threads use one object of this type.
struct Search {
  std::string text;
  std::vector<Word> words;
  std::vector<Result> results;
  std::atomic<std::size_t> next_word{0};
  std::atomic<bool> has_failed{false};

  std::size_t take_word() { return next_word.fetch_add(1, std::memory_order_relaxed); }

  void set_count(std::size_t index, unsigned count) {
    Result& result = results[index];
    result.count = count;
#ifdef STARTER
    result.state.store(State::counted, std::memory_order_relaxed);
#else
    // The state announces the count, so this store releases, and the reader's load acquires.
    result.state.store(State::counted, std::memory_order_release);
#endif
    result.state.notify_all();
  }

  /// Returns false if the search has failed before this word was counted.
  [[nodiscard]] bool wait_for(std::size_t index) const {
    const Result& result = results[index];
    result.state.wait(State::waiting, std::memory_order_relaxed);
#ifdef STARTER
    return result.state.load(std::memory_order_relaxed) == State::counted;
#else
    return result.state.load(std::memory_order_acquire) == State::counted;
#endif
  }

  void fail(const char* message) {
    std::fprintf(stderr, "word_search: %s\n", message);
    has_failed = true;
    for (Result& result : results) {
      // In one atomic step: if the state is still `waiting`, it becomes `failed`.
      State expected = State::waiting;
      result.state.compare_exchange_strong(expected, State::failed);
      result.state.notify_all();
    }
  }
};

/// A copy of the text on the GPU, and the memory for one count.
class Counter {
 public:
  explicit Counter(const std::string& text) : text_(text.size()) {
    if (text.empty()) return;
    HOSTSIDE_CHECK(
        cudaMemcpyAsync(text_.data(), text.data(), text.size(), cudaMemcpyHostToDevice, stream_));
  }

  unsigned count(const Word& wanted) {
    const auto blocks = static_cast<unsigned>(text_.size() / 256 + 1);
    HOSTSIDE_CHECK(cudaMemsetAsync(on_device_.data(), 0, on_device_.bytes(), stream_));
#ifdef STARTER
    HOSTSIDE_CHECK(
        cudaMemcpyToSymbolAsync(word, &wanted, sizeof wanted, 0, cudaMemcpyHostToDevice, stream_));
    count_matches<<<blocks, 256, 0, stream_>>>(text_.data(), text_.size(), on_device_.data());
#else
    count_matches<<<blocks, 256, 0, stream_>>>(text_.data(), text_.size(), wanted,
                                               on_device_.data());
#endif
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(cudaMemcpyAsync(on_host_.data(), on_device_.data(), on_device_.bytes(),
                                   cudaMemcpyDeviceToHost, stream_));
    HOSTSIDE_CHECK(cudaStreamSynchronize(stream_));
    return on_host_[0];
  }

 private:
  cudaStream_t stream_ = cudaStreamPerThread;
  hostside::DeviceBuffer<char> text_;
  hostside::DeviceBuffer<unsigned> on_device_{1};
  hostside::PinnedBuffer<unsigned> on_host_{1};
};

/// Counts words on one device, until no word is left.
class Worker {
 public:
#ifdef STARTER
  Worker(Search& search, int device) : search_(search) { HOSTSIDE_CHECK(cudaSetDevice(device)); }
#else
  Worker(Search& search, int device) : search_(search), device_(device) {}
#endif

  void operator()() const {
    try {
#ifndef STARTER
      // The constructor runs on the main thread. Only this function runs on the worker's thread.
      HOSTSIDE_CHECK(cudaSetDevice(device_));
#endif
      Counter counter(search_.text);
      for (std::size_t i = search_.take_word(); i < search_.words.size(); i = search_.take_word()) {
        search_.set_count(i, counter.count(search_.words[i]));
      }
    } catch (const std::exception& error) {
      search_.fail(error.what());
    }
  }

 private:
  Search& search_;
#ifndef STARTER
  int device_;
#endif
};

std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

Word to_word(const std::string& text) {
  if (text.empty() || text.size() > longest_word) {
    throw std::runtime_error("a word must have 1 to 32 bytes");
  }
  Word result{.size = text.size(), .letters = {}};
  std::ranges::copy(text, result.letters);
  return result;
}

void count_and_print(Search& search, const std::vector<std::string>& words) {
  int devices = 0;
  HOSTSIDE_CHECK(cudaGetDeviceCount(&devices));
  // A std::jthread is like a std::thread, but its destructor joins the thread.
  std::vector<std::jthread> threads;
  threads.reserve(devices * workers_per_device);
  for (int i = 0; i < devices * workers_per_device; ++i) {
    threads.emplace_back(Worker(search, i % devices));
  }
  for (std::size_t i = 0; i < words.size() && search.wait_for(i); ++i) {
    std::printf("%u %s\n", search.results[i].count, words[i].c_str());
    std::fflush(stdout);
  }
}

int main(int argc, char** argv) {
  Search search;
  try {
    if (argc < 3) throw std::runtime_error("usage: word_search FILE WORD...");
    const std::vector<std::string> words(argv + 2, argv + argc);
    search.text = read_file(argv[1]);
    std::ranges::transform(words, std::back_inserter(search.words), to_word);
    search.results = std::vector<Result>(words.size());
    count_and_print(search, words);
  } catch (const std::exception& error) {
    search.fail(error.what());
  }
  return search.has_failed ? 1 : 0;
}
