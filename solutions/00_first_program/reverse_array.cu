// Welcome to Hostside. Each exercise is one file like this one. Read the comments, write your code
// at the TODO, save the file, and run ./course. You do not need a GPU.
//
// The lesson for this exercise is 1-a-kernel.md, in the same folder.

/// Writes the `count` elements of `input` to `output` in reverse order. So 1 2 3 becomes 3 2 1.
/// It changes no other memory.
__global__ void reverse_kernel(int* output, const int* input, int count) {
#ifdef STARTER
  // TODO: give this thread its part of the work (about 2 lines).
#else
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  // The last block can have more threads than there are elements left.
  if (i < count) output[i] = input[count - 1 - i];
#endif
}

/// Given: launches at least `count` threads. Both arrays are in device memory.
void reverse_array(int* output, const int* input, int count) {
  const int threads = 256;
  const int blocks = (count + threads - 1) / threads;
  reverse_kernel<<<blocks, threads>>>(output, input, count);
}
