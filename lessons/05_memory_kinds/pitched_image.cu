// This code is right for an image that is 128 pixels wide. It is wrong for an image that is 100
// pixels wide. Fix it.

#include <cstddef>

#include "common/cuda/check.hpp"

/// An image in device memory. The code that receives an Image frees `pixels` with cudaFree.
struct Image {
  int* pixels;
  std::size_t pitch;  ///< Bytes from the start of one row to the start of the next.
  int width;
  int height;
};

/// Copies `host`, whose rows follow each other with no gaps, into a new image with the pitch that
/// CUDA chooses. Both sizes are at least 1. If a CUDA call fails, throws and leaks nothing.
Image upload_image(const int* host, int width, int height) {
  Image image{.pixels = nullptr, .pitch = 0, .width = width, .height = height};
  const std::size_t row_bytes = width * sizeof(int);
  HOSTSIDE_CHECK(cudaMallocPitch(&image.pixels, &image.pitch, row_bytes, height));
  try {
    // TODO: each row must arrive at the place that `image` describes (about 2 lines).
    HOSTSIDE_CHECK(cudaMemcpy(image.pixels, host, row_bytes * height, cudaMemcpyHostToDevice));
  } catch (...) {
    HOSTSIDE_WARN(cudaFree(image.pixels));
    throw;
  }
  return image;
}

// Each thread calculates the sum of one row, number y.
__global__ void add_up_rows(Image image, int* sums) {
  const int y = blockIdx.x * blockDim.x + threadIdx.x;
  if (y >= image.height) return;
  // TODO: `row` must point to the first pixel of row y, for any pitch (about 2 lines).
  const int* row = image.pixels + y * image.width;
  int sum = 0;
  for (int x = 0; x < image.width; ++x) sum += row[x];
  sums[y] = sum;
}

/// Queues a kernel that sets sums[y], in device memory, to the sum of row y. The image may have
/// any pitch that is a multiple of sizeof(int), and its padding may hold anything.
void sum_rows(const Image& image, int* sums) {
  add_up_rows<<<(image.height + 63) / 64, 64>>>(image, sums);
  HOSTSIDE_CHECK(cudaGetLastError());
}
