// Write image_formula, a command that applies formulas to an image.
//
//     image_formula [--device N] INPUT OUTPUT FORMULA...
//
//     image_formula in.ppm out.ppm "white - v"                        the negative
//     image_formula in.ppm out.ppm "(r + g + b) / 3" "v - at(1, 0)"   grey, and then its edges
//
// The program reads the image file INPUT, applies one or more formulas in order, and writes the
// file OUTPUT. If OUTPUT is "-", it writes the image to stdout, and nothing else there. INPUT and
// OUTPUT may be the same file. On success, the exit status is 0.
//
// FORMULAS
//
// A sample is one number of an image. A grey pixel has one sample. A colour pixel has three: red,
// green and blue. A formula is an expression in CUDA C++, which gives the new value of one sample.
// It may call CUDA's device functions, such as fabsf, and it may use these names:
//
//     float v              the old value of this sample
//     float r, g, b        the old samples of this pixel; in a grey image, all three are v
//     float white          the largest value that a sample of this image may have
//     int x, y             the column and the row of this pixel; (0, 0) is the top left pixel
//     int c                which sample this is: 0 for red or grey, 1 for green, 2 for blue
//     int width, height    the size of the image, in pixels
//     float at(dx, dy)     the old sample c of the pixel (x + dx, y + dy); dx and dy are ints
//
// For a pixel outside the image, `at` uses the nearest pixel inside. This is true for every dx and
// dy, even for the largest int. "Old" means before this formula: each formula sees the finished
// image of the previous formula.
//
// After each formula, its result becomes a sample. Convert the result to float, and round it to the
// nearest whole number, as `roundf` does: 2.5 becomes 3. A result below 0 becomes 0, a result above
// `white` becomes `white`, and NaN becomes 0.
//
// FILES
//
// INPUT is a PGM or PPM file. It starts with two characters that name its format:
//
//     P2  grey, text      P3  colour, text      P5  grey, binary      P6  colour, binary
//
// Three decimal numbers follow: `width`, `height` and `white`. `width` and `height` are from 1 to
// 16384, and `white` is from 1 to 255. Before each of these numbers, there is whitespace: one or
// more spaces, tabs, \r, \n or comments. A comment starts with # and ends with the next \n. It
// needs no space before it, so "P2#note\n3" is a valid start.
//
// The samples follow, row by row, and pixel by pixel in each row. No sample is larger than `white`.
// In a text file, the samples are decimal numbers with whitespace before each. In a binary file,
// exactly one whitespace character follows the number `white`, and then each sample is one byte.
// Ignore anything after the last sample.
//
// Advice: two cases are your choice, and are not tested. One is a comment between the number
// `white` and the last text sample. The other is a \r in the middle of a comment.
//
// OUTPUT has the same format, `width`, `height` and `white` as INPUT. Its header is like
// "P2\n640 480\n255\n". In a text file, each row is one line that ends with \n, with one space
// between its samples.
//
// THE GPU
//
// - Compile the formulas with NVRTC, and run them on device N. The default is device 0.
// - Load the PTX, because the simulator cannot run a cubin. If the load fails with
//   CUDA_ERROR_UNSUPPORTED_PTX_VERSION, load the cubin instead.
// - Divide a large image among many blocks, each with at least 32 threads.
// - Do not copy the image to the host between formulas. In each direction, the program may copy at
//   most 4 bytes for each sample, plus 4 KiB, however many formulas there are.
// - Free all memory, unload all modules, and release or destroy each context that you retained or
//   created. Do this after a failure too. You may use cudaSetDevice, which needs no release.
//
// FAILURES
//
// These are failures: wrong arguments, a device that does not exist, an INPUT that is missing or
// breaks the rules above, an OUTPUT that cannot be created, a formula that does not compile, and a
// failed CUDA call. After a failure, print a message to stderr, and end with a status that is not
// 0. Print nothing to stdout, and do not create or change OUTPUT. A failed call that only releases
// something does not have to count as a failure: a warning is enough.
//
// If a formula does not compile, the message includes the compiler's whole log. It also says which
// formula is wrong, with words such as "formula 2" for the second. A warning is not a failure.
//
// Advice: this is a .cpp file, so it cannot use <<<>>>. Its kernel is a string. You may use the
// classes in common/cuda. You may copy any code from runtime_compilation.cpp, including the given
// functions `check`, `fetch` and `architecture_option`.

