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

#ifdef STARTER
  // TODO: this code works only in the easiest case. Make all three points above true (about 6 more
  // lines).
  int count = 0;
  cuDeviceGetCount(&count);

  devices.resize(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    describe_device(ordinal, devices[ordinal]);
  }
#else
  // With no GPU, cuInit fails. cuDeviceGetCount never gives a count of zero.
  CUresult status = cuInit(0);
  if (status == CUDA_ERROR_NO_DEVICE) return CUDA_SUCCESS;
  if (status != CUDA_SUCCESS) return status;

  int count = 0;
  status = cuDeviceGetCount(&count);
  if (status != CUDA_SUCCESS) return status;

  // We fill a separate list, so that the caller's list stays empty if a later call fails.
  std::vector<DeviceInfo> found(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    const CUresult described = describe_device(ordinal, found[ordinal]);
    if (described != CUDA_SUCCESS) return described;
  }
  devices.swap(found);
#endif
  return CUDA_SUCCESS;
}
