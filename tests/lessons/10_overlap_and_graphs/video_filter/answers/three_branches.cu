// One stream, and one graph launch for each tick. The graph has three branches: it uploads one
// frame, filters the frame before it, and downloads the frame before that. The rows are pitched,
// the host memory is registered, and there is a 2D grid.

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/event.hpp"
#include "common/cuda/graph.hpp"
#include "common/cuda/host_registration.hpp"
#include "common/cuda/stream.hpp"

struct Image {
  unsigned char* data;
  std::size_t pitch;
  int width;
  int height;

  __device__ unsigned char& at(int x, int y) const {
    return data[min(max(y, 0), height - 1) * pitch + min(max(x, 0), width - 1)];
  }
};

__global__ void measure(Image from, unsigned* low, unsigned* high) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= from.width || y >= from.height) return;
  atomicMin(low, from.at(x, y));
  atomicMax(high, from.at(x, y));
}

__global__ void apply(char filter, Image from, Image to, Image state) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= from.width || y >= from.height) return;
  int value = from.at(x, y);
  if (filter == 'b') {
    int sum = 4;
    for (int i = 0; i < 9; ++i) sum += from.at(x + i % 3 - 1, y + i / 3 - 1);
    value = sum / 9;
  } else if (filter == 'e') {
    value = abs(from.at(x + 1, y) - from.at(x - 1, y)) + abs(from.at(x, y + 1) - from.at(x, y - 1));
  } else if (filter == 'm') {
    value = abs(value - state.at(x, y));
    state.at(x, y) = from.at(x, y);
  } else {
    const int* range = reinterpret_cast<const int*>(state.data);
    if (range[0] != range[1]) value = (value - range[0]) * 255 / (range[1] - range[0]);
  }
  to.at(x, y) = min(value, 255);
}

void require(bool holds, const char* problem) {
  if (!holds) throw std::runtime_error(problem);
}

int number_in(const std::string& text) {
  require(text.find_first_not_of("0123456789") == std::string::npos, "not a number");
  return std::stoi(text);
}

bool read_line(std::FILE* file, std::string& line) {
  line.clear();
  for (int letter = 0; (letter = std::fgetc(file)) != EOF;) {
    line += static_cast<char>(letter);
    if (letter == '\n') return true;
  }
  return false;
}

class Ticker {
 public:
  Ticker(const std::string& filters, int width, int height)
      : host(2 * static_cast<std::size_t>(width) * height),
        registration_(host),
        width_(width),
        height_(height) {
    const std::array inputs{black_image(), black_image()};
    const std::array outputs{black_image(), black_image()};
    std::vector<Image> states;
    std::vector<Image> results;
    for (std::size_t i = 0; i < filters.size(); ++i) {
      states.push_back(black_image());
      results.push_back(black_image());
    }
    for (int turn = 0; turn < 2; ++turn) {
      results.back() = outputs[turn];
      graphs_[turn].assign(hostside::Graph::capture(main_.get(), [&] {
        mark_.record(main_.get());
        for (const hostside::Stream& side : sides_) side.wait(mark_);
        HOSTSIDE_CHECK(cudaMemcpy2DAsync(inputs[turn].data, inputs[turn].pitch, host.data(), width,
                                         width, height, cudaMemcpyDefault, sides_[0].get()));
        HOSTSIDE_CHECK(cudaMemcpy2DAsync(&host[host.size() / 2], width, outputs[1 - turn].data,
                                         outputs[1 - turn].pitch, width, height, cudaMemcpyDefault,
                                         sides_[1].get()));
        for (std::size_t i = 0; i < filters.size(); ++i) {
          queue(filters[i], i == 0 ? inputs[1 - turn] : results[i - 1], results[i], states[i]);
        }
        for (const hostside::Stream& side : sides_) {
          mark_.record(side.get());
          main_.wait(mark_);
        }
      }));
    }
  }

  ~Ticker() { cudaStreamSynchronize(main_.get()); }

  void tick(int number) {
    graphs_[number % 2].launch(main_.get());
    main_.synchronize();
  }

  std::vector<unsigned char> host;  // The frame to upload, and then the downloaded frame.

 private:
  // The first tick filters a black image. Every filter leaves it black, so `motion` starts at 0.
  Image black_image() {
    Image image{nullptr, 0, width_, height_};
    const int row = std::max(width_, 8);
    HOSTSIDE_CHECK(cudaMallocPitch(&image.data, &image.pitch, row, height_));
    memory_.emplace_back(image.data, cudaFree);
    HOSTSIDE_CHECK(cudaMemset2DAsync(image.data, image.pitch, 0, row, height_, main_.get()));
    return image;
  }

