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
///
/// Advice: a kernel cannot call this function yet. Change that, and use the function in the kernel.
int pixel_index(int x, int y, int width) { return y * width + x; }

__global__ void rotate_kernel(unsigned char* output, const unsigned char* input, int width,
                              int height) {
  // TODO: move this thread's pixel to its new place (about 4 lines).
}

/// Launches a kernel that writes the rotated `input` to `output`, and returns the launch's status.
///
/// - Both images are in device memory. `width` and `height` are those of `input`, from 1 to 4096.
/// - It changes no other memory.
/// - For a large image, the launch has more than one block, and each block has at least 32 threads.
cudaError_t rotate_image(unsigned char* output, const unsigned char* input, int width, int height) {
  // TODO: launch enough threads for every pixel (about 3 lines).
  return cudaGetLastError();
}
