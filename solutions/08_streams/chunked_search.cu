// Write a program that searches a file of any size on the GPU, one chunk at a time.
//
//     chunked_search PATTERN FILE [--chunk BYTES] [--ignore-case] [--max COUNT] [--device NUMBER]
//
// Arguments
// - PATTERN is always the first argument. It is plain text of 1 to 200 bytes, with no '\n'.
// - FILE is always the second argument. If it is -, the program reads stdin, which may be a pipe.
// - The options follow in any order. Their numbers are written with decimal digits only.
//   --chunk BYTES    The size of a chunk, from 1 to 4000000. The last chunk may be shorter. A
//                    chunk may be shorter than PATTERN. Advice: use 1048576 as the default.
//   --ignore-case    The letters A to Z and a to z match each other. No other byte is affected.
//   --max COUNT      Stop after the first COUNT matches. COUNT is from 1 to 1000000000.
//   --device NUMBER  The device to use. The default is 0.
//
// Output
// - A match is a place where the file contains PATTERN. Matches may overlap: "aa" has two matches
//   in "aaa". A match may start in one chunk and end in a later chunk. A match belongs to the
//   chunk that holds its last byte.
// - For each match, in the order of the file, print one line: LINE:COLUMN of its first byte.
//   Both numbers start at 1. Only '\n' ends a line. Every other byte is one column, also '\r', a
//   zero byte, and each byte of a UTF-8 character.
// - Then print "matches: " and the number of matches that you printed. End with status 0, also if
//   there is no match or the file is empty. For the pattern "an" and the file "banana\nand":
//       1:2
//       1:4
//       2:1
//       matches: 3
//
// Work on the GPU
// - Kernels find the matches. Launch at least one kernel for each chunk. The host may count the
//   lines and columns.
// - Launch the kernel for the next chunk before you wait for the kernel of this chunk. That wait
//   must not include the next chunk's kernel. A polling loop also counts as a wait.
// - Per chunk, make at most 2 CUDA calls that wait. Set-up, clean-up and queries do not count.
// - Results must appear early. Do not read chunk N + 4 before you have printed and flushed
//   (std::fflush) the matches of chunk N. The input buffer of the C or C++ library does not count.
//   Within this limit, matches may stay unprinted while the program waits for a slow pipe.
// - After the last match that --max allows, read at most 4 more chunks.
// - Use at most 200 * BYTES + 65536 bytes of device and pinned memory together. This limit is much
//   more than you need, and does not depend on PATTERN. Reuse that memory: a longer file must not
//   need more allocations or larger allocations.
//
// Errors
// - These are errors: a missing or invalid argument, an unknown option, a file that cannot be
//   opened or read (such as a directory), a device that does not exist, and a failed CUDA call.
// - After an error, print a message on stderr and end with a non-zero status. Matches that you have
//   already printed must be right. Print nothing else on stdout, and no "matches:" line.
// - If a wait fails during clean-up, when all results are known, a message on stderr is enough.
// - Release every CUDA resource before the program ends, also after an error.
//
// Advice: use 64-bit numbers for positions in the file, and keep the host's memory use fixed too.
// Advice: you may use the classes in common/cuda. One stream is enough.
#ifndef STARTER

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/copy.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

constexpr int max_pattern_bytes = 200;
constexpr int group_bytes = 32;
constexpr int threads_per_block = 128;

/// Small enough to be a kernel argument, so it needs no device memory.
struct Pattern {
  char bytes[max_pattern_bytes];
  int size;
  bool ignore_case;
};

/// The result for one group of 32 bytes, with one bit for each byte. A chunk's results therefore
/// have a known size, and are in the order of the file.
struct Marks {
  std::uint32_t match_ends;
  std::uint32_t newlines;
};

int groups_in(int bytes) { return (bytes + group_bytes - 1) / group_bytes; }

__device__ char to_lower(char byte) { return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte; }

__device__ bool matches_at(const char* text, const Pattern& pattern) {
  for (int i = 0; i < pattern.size; ++i) {
    const char found = pattern.ignore_case ? to_lower(text[i]) : text[i];
    const char wanted = pattern.ignore_case ? to_lower(pattern.bytes[i]) : pattern.bytes[i];
    if (found != wanted) return false;
  }
  return true;
}

