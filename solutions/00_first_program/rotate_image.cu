// Turn an image by 90 degrees clockwise. The width and the height are swapped:
//
//     input, 3 wide and 2 high        output, 2 wide and 3 high
//
//         a b c                           d a
//         d e f                           e b
//                                         f c
//
// Both images are stored row after row. So in memory, "abcdef" becomes "daebfc".

/// The position in memory of the pixel in column `x` and row `y`.
#ifdef STARTER
///
/// Advice: a kernel cannot call this function yet. Change that, and use the function in the kernel.
int pixel_index(int x, int y, int width) { return y * width + x; }
#else
__device__ int pixel_index(int x, int y, int width) { return y * width + x; }
#endif

__global__ void rotate_kernel(unsigned char* output, const unsigned char* input, int width,
                              int height) {
#ifdef STARTER
  // TODO: move this thread's pixel to its new place (about 4 lines).
#else
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  // The top row becomes the right column. A row of the output has `height` pixels.
  output[pixel_index(height - 1 - y, x, height)] = input[pixel_index(x, y, width)];
#endif
}

/// Launches a kernel that writes the rotated `input` to `output`, and returns the launch's status.
///
/// - Both images are in device memory. `width` and `height` are those of `input`, from 1 to 4096.
/// - It changes no other memory.
/// - For a large image, the launch has more than one block, and each block has at least 32 threads.
cudaError_t rotate_image(unsigned char* output, const unsigned char* input, int width, int height) {
#ifdef STARTER
  // TODO: launch enough threads for every pixel (about 3 lines).
#else
  const dim3 block(16, 16);
  const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
  rotate_kernel<<<grid, block>>>(output, input, width, height);
#endif
  return cudaGetLastError();
}
