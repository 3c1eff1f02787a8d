// Three slots, each with its own stream. Kernels read mapped memory, and append each match to a
// list. The host polls, sorts the list, and counts the lines in its own copy of the text.

#include <algorithm>
#include <array>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/pinned_buffer.hpp"
#include "common/cuda/stream.hpp"

__host__ __device__ char folded(char c, bool fold) {
  return fold && c >= 'a' && c <= 'z' ? c - 32 : c;
}

__global__ void clear(int* count) { *count = 0; }

__global__ void find(const char* text, int size, const char* pattern, int length, bool fold,
                     int* count, int* starts) {
  const int start = blockIdx.x * blockDim.x + threadIdx.x;
  if (start + length > size) return;
  for (int i = 0; i < length; ++i) {
    if (folded(text[start + i], fold) != folded(pattern[i], fold)) return;
  }
  starts[atomicAdd(count, 1)] = start;
}

struct Settings {
  std::string pattern;
  long chunk = 65536;
  long max = -1;
  long device = 0;
  bool fold = false;
};

struct Slot {
  explicit Slot(long chunk) : text(chunk + 200), starts(chunk) {}
  ~Slot() { HOSTSIDE_WARN(cuStreamSynchronize(stream.get())); }

  hostside::PinnedBuffer<char> text;
  hostside::PinnedBuffer<int> starts;
  hostside::PinnedBuffer<int> count{1};
  hostside::DeviceBuffer<int> cursor{1};
  hostside::Stream stream;
  int size = 0;
};

struct Position {
  long line = 1;
  long column = 1;
  long matches = 0;
};

void collect(Slot& slot, const Settings& settings, Position& position) {
  while (!slot.stream.ready()) std::this_thread::yield();
  int* next = slot.starts.data();
  int* const end = next + slot.count[0];
  std::sort(next, end);
  const int possible_starts = slot.size - static_cast<int>(settings.pattern.size()) + 1;
  for (int i = 0; i < possible_starts && position.matches != settings.max; ++i) {
    if (next != end && *next == i) {
      std::cout << position.line << ':' << position.column << '\n' << std::flush;
      ++position.matches;
      ++next;
    }
    position.line += slot.text[i] == '\n';
    position.column = slot.text[i] == '\n' ? 1 : position.column + 1;
  }
}

void search(std::istream& input, const Settings& settings) {
  HOSTSIDE_CHECK(cudaSetDevice(settings.device));
  const hostside::DeviceBuffer<char> pattern{std::span<const char>(settings.pattern)};
  const int length = pattern.size();
  std::array<Slot, 3> slots{Slot(settings.chunk), Slot(settings.chunk), Slot(settings.chunk)};
  clear<<<1, 1>>>(slots[0].cursor.data());
  HOSTSIDE_CHECK(cudaGetLastError());
  HOSTSIDE_CHECK(cudaDeviceSynchronize());

  Position position;
  std::string window;
  long queued = 0;
  long collected = 0;
  while (position.matches != settings.max) {
    std::string fresh(settings.chunk, '\0');
    input.read(fresh.data(), settings.chunk);
    if (input.bad()) throw std::runtime_error("cannot read the file");
    if (input.gcount() == 0) break;
    window.append(fresh, 0, input.gcount());

    Slot& slot = slots[queued++ % 3];
    slot.size = window.copy(slot.text.data(), window.size());
    if (slot.size >= length) window.erase(0, slot.size - length + 1);
    const cudaStream_t stream = slot.stream.get();
    clear<<<1, 1, 0, stream>>>(slot.cursor.data());
    HOSTSIDE_CHECK(cudaGetLastError());
    find<<<(slot.size + 255) / 256, 256, 0, stream>>>(
        slot.text.device_data(), slot.size, pattern.data(), length, settings.fold,
        slot.cursor.data(), slot.starts.device_data());
    HOSTSIDE_CHECK(cudaGetLastError());
    HOSTSIDE_CHECK(
        cuMemcpyDtoHAsync(slot.count.data(), slot.cursor.address(), sizeof(int), stream));
    if (queued - collected == 3) collect(slots[collected++ % 3], settings, position);
  }
  while (collected < queued) collect(slots[collected++ % 3], settings, position);
  std::cout << "matches: " << position.matches << '\n';
}

long number(const char* word, long least, long most) {
  const std::string text = word == nullptr ? "" : word;
  const bool digits = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  const long value = digits ? std::stol(text) : -1;
  if (value < least || value > most) throw std::runtime_error("bad number: " + text);
  return value;
}

int main(int argc, char** argv) try {
  if (argc < 3) throw std::runtime_error("give a pattern and a file");
  Settings settings{.pattern = argv[1]};
  if (settings.pattern.empty() || settings.pattern.size() > 200 ||
      settings.pattern.find('\n') != std::string::npos) {
    throw std::runtime_error("bad pattern");
  }
  for (int i = 3; i < argc; ++i) {
    const std::string option = argv[i];
    if (option == "--chunk") {
      settings.chunk = number(argv[++i], 1, 4000000);
    } else if (option == "--max") {
      settings.max = number(argv[++i], 1, 1000000000);
    } else if (option == "--device") {
      settings.device = number(argv[++i], 0, 1000);
    } else if (option == "--ignore-case") {
      settings.fold = true;
    } else {
      throw std::runtime_error("unknown option " + option);
    }
  }
  const std::string path = argv[2];
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot open " + path);
  search(path == "-" ? std::cin : file, settings);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