#ifndef STARTER
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <cctype>
#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/device_buffer.hpp"
#include "common/cuda/module.hpp"

namespace {

// Image files

struct Image {
  std::string format;
  int width = 0;
  int height = 0;
  int white = 0;
  std::vector<unsigned char> samples;

  [[nodiscard]] bool is_text() const { return format == "P2" || format == "P3"; }
  [[nodiscard]] int channels() const { return format == "P3" || format == "P6" ? 3 : 1; }
};

int read_number(std::istream& in, const std::string& what, int lowest, int highest) {
  while ((in >> std::ws).peek() == '#') {
    in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  int number = 0;
  if (!(in >> number) || number < lowest || number > highest) {
    throw std::runtime_error(what + " must be a number from " + std::to_string(lowest) + " to " +
                             std::to_string(highest));
  }
  return number;
}

int read_binary_sample(std::istream& in, int white) {
  const int sample = in.get();
  if (!in) throw std::runtime_error("the image ends before its last sample");
  if (sample > white) throw std::runtime_error("a sample is larger than white");
  return sample;
}

Image read_image(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) throw std::runtime_error("cannot open " + path);
  Image image;
  image.format.resize(2);
  in.read(image.format.data(), 2);
  if (!image.is_text() && image.format != "P5" && image.format != "P6") {
    throw std::runtime_error(path + " is not a PGM or PPM file");
  }
  image.width = read_number(in, "the width", 1, 16384);
  image.height = read_number(in, "the height", 1, 16384);
  image.white = read_number(in, "white", 1, 255);
  // Skip only one character. The first binary sample may have the same value as a space.
  if (!std::isspace(in.get())) throw std::runtime_error("whitespace must follow the header");

  const int count = image.width * image.height * image.channels();
  for (int i = 0; i < count; ++i) {
    image.samples.push_back(image.is_text() ? read_number(in, "each sample", 0, image.white)
                                            : read_binary_sample(in, image.white));
  }
  return image;
}

void write_image(const Image& image, std::ostream& out) {
  out << image.format << '\n' << image.width << ' ' << image.height << '\n' << image.white << '\n';
  if (image.is_text()) {
    const std::size_t row_length = image.samples.size() / image.height;
    for (std::size_t i = 0; i < image.samples.size(); ++i) {
      out << int{image.samples[i]} << ((i + 1) % row_length == 0 ? '\n' : ' ');
    }
  } else {
    out.write(reinterpret_cast<const char*>(image.samples.data()), std::ssize(image.samples));
  }
  if (!out.flush()) throw std::runtime_error("cannot write the output");
}

// From a formula to a module

// The names that a formula may use are the parameters of `evaluate`. Its body is added later.
constexpr const char* kernel_source = R"(
struct Neighbours {
  const unsigned char* samples;
  int width, height, channels, x, y, c;

  __device__ float operator()(int dx, int dy) const {
    // Limit dx and dy first, because x + dx can overflow.
    const int column = x + min(max(dx, -x), width - 1 - x);
    const int row = y + min(max(dy, -y), height - 1 - y);
    return samples[(row * width + column) * channels + c];
  }
};

__device__ float evaluate(float v, float r, float g, float b, float white, int x, int y, int c,
                          int width, int height, Neighbours at);

extern "C" __global__ void apply(const unsigned char* before, unsigned char* after, int width,
                                 int height, int channels, int white) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= width * height * channels) return;
  const int c = i % channels;
  const int x = i / channels % width;
  const int y = i / channels / width;
  const unsigned char* pixel = before + i - c;
  const Neighbours at{before, width, height, channels, x, y, c};
  const float result = evaluate(before[i], pixel[0], pixel[channels / 2], pixel[channels - 1],
                                white, x, y, c, width, height, at);
  // If one argument of fmaxf is NaN, fmaxf returns the other.
  after[i] = roundf(fminf(fmaxf(result, 0), white));
}

__device__ float evaluate(float v, float r, float g, float b, float white, int x, int y, int c,
                          int width, int height, Neighbours at) {
)";

std::string source_for(const std::string& formula, const std::string& name) {
  // After #line, the compiler's log gives positions in the formula, and not in our source.
  return std::string(kernel_source) + "return (\n#line 1 \"" + name + "\"\n" + formula + "\n); }";
}

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

