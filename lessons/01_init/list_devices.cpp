// List the GPUs of the machine that runs the program. The machine may have several GPUs, no GPU,
// or a broken driver.

#include <cuda.h>

#include <cstddef>
#include <string>
#include <vector>

struct DeviceInfo {
  std::string name;
  std::size_t memory_bytes = 0;
};

/// Given: fills in `info` for one device. The driver must have been started.
CUresult describe_device(int ordinal, DeviceInfo& info) {
  CUdevice device = 0;
  CUresult status = cuDeviceGet(&device, ordinal);
  if (status != CUDA_SUCCESS) return status;

  char name[256] = {};
  status = cuDeviceGetName(name, sizeof(name), device);
  if (status != CUDA_SUCCESS) return status;
  info.name = name;

  return cuDeviceTotalMem(&info.memory_bytes, device);
}

/// Replaces the contents of `devices` with one entry for each device, in order of ordinal.
///
/// - This may be the first CUDA code that the process runs.
/// - A machine with no GPU is not an error: the list is empty and the status is CUDA_SUCCESS.
/// - If a call fails in any other way, returns that call's status and leaves `devices` empty.
CUresult list_devices(std::vector<DeviceInfo>& devices) {
  devices.clear();

  // TODO: this code works only in the easiest case. Make all three points above true (about 6 more
  // lines).
  int count = 0;
  cuDeviceGetCount(&count);

  devices.resize(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    describe_device(ordinal, devices[ordinal]);
  }
  return CUDA_SUCCESS;
}
