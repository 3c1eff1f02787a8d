// No copies and no atomics: the kernels use pinned host memory, one thread
// counts each level, and the second kernel looks the new levels up in a table.

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstring>
#include <vector>

struct Table {
  unsigned char level[256];
};

__global__ void count_one_level(int* counts, const unsigned char* pixels, int size) {
  const unsigned level = blockIdx.x * blockDim.x + threadIdx.x;
  int count = 0;
  for (int i = 0; i < size; ++i) count += pixels[i] == level ? 1 : 0;
  counts[level] = count;
}

__global__ void look_up(unsigned char* pixels, int width, Table table) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x < width) pixels[blockIdx.y * width + x] = table.level[pixels[blockIdx.y * width + x]];
}

/// Also takes the one character after the number. Gives -1 if there is no number.
int next_number(std::FILE* file) {
  int c = std::fgetc(file);
  for (bool in_comment = false; c != EOF; c = std::fgetc(file)) {
    in_comment = c == '#' || (in_comment && c != '\n');
    if (!in_comment && std::isspace(c) == 0) break;
  }
  if (std::isdigit(c) == 0) return -1;
  int number = 0;
  for (; std::isdigit(c) != 0 && number < 100000; c = std::fgetc(file)) {
    number = number * 10 + c - '0';
  }
  return c == EOF || std::isspace(c) != 0 ? number : -1;
}

bool load(std::FILE* file, int& width, int& height, std::vector<unsigned char>& pixels) {
  if (std::fgetc(file) != 'P') return false;
  const int format = next_number(file);
  width = next_number(file);
  height = next_number(file);
  if ((format != 2 && format != 5) || next_number(file) != 255) return false;
  if (width < 1 || width > 16384 || height < 1 || height > 16384) return false;
  for (int i = 0; i < width * height; ++i) {
    const int level = format == 2 ? next_number(file) : std::fgetc(file);
    if (level < 0 || level > 255) return false;
    pixels.push_back(level);
  }
  return true;
}

bool has_run() {
  return cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}

int complain(const char* problem) {
  std::fprintf(stderr, "%s\n", problem);
  return 4;
}

int main(int argc, char** argv) {
  std::FILE* file = argc == 3 ? std::fopen(argv[1], "rb") : nullptr;
  if (file == nullptr) return complain("give an input that exists, and an output");
  int width = 0;
  int height = 0;
  std::vector<unsigned char> pixels;
  const bool is_loaded = load(file, width, height, pixels);
  std::fclose(file);
  if (!is_loaded) return complain("bad input");

  const int size = width * height;
  int* counts = nullptr;
  if (cudaMallocHost(&counts, 256 * sizeof(int) + size) != cudaSuccess) return complain("no GPU");
  auto* const mapped = reinterpret_cast<unsigned char*>(counts + 256);
  std::memcpy(mapped, pixels.data(), size);
  count_one_level<<<8, 32>>>(counts, mapped, size);
  if (!has_run()) return complain("counting failed");

  int low = -1;
  int high = 0;
  for (int level = 0, below = 0; level < 256; below += counts[level++]) {
    if (size - below > size / 100) high = level;
    if (low < 0 && below + counts[level] > size / 100) low = level;
  }
  Table table{};
  for (int level = 0; level < 256; ++level) {
    const int inside = std::max(low, std::min(level, high));
    table.level[level] = low == high ? level : (inside - low) * 255 / (high - low);
  }
  look_up<<<dim3(width / 32 + 1, height), 32>>>(mapped, width, table);
  if (!has_run()) return complain("stretching failed");
  std::memcpy(pixels.data(), mapped, size);
  cudaFreeHost(counts);

  file = std::fopen(argv[2], "wb");
  if (file == nullptr) return complain("cannot create the output");
  std::fprintf(file, "P5\n%d %d\n255\n", width, height);
  const bool is_written = std::fwrite(pixels.data(), size, 1, file) == 1;
  if (std::fclose(file) != 0 || !is_written) return complain("cannot write the output");
  std::printf("%d x %d pixels, low %d, high %d\n", width, height, low, high);
}
