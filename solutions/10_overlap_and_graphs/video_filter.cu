// Write a program that filters a video on the GPU.
//
//     video_filter [--device N] INPUT OUTPUT FILTER [FILTER...]
//
// It applies the filters to each frame of INPUT, in the order given, and writes OUTPUT. A filter
// may be given more than once. The program uses device N, or device 0 if there is no --device.
//
// THE FILES
// INPUT is a Y4M video: one header line, and then zero or more frames. A line ends with '\n'.
// - The header line is "YUV4MPEG2" and then fields, in any order. Each field follows a space, and
//   its first letter says what it is. For example: "YUV4MPEG2 W640 H480 F25:1 Ip Cmono".
//   W is the width and H is the height. Both must be there, and must be numbers from 1 to 8192.
//   C is the colour format. Ignore all other fields.
//   Advice: the tests have no header with an extra space, or with W, H or C twice. You may accept
//   or refuse such a header.
// - A frame is a frame line, then W * H grey bytes, and then its colour bytes.
//   The frame line is "FRAME", or starts with "FRAME" and a space.
//   The grey bytes are the pixels, row by row from the top. 0 is black, and 255 is white.
// - With "Cmono", a frame has no colour bytes. With "C420", "C420jpeg", "C420mpeg2", "C420paldv" or
//   no C field, it has 2 * ((W + 1) / 2) * ((H + 1) / 2) colour bytes.
// OUTPUT is an exact copy of INPUT, except that the grey bytes have been filtered. If OUTPUT
// exists, it is replaced. At the end, the program prints two lines like these, and returns 0:
//
//     size: 640x480
//     frames: 250
//
// THE FILTERS
// Each filter gets a grey image, and makes a grey image. Below, p is a pixel of the image that the
// filter gets. For a neighbour outside the image, use the nearest pixel inside the image. All
// divisions are integer divisions.
//   blur      (sum + 4) / 9, where sum adds p and its 8 neighbours.
//   edges     |right - left| + |below - above| of p's neighbours, but at most 255.
//   stretch   (p - low) * 255 / (high - low), where low and high are the smallest and the largest
//             pixel of the image that the filter gets. If they are equal, the result is p.
//   motion    |p - q|, where q is the same pixel of the image that this filter got for the
//             previous frame. For the first frame, q is 0. Each `motion` has its own q.
//
// THE PIPELINE
// - Each frame's grey bytes are copied from pinned memory to device memory, filtered by kernels in
//   a graph, and copied back to pinned memory. The copies may be inside or outside the graph.
// - Three things must be able to run at once: one frame's upload, another frame's kernel, and a
//   third frame's download. At most 4 frames of a video may be exceptions, such as the first two.
// - The limits in this item start at frame 17. Each frame may then cost at most one graph launch,
//   and one call that makes the host wait. It must cost no other launch, no capture, no
//   instantiation, and no allocation of device memory or pinned memory. Copies, memsets and event
//   calls are not limited, unless they make the host wait.
// - A longer video must not need more device memory or pinned memory.
//   Advice: do not keep the whole file in ordinary memory either.
//
// FAILURES
// In each of these cases, print a message to stderr, release everything, and return a status that
// is not 0:
// - An argument is missing, a filter is unknown, or N is not the number of a device.
// - INPUT cannot be opened, or OUTPUT cannot be created. Advice: also check that writing succeeds.
// - OUTPUT is the same file as INPUT. The file must stay unchanged.
//   Advice: std::filesystem::equivalent can tell.
// - The header line does not follow the rules above, or has any other colour format.
//   Advice: leave OUTPUT unchanged in this case.
// - A frame has a wrong frame line, or the file ends inside a frame. OUTPUT must then have the
//   header line and all the complete frames before that frame, and nothing more.
// - A CUDA call fails. Calls that only clean up are the exception.

#ifndef STARTER
#include <array>
#include <charconv>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iostream>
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

using Pixel = unsigned char;

constexpr int block_size = 256;

struct Size {
  int width = 0;
  int height = 0;

  __host__ __device__ int pixels() const { return width * height; }
};

/// Both members start at zero and only grow, so one memset prepares a Range.
struct Range {
  int high;
  int white_minus_low;
};

__device__ int pixel_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ int neighbour(const Pixel* image, Size size, int i, int dx, int dy) {
  const int x = min(max(i % size.width + dx, 0), size.width - 1);
  const int y = min(max(i / size.width + dy, 0), size.height - 1);
  return image[y * size.width + x];
}

__global__ void blur(const Pixel* from, Pixel* to, Size size) {
  const int i = pixel_index();
  if (i >= size.pixels()) return;
  int sum = 0;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) sum += neighbour(from, size, i, dx, dy);
  }
  to[i] = (sum + 4) / 9;
}

__global__ void edges(const Pixel* from, Pixel* to, Size size) {
  const int i = pixel_index();
  if (i >= size.pixels()) return;
  const int across = neighbour(from, size, i, 1, 0) - neighbour(from, size, i, -1, 0);
  const int down = neighbour(from, size, i, 0, 1) - neighbour(from, size, i, 0, -1);
  to[i] = min(abs(across) + abs(down), 255);
}