std::string fetch(nvrtcProgram program, auto get_size, auto get_bytes) {
  std::size_t size = 0;
  check_nvrtc(get_size(program, &size));
  std::string bytes(size, '\0');
  check_nvrtc(get_bytes(program, bytes.data()));
  return bytes;
}

// The device's architecture, or the nearest lower one that NVRTC knows.
std::string architecture_option(int device) {
  int major = 0;
  int minor = 0;
  HOSTSIDE_CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
  HOSTSIDE_CHECK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device));
  int count = 0;
  check_nvrtc(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check_nvrtc(nvrtcGetSupportedArchs(known.data()));
  while (known.size() > 1 && known.back() > major * 10 + minor) known.pop_back();
  return "-arch=sm_" + std::to_string(known.back());
}

hostside::Module load(nvrtcProgram program) {
  try {
    return hostside::Module(fetch(program, nvrtcGetPTXSize, nvrtcGetPTX));
  } catch (const hostside::CudaError& error) {
    if (error.code() != CUDA_ERROR_UNSUPPORTED_PTX_VERSION) throw;
    return hostside::Module(fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN));
  }
}

hostside::Module compile(const std::string& formula, const std::string& name, const char* option) {
  const std::string source = source_for(formula, name);
  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  if (nvrtcCompileProgram(program, 1, &option) != NVRTC_SUCCESS) {
    const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    throw std::runtime_error(name + " does not compile:\n" + log);
  }
  return load(program);
}

std::vector<hostside::Module> compile_all(const std::vector<std::string>& formulas, int device) {
  const std::string architecture = architecture_option(device);
  std::vector<hostside::Module> modules;
  for (const std::string& formula : formulas) {
    const std::string name = "formula " + std::to_string(modules.size() + 1);
    modules.push_back(compile(formula, name, architecture.c_str()));
  }
  return modules;
}

// Running the formulas

void launch(CUfunction kernel, CUdeviceptr before, CUdeviceptr after, const Image& image) {
  int width = image.width;
  int height = image.height;
  int channels = image.channels();
  int white = image.white;
  void* arguments[] = {&before, &after, &width, &height, &channels, &white};
  constexpr unsigned block_size = 256;
  const unsigned grid_size = (image.samples.size() + block_size - 1) / block_size;
  HOSTSIDE_CHECK(
      cuLaunchKernel(kernel, grid_size, 1, 1, block_size, 1, 1, 0, nullptr, arguments, nullptr));
}

void apply_all(const std::vector<hostside::Module>& modules, Image& image) {
  // A formula reads its neighbours' old samples, so it must write to a second buffer.
  hostside::DeviceBuffer<unsigned char> before(image.samples);
  hostside::DeviceBuffer<unsigned char> after(image.samples.size());
  for (const hostside::Module& module : modules) {
    launch(module.function("apply"), before.address(), after.address(), image);
    before.swap(after);
  }
  before.download(image.samples);
}

// The command line

struct Command {
  int device = 0;
  std::string input;
  std::string output;
  std::vector<std::string> formulas;
};

Command parse_command(std::vector<std::string> words) {
  const char* const usage = "usage: image_formula [--device N] INPUT OUTPUT FORMULA...";
  int device = 0;
  if (words.size() >= 2 && words[0] == "--device") {
    std::istringstream number(words[1]);
    if (!(number >> device) || !number.eof()) throw std::runtime_error(usage);
    words.erase(words.begin(), words.begin() + 2);
  }
  if (words.size() < 3) throw std::runtime_error(usage);
  return {device, words[0], words[1], {words.begin() + 2, words.end()}};
}

void run(const Command& command) {
  Image image = read_image(command.input);
  // This also makes the device's primary context current, which the driver's calls need.
  HOSTSIDE_CHECK(cudaSetDevice(command.device));
  apply_all(compile_all(command.formulas, command.device), image);

  // Opening a file empties it. So open the output only when everything else has succeeded.
  if (command.output == "-") {
    write_image(image, std::cout);
  } else {
    std::ofstream file(command.output, std::ios::binary);
    if (!file) throw std::runtime_error("cannot create " + command.output);
    write_image(image, file);
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(parse_command({argv + 1, argv + argc}));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "image_formula: " << error.what() << '\n';
    return 1;
  }
}
#endif