/// `text` holds `carried` bytes from earlier chunks, and then the `size` bytes of this chunk. A
/// match belongs to the chunk that has its last byte, so no match is found twice.
__global__ void mark_chunk(const char* text, int carried, int size, Pattern pattern, Marks* marks) {
  const int group = blockIdx.x * blockDim.x + threadIdx.x;
  const int first = group * group_bytes;
  if (first >= size) return;
  Marks found{};
  for (int bit = 0; bit < group_bytes && first + bit < size; ++bit) {
    const int last = carried + first + bit;
    const int start = last - pattern.size + 1;
    if (start >= 0 && matches_at(text + start, pattern)) found.match_ends |= 1u << bit;
    if (text[last] == '\n') found.newlines |= 1u << bit;
  }
  marks[group] = found;
}

struct Options {
  Pattern pattern{};
  std::string path;
  int chunk_bytes = 1 << 20;
  long long max_matches = INT64_MAX;
  int device = 0;
};

int parse_number(const std::string& option, const std::string& text, unsigned least,
                 unsigned most) {
  unsigned number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < least || number > most) {
    throw std::runtime_error(option + " needs a number from " + std::to_string(least) + " to " +
                             std::to_string(most));
  }
  return static_cast<int>(number);
}

Pattern parse_pattern(const std::string& text) {
  if (text.empty() || text.size() > max_pattern_bytes || text.find('\n') != std::string::npos) {
    throw std::runtime_error("the pattern must have 1 to 200 bytes, and no newline");
  }
  Pattern pattern{};
  pattern.size = static_cast<int>(text.copy(pattern.bytes, max_pattern_bytes));
  return pattern;
}