  void queue(char filter, Image from, Image to, Image state) {
    const dim3 block(16, 4);
    const dim3 grid((width_ + 15) / 16, (height_ + 3) / 4);
    if (filter == 's') {
      auto* range = reinterpret_cast<unsigned*>(state.data);
      HOSTSIDE_CHECK(cudaMemsetAsync(range, 255, sizeof(int), main_.get()));
      HOSTSIDE_CHECK(cudaMemsetAsync(range + 1, 0, sizeof(int), main_.get()));
      measure<<<grid, block, 0, main_.get()>>>(from, range, range + 1);
    }
    apply<<<grid, block, 0, main_.get()>>>(filter, from, to, state);
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  hostside::HostRegistration<unsigned char> registration_;
  int width_;
  int height_;
  std::vector<std::shared_ptr<void>> memory_;
  hostside::Stream main_;
  std::array<hostside::Stream, 2> sides_;
  hostside::Event mark_;
  std::array<hostside::ExecutableGraph, 2> graphs_;
};

std::shared_ptr<std::FILE> open_file(const char* name, const char* mode) {
  std::FILE* file = std::fopen(name, mode);
  require(file != nullptr, "cannot open a file");
  return {file, std::fclose};
}

int main(int argc, char** argv) try {
  const int first = argc > 2 && std::string(argv[1]) == "--device" ? 3 : 1;
  require(argc >= first + 3, "too few arguments");
  std::string filters;
  for (int i = first + 2; i < argc; ++i) {
    require(std::set<std::string>{"blur", "edges", "stretch", "motion"}.contains(argv[i]),
            "unknown filter");
    filters += argv[i][0];
  }
  const auto input = open_file(argv[first], "rb");
  require(!std::filesystem::exists(argv[first + 1]) ||
              !std::filesystem::equivalent(argv[first], argv[first + 1]),
          "same file");
  std::string header;
  require(read_line(input.get(), header) && header.starts_with("YUV4MPEG2 "), "not a Y4M video");
  std::map<char, std::string> fields{{'C', "420"}};
  for (std::size_t at = 10; at < header.size(); at = header.find_first_of(" \n", at) + 1) {
    fields[header[at]] = header.substr(at + 1, header.find_first_of(" \n", at) - at - 1);
  }
  const int width = number_in(fields['W']);
  const int height = number_in(fields['H']);
  require(std::min(width, height) > 0 && std::max(width, height) <= 8192, "bad size");
  require(
      std::set<std::string>{"mono", "420", "420jpeg", "420mpeg2", "420paldv"}.contains(fields['C']),
      "bad colour format");
  const std::size_t pixels = static_cast<std::size_t>(width) * height;
  const std::size_t colours = fields['C'] == "mono" ? 0 : (width + 1) / 2 * ((height + 1) / 2) * 2;

  if (first == 3) HOSTSIDE_CHECK(cudaSetDevice(number_in(argv[2])));
  const auto output = open_file(argv[first + 1], "wb");
  std::fputs(header.c_str(), output.get());
  Ticker ticker(filters, width, height);
  std::deque<std::array<std::string, 2>> waiting;
  int frames = 0;
  bool has_ended = false;
  std::string line;
  for (int tick = 0; !has_ended || !waiting.empty(); ++tick) {
    if (!has_ended) {
      std::string colour(colours, ' ');
      has_ended = !read_line(input.get(), line) ||
                  !(line == "FRAME\n" || line.starts_with("FRAME ")) ||
                  std::fread(ticker.host.data(), 1, pixels, input.get()) != pixels ||
                  std::fread(colour.data(), 1, colours, input.get()) != colours;
      if (!has_ended) waiting.push_back({line, colour});
    }
    ticker.tick(tick);
    if (tick < 2 || waiting.empty()) continue;
    std::fputs(waiting.front()[0].c_str(), output.get());
    std::fwrite(&ticker.host[pixels], 1, pixels, output.get());
    std::fwrite(waiting.front()[1].data(), 1, colours, output.get());
    waiting.pop_front();
    ++frames;
  }
  require(line.empty(), "a frame is damaged");
  std::printf("size: %dx%d\nframes: %d\n", width, height, frames);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
