// Lesson 06 quotes the code that nvcc generates from this file.

__global__ void scale(float* values, float factor, int count) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) values[i] *= factor;
}

void run(float* values) { scale<<<4, 256>>>(values, 2.0f, 1000); }