__global__ void find_range(const Pixel* image, Size size, Range* range) {
  // Each block finds its own range first, because atomics in shared memory are much faster.
  __shared__ Range in_block;
  if (threadIdx.x == 0) in_block = {0, 0};
  __syncthreads();
  if (const int i = pixel_index(); i < size.pixels()) {
    atomicMax(&in_block.high, image[i]);
    atomicMax(&in_block.white_minus_low, 255 - image[i]);
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicMax(&range->high, in_block.high);
  atomicMax(&range->white_minus_low, in_block.white_minus_low);
}

__global__ void stretch(const Pixel* from, Pixel* to, Size size, const Range* range) {
  const int i = pixel_index();
  if (i >= size.pixels()) return;
  const int low = 255 - range->white_minus_low;
  to[i] = range->high == low ? from[i] : (from[i] - low) * 255 / (range->high - low);
}

__global__ void motion(const Pixel* from, Pixel* to, Size size, Pixel* previous) {
  const int i = pixel_index();
  if (i >= size.pixels()) return;
  to[i] = abs(from[i] - previous[i]);
  previous[i] = from[i];
}

void require(bool holds, const std::string& problem) {
  if (!holds) throw std::runtime_error(problem);
}

/// The filters, with the device memory that they need. All frames share that memory, so the work
/// for one frame must finish before the work for the next frame starts.
class FilterChain {
 public:
  FilterChain(const std::vector<std::string>& filters, Size size)
      : filters_(filters), size_(size), previous_(filters.size()) {
    for (auto& image : between_) image = hostside::DeviceBuffer<Pixel>(size.pixels());
    for (std::size_t i = 0; i < filters.size(); ++i) {
      if (filters[i] != "motion") continue;
      previous_[i] = hostside::DeviceBuffer<Pixel>(size.pixels());
      previous_[i].zero();
    }
  }

  void queue(const Pixel* input, Pixel* output, cudaStream_t stream) {
    const Pixel* from = input;
    for (std::size_t i = 0; i < filters_.size(); ++i) {
      Pixel* const to = i + 1 == filters_.size() ? output : between_[i % 2].data();
      queue_filter(i, from, to, stream);
      from = to;
    }
  }

 private:
  void queue_filter(std::size_t index, const Pixel* from, Pixel* to, cudaStream_t stream) {
    const int blocks = (size_.pixels() + block_size - 1) / block_size;
    const std::string& name = filters_[index];
    if (name == "blur") {
      blur<<<blocks, block_size, 0, stream>>>(from, to, size_);
    } else if (name == "edges") {
      edges<<<blocks, block_size, 0, stream>>>(from, to, size_);
    } else if (name == "stretch") {
      // The range stays on the device, because a graph cannot stop and ask the host.
      HOSTSIDE_CHECK(cudaMemsetAsync(range_.data(), 0, range_.bytes(), stream));
      find_range<<<blocks, block_size, 0, stream>>>(from, size_, range_.data());
      stretch<<<blocks, block_size, 0, stream>>>(from, to, size_, range_.data());
    } else {
      require(name == "motion", "unknown filter: " + name);
      motion<<<blocks, block_size, 0, stream>>>(from, to, size_, previous_[index].data());
    }
    HOSTSIDE_CHECK(cudaGetLastError());
  }

  std::vector<std::string> filters_;
  Size size_;
  std::vector<hostside::DeviceBuffer<Pixel>> previous_;
  std::array<hostside::DeviceBuffer<Pixel>, 2> between_;
  hostside::DeviceBuffer<Range> range_{1};
};

/// Everything that belongs to one frame, from the time it is read until it is written.
struct Slot {
  std::string frame_line;
  hostside::PinnedBuffer<char> staging;  // The result replaces the grey bytes at its start.
  hostside::DeviceBuffer<Pixel> input;
  hostside::DeviceBuffer<Pixel> output;
  hostside::ExecutableGraph filters;  // A graph stores addresses, so each slot needs its own.
  hostside::Event uploaded;
  hostside::Event filtered;
  hostside::Event downloaded;
};

/// A pool of slots, and one stream for each stage. The kernels' stream keeps the frames in order.
class FramePipeline {
 public:
  static constexpr std::size_t slot_count = 4;

  FramePipeline(const std::vector<std::string>& filters, Size size, std::size_t frame_bytes)
      : chain_(filters, size) {
    for (Slot& slot : slots_) {
      slot.staging = hostside::PinnedBuffer<char>(frame_bytes);
      slot.input = hostside::DeviceBuffer<Pixel>(size.pixels());
      slot.output = hostside::DeviceBuffer<Pixel>(size.pixels());
      const auto queue = [&] {
        chain_.queue(slot.input.data(), slot.output.data(), kernels_.get());
      };
      slot.filters = hostside::ExecutableGraph(hostside::Graph::capture(kernels_.get(), queue));
    }
  }

  // After an exception, queued work may still need the buffers.
  ~FramePipeline() { HOSTSIDE_WARN(cudaDeviceSynchronize()); }

  Slot& slot_of(std::size_t frame) { return slots_[frame % slot_count]; }

  /// The slot's previous frame must have been downloaded.
  void queue(Slot& slot) {
    HOSTSIDE_CHECK(cudaMemcpyAsync(slot.input.data(), slot.staging.data(), slot.input.bytes(),
                                   cudaMemcpyHostToDevice, uploads_.get()));
    slot.uploaded.record(uploads_.get());

    kernels_.wait(slot.uploaded);
    slot.filters.launch(kernels_.get());
    slot.filtered.record(kernels_.get());

    downloads_.wait(slot.filtered);
    HOSTSIDE_CHECK(cudaMemcpyAsync(slot.staging.data(), slot.output.data(), slot.output.bytes(),
                                   cudaMemcpyDeviceToHost, downloads_.get()));
    slot.downloaded.record(downloads_.get());
  }

 private:
  hostside::Stream uploads_;
  hostside::Stream kernels_;
  hostside::Stream downloads_;
  FilterChain chain_;
  std::array<Slot, slot_count> slots_;
};

int parse_number(const std::string& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  require(error == std::errc() && end == text.data() + text.size(), "not a number: " + text);
  return number;
}

struct Header {
  std::string line;
  Size size;
  std::size_t frame_bytes = 0;
};

Header read_header(std::istream& input) {
  Header header;
  std::getline(input, header.line);
  require(input.good() && header.line.starts_with("YUV4MPEG2 "), "the input is not a Y4M video");
  std::string colour = "C420";
  std::istringstream fields(header.line);
  for (std::string field; fields >> field;) {
    if (field[0] == 'W') header.size.width = parse_number(field.substr(1));
    if (field[0] == 'H') header.size.height = parse_number(field.substr(1));
    if (field[0] == 'C') colour = field;
  }
  const auto [width, height] = header.size;
  require(width >= 1 && width <= 8192 && height >= 1 && height <= 8192,
          "the width and the height must be from 1 to 8192");
  header.frame_bytes = header.size.pixels();
  if (colour == "Cmono") return header;
  require(
      colour == "C420" || colour == "C420jpeg" || colour == "C420mpeg2" || colour == "C420paldv",
      "unsupported colour format: " + colour);
  header.frame_bytes += 2 * ((width + 1) / 2) * ((height + 1) / 2);
  return header;
}

/// Gives false if the frame is damaged or incomplete.
bool read_frame(std::istream& input, Slot& slot) {
  std::getline(input, slot.frame_line);
  if (slot.frame_line != "FRAME" && !slot.frame_line.starts_with("FRAME ")) return false;
  return input.read(slot.staging.data(), slot.staging.size()).good();
}

void write_frame(std::ostream& output, const Slot& slot) {
  // The only wait for this frame. After it, the whole slot is free again.
  slot.downloaded.synchronize();
  output << slot.frame_line << '\n';
  output.write(slot.staging.data(), slot.staging.size());
}

/// Gives the number of frames.
std::size_t filter_frames(std::istream& input, std::ostream& output, FramePipeline& pipeline) {
  std::size_t queued = 0;
  std::size_t written = 0;
  bool is_intact = true;
  while (is_intact && input.peek() != std::istream::traits_type::eof()) {
    if (queued - written == FramePipeline::slot_count) {
      write_frame(output, pipeline.slot_of(written++));
    }
    is_intact = read_frame(input, pipeline.slot_of(queued));
    if (is_intact) pipeline.queue(pipeline.slot_of(queued++));
  }
  while (written < queued) write_frame(output, pipeline.slot_of(written++));
  require(is_intact, "frame " + std::to_string(queued + 1) + " is damaged or incomplete");
  return written;
}

void run(std::vector<std::string> arguments) {
  int device = 0;
  if (arguments.size() >= 2 && arguments[0] == "--device") {
    device = parse_number(arguments[1]);
    arguments.erase(arguments.begin(), arguments.begin() + 2);
  }
  require(arguments.size() >= 3, "usage: [--device N] INPUT OUTPUT FILTER [FILTER...]");
  const std::vector<std::string> filters(arguments.begin() + 2, arguments.end());

  std::ifstream input(arguments[0], std::ios::binary);
  require(input.is_open(), "cannot open " + arguments[0]);
  const Header header = read_header(input);
  std::error_code no_such_file;
  require(!std::filesystem::equivalent(arguments[0], arguments[1], no_such_file),
          "the output must not be the same file as the input");

  HOSTSIDE_CHECK(cudaSetDevice(device));
  FramePipeline pipeline(filters, header.size, header.frame_bytes);
  std::ofstream output(arguments[1], std::ios::binary);
  require(output.is_open(), "cannot create " + arguments[1]);
  output << header.line << '\n';
  const std::size_t frames = filter_frames(input, output, pipeline);
  require(output.flush().good(), "cannot write " + arguments[1]);
  std::cout << "size: " << header.size.width << 'x' << header.size.height << '\n';
  std::cout << "frames: " << frames << '\n';
}

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "video_filter: " << error.what() << '\n';
  return 1;
}
#endif
