// Write a tool that improves a grey photo with low contrast:
//
//     stretch_contrast INPUT.pgm OUTPUT.pgm
//
// The input
// - It is a PGM file. Its header has four fields: P2 or P5, the width, the height, and 255.
// - The width and the height are from 1 to 16384.
// - White space (spaces, tabs, \r and \n) separates the fields. Between two fields there can also
//   be comments. A comment starts with # after white space, and goes to the end of its line.
// - After 255 comes exactly one white-space character, and then the pixels, row after row.
// - In a P5 file, each pixel is one byte. In a P2 file, each pixel is a decimal number from 0 to
//   255, with any white space between the numbers. A pixel's value is called its level.
// - Anything after the last pixel is ignored.
//
// The calculation, all in integers
// - Let `skip` be the number of pixels divided by 100, rounded down.
// - `low` is the lowest level such that more than `skip` pixels have that level or a lower one.
// - `high` is the highest level such that more than `skip` pixels have that level or a higher one.
// - In other words: imagine the pixels sorted from dark to bright, and numbered from 0. `low` is
//   the level of pixel number `skip`. `high` is the same, with the pixels sorted from bright to
//   dark.
// - A level below `low` becomes 0, and a level above `high` becomes 255. Any other level becomes
//   (level - low) * 255 / (high - low), rounded down.
// - But if `low` equals `high`, no pixel changes.
// - One kernel counts the pixels of each level, and another kernel calculates the new pixels. The
//   host may find `low` and `high` from the counts.
//
// The output
// - OUTPUT.pgm is always a P5 file, and replaces any old file of that name. For an image that is 64
//   wide and 48 high, it has exactly the header "P5\n64 48\n255\n", and then the pixels.
// - The program prints one line on stdout, in this form, and its exit status is 0:
//
//       64 x 48 pixels, low 97, high 150
//
// Failures
// - After any failure, the program prints a message on stderr, and its exit status is not 0.
// - These are failures: a wrong number of arguments; an input that is missing, too short, or not as
//   described above; an output that cannot be opened or completely written, for example because
//   the disk is full; a CUDA call or a launch that fails.
// - If the input is bad, the program does not create or change OUTPUT.pgm.
// - The program frees its device memory before it exits, except after a failure of CUDA.

#ifndef STARTER
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

constexpr int level_count = 256;
constexpr int max_side = 16384;
constexpr int threads = 256;

struct Image {
  int width = 0;
  int height = 0;
  std::vector<unsigned char> pixels;
};

struct Range {
  int low = 0;
  int high = level_count - 1;
};

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "stretch_contrast: %s\n", message.c_str());
  std::exit(1);
}

void check(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

int read_number(std::istream& file, int least, int most, const std::string& name) {
  int number = 0;
  if (!(file >> number) || number < least || number > most) fail(name + " is missing or not valid");
  return number;
}

int read_field(std::istream& file, int least, int most, const std::string& name) {
  std::string comment;
  while ((file >> std::ws).peek() == '#') std::getline(file, comment);
  return read_number(file, least, most, name);
}

Image read_pgm(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot open " + path);
  std::string format;
  file >> format;
  if (format != "P2" && format != "P5") fail(path + " is not a PGM file");

  Image image;
  image.width = read_field(file, 1, max_side, "the width");
  image.height = read_field(file, 1, max_side, "the height");
  read_field(file, 255, 255, "the field 255");
  // Only one character: the first pixel of a P5 file can have the value of a space.
  if (std::isspace(file.get()) == 0) fail("the header does not end with white space");

  const int count = image.width * image.height;
  image.pixels.resize(count);
  if (format == "P2") {
    for (unsigned char& pixel : image.pixels) pixel = read_number(file, 0, 255, "a pixel");
  } else if (!file.read(reinterpret_cast<char*>(image.pixels.data()), count)) {
    fail(path + " has too few pixels");
  }
  return image;
}

void write_pgm(const std::string& path, const Image& image) {
  std::ofstream file(path, std::ios::binary);
  file << "P5\n" << image.width << ' ' << image.height << "\n255\n";
  const int count = image.width * image.height;
  file.write(reinterpret_cast<const char*>(image.pixels.data()), count);
  // A full disk may show only when the last bytes are written.
  file.close();
  if (!file) fail("cannot write " + path);
}

__global__ void count_levels(int* histogram, const unsigned char* pixels, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&histogram[pixels[i]], 1);
}

__device__ int stretched(int level, Range range) {
  if (level < range.low) return 0;
  if (level > range.high) return 255;
  return (level - range.low) * 255 / (range.high - range.low);
}

__global__ void stretch(unsigned char* pixels, int count, Range range) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) pixels[i] = stretched(pixels[i], range);
}

int blocks_for(int count) { return (count + threads - 1) / threads; }

std::vector<int> make_histogram(const unsigned char* device_pixels, int count) {
  const std::size_t bytes = level_count * sizeof(int);
  int* device_histogram = nullptr;
  check(cudaMalloc(&device_histogram, bytes));
  check(cudaMemset(device_histogram, 0, bytes));
  count_levels<<<blocks_for(count), threads>>>(device_histogram, device_pixels, count);
  check(cudaGetLastError());
  std::vector<int> histogram(level_count);
  check(cudaMemcpy(histogram.data(), device_histogram, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(device_histogram));
  return histogram;
}

// There are only 256 counts, which is too little work for a kernel.
Range find_range(const std::vector<int>& histogram, int skip) {
  Range range;
  int darker = 0;
  while (darker + histogram[range.low] <= skip) darker += histogram[range.low++];
  int brighter = 0;
  while (brighter + histogram[range.high] <= skip) brighter += histogram[range.high--];
  return range;
}

// The pixels are copied to the device once, and both kernels use that copy.
Range stretch_on_gpu(Image& image) {
  const int count = image.width * image.height;
  unsigned char* device_pixels = nullptr;
  check(cudaMalloc(&device_pixels, count));
  check(cudaMemcpy(device_pixels, image.pixels.data(), count, cudaMemcpyHostToDevice));
  const Range range = find_range(make_histogram(device_pixels, count), count / 100);
  if (range.low < range.high) {
    stretch<<<blocks_for(count), threads>>>(device_pixels, count, range);
    check(cudaGetLastError());
    check(cudaMemcpy(image.pixels.data(), device_pixels, count, cudaMemcpyDeviceToHost));
  }
  check(cudaFree(device_pixels));
  return range;
}

int main(int argc, char** argv) {
  if (argc != 3) fail("usage: stretch_contrast INPUT.pgm OUTPUT.pgm");
  // No device memory exists while a file is read or written, so a bad file cannot cause a leak.
  Image image = read_pgm(argv[1]);
  const Range range = stretch_on_gpu(image);
  write_pgm(argv[2], image);
  std::printf("%d x %d pixels, low %d, high %d\n", image.width, image.height, range.low,
              range.high);
}
#endif
