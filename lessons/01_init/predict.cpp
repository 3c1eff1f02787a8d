// Which of these six calls succeed? Write down your answer, and then run:
//
//     ./course run lessons/01_init/predict.cpp

#include <cuda.h>

#include <cstdio>

void show(const char* step, CUresult status) {
  const char* name = nullptr;
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS) name = "an unknown error";
  std::printf("%-32s %s\n", step, name);
}

int main() {
  int version = 0;
  int count = 0;
  CUdevice device = 0;

  show("1. ask for the driver's version", cuDriverGetVersion(&version));
  show("2. count the devices", cuDeviceGetCount(&count));
  show("3. start the driver", cuInit(0));
  show("4. start it again", cuInit(0));
  show("5. count the devices", cuDeviceGetCount(&count));
  show("6. get device number `count`", cuDeviceGet(&device, count));
}