Options parse_options(const std::vector<std::string>& words) {
  if (words.size() < 2) {
    throw std::runtime_error(
        "usage: PATTERN FILE [--chunk BYTES] [--ignore-case] [--max COUNT] [--device NUMBER]");
  }
  Options options{.pattern = parse_pattern(words[0]), .path = words[1]};
  for (std::size_t i = 2; i < words.size(); ++i) {
    const std::string& option = words[i];
    const auto next_number = [&](unsigned least, unsigned most) {
      ++i;
      return parse_number(option, i < words.size() ? words[i] : "", least, most);
    };
    if (option == "--ignore-case") {
      options.pattern.ignore_case = true;
    } else if (option == "--chunk") {
      options.chunk_bytes = next_number(1, 4'000'000);
    } else if (option == "--max") {
      options.max_matches = next_number(1, 1'000'000'000);
    } else if (option == "--device") {
      options.device = next_number(0, 999);
    } else {
      throw std::runtime_error("unknown option " + option);
    }
  }
  return options;
}

/// The host's memory for one unfinished chunk.
struct Chunk {
  explicit Chunk(int capacity) : text(max_pattern_bytes + capacity), marks(groups_in(capacity)) {}

  hostside::PinnedBuffer<char> text;
  hostside::PinnedBuffer<Marks> marks;
  hostside::Event searched;
  long long offset = 0;  ///< The position in the file of the first new byte.
  int carried = 0;       ///< How many bytes at the start of `text` repeat earlier text.
  int size = 0;          ///< How many new bytes follow them.
};

class Reader {
 public:
  explicit Reader(const Options& options)
      : options_(options),
        file_(options.path == "-" ? stdin : std::fopen(options.path.c_str(), "rb")) {
    if (file_ == nullptr) throw std::runtime_error("cannot open " + options.path);
  }

  /// Returns false at the end of the file.
  bool read(Chunk& chunk) {
    char* const fresh = std::copy(tail_.begin(), tail_.end(), chunk.text.data());
    chunk.offset = offset_;
    chunk.carried = static_cast<int>(tail_.size());
    chunk.size = static_cast<int>(std::fread(fresh, 1, options_.chunk_bytes, file_.get()));
    if (std::ferror(file_.get())) throw std::runtime_error("cannot read " + options_.path);
    offset_ += chunk.size;

    // A match that ends in the next chunk can start in these bytes.
    const int keep = std::min(options_.pattern.size - 1, chunk.carried + chunk.size);
    tail_.assign(fresh + chunk.size - keep, fresh + chunk.size);
    return chunk.size > 0;
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const {
      if (file != stdin) std::fclose(file);
    }
  };

  const Options& options_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string tail_;
  long long offset_ = 0;
};

/// All chunks share the device buffers. The stream runs one chunk after another, so that is safe.
class Searcher {
 public:
  explicit Searcher(const Options& options)
      : pattern_(options.pattern),
        text_(max_pattern_bytes + options.chunk_bytes),
        marks_(groups_in(options.chunk_bytes)) {}

  // After --max or an error, queued work still uses these buffers and the chunks.
  ~Searcher() { HOSTSIDE_WARN(cudaStreamSynchronize(stream_.get())); }

  /// Never waits. The chunk is in use until the stream reaches `chunk.searched`.
  void queue(Chunk& chunk) {
    const int groups = groups_in(chunk.size);
    const int blocks = (groups + threads_per_block - 1) / threads_per_block;
    hostside::copy_async(text_, std::span(chunk.text.data(), chunk.carried + chunk.size), stream_);
    mark_chunk<<<blocks, threads_per_block, 0, stream_.get()>>>(
        text_.data(), chunk.carried, chunk.size, pattern_, marks_.data());
    HOSTSIDE_CHECK(cudaGetLastError());
    hostside::copy_async(chunk.marks, std::span(marks_.data(), groups), stream_);
    chunk.searched.record(stream_.get());
  }

 private:
  Pattern pattern_;
  hostside::Stream stream_;
  hostside::DeviceBuffer<char> text_;
  hostside::DeviceBuffer<Marks> marks_;
};

class Printer {
 public:
  explicit Printer(const Options& options) : options_(options) {}

  /// Waits for this chunk only. Chunks must come in the order of the file.
  void print(const Chunk& chunk) {
    chunk.searched.synchronize();
    for (int group = 0; group < groups_in(chunk.size); ++group) {
      print_group(chunk.marks[group], chunk.offset + group * group_bytes);
    }
    if (std::fflush(stdout) != 0) throw std::runtime_error("cannot write the output");
  }

  [[nodiscard]] long long matches() const { return matches_; }
  [[nodiscard]] bool wants_more() const { return matches_ < options_.max_matches; }

 private:
  void print_group(const Marks& marks, long long offset) {
    // `bits &= bits - 1` clears the lowest bit that is set.
    for (auto bits = marks.match_ends | marks.newlines; bits != 0; bits &= bits - 1) {
      const int bit = std::countr_zero(bits);
      const long long end = offset + bit + 1;
      if ((marks.newlines >> bit) & 1) {
        ++line_;
        line_start_ = end;
      } else if (wants_more()) {
        // The pattern has no newline, so the match starts in the line where it ends.
        std::printf("%lld:%lld\n", line_, end - options_.pattern.size - line_start_ + 1);
        ++matches_;
      }
    }
  }

  const Options& options_;
  long long line_ = 1;
  long long line_start_ = 0;
  long long matches_ = 0;
};

long long search(const Options& options) {
  Reader reader(options);
  HOSTSIDE_CHECK(cudaSetDevice(options.device));
  std::array chunks{Chunk(options.chunk_bytes), Chunk(options.chunk_bytes)};
  // Declared after the chunks, so that its destructor waits before they are freed.
  Searcher searcher(options);
  Printer printer(options);

  const auto start = [&](Chunk& chunk) {
    if (reader.read(chunk)) searcher.queue(chunk);
  };
  start(chunks[0]);
  for (int current = 0; chunks[current].size > 0 && printer.wants_more(); current = 1 - current) {
    // The other chunk is free, because the previous round waited for it.
    start(chunks[1 - current]);
    printer.print(chunks[current]);
  }
  return printer.matches();
}

int main(int argc, char** argv) {
  try {
    std::printf("matches: %lld\n", search(parse_options({argv + 1, argv + argc})));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "chunked_search: %s\n", error.what());
    return 1;
  }
}
#endif
