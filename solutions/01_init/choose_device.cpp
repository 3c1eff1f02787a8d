// This code worked on a machine with one GPU, of compute capability 8.6. Then it told a user with a
// newer GPU that their GPU was too old. Fix the code.

#include <cuda.h>

/// A compute capability: 8.6 is {8, 6}.
struct Capability {
  int major = 0;
  int minor = 0;
};

/// Whether `have` is the same as `need`, or newer.
bool at_least(Capability have, Capability need) {
#ifdef STARTER
  // TODO: this is wrong for some pairs of capabilities. Make it right for all (about 2 lines).
  return have.major >= need.major && have.minor >= need.minor;
#else
  // Minor numbers start again with each major number. They matter only if the majors are equal.
  if (have.major != need.major) return have.major > need.major;
  return have.minor >= need.minor;
#endif
}

/// Given: reads one device's capability. The driver must have been started.
CUresult read_capability(int ordinal, Capability& capability) {
  CUdevice device = 0;
  CUresult status = cuDeviceGet(&device, ordinal);
  if (status != CUDA_SUCCESS) return status;
  status =
      cuDeviceGetAttribute(&capability.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  if (status != CUDA_SUCCESS) return status;
  return cuDeviceGetAttribute(&capability.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                              device);
}

/// Sets `chosen` to the ordinal of the newest device that is at least `need`.
///
/// - If several devices are equally new, chooses the lowest ordinal.
/// - If no device is new enough, `chosen` is -1 and the status is still CUDA_SUCCESS.
/// - If a call fails, returns that call's status.
CUresult choose_device(Capability need, int& chosen) {
  chosen = -1;
  int count = 0;
  CUresult status = cuInit(0);
  if (status == CUDA_SUCCESS) status = cuDeviceGetCount(&count);
  if (status != CUDA_SUCCESS) return status;

#ifndef STARTER
  Capability best;
#endif
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Capability candidate;
    status = read_capability(ordinal, candidate);
    if (status != CUDA_SUCCESS) return status;
    if (!at_least(candidate, need)) continue;

#ifdef STARTER
    // TODO: `chosen` must be the newest of the devices that are new enough (about 4 lines).
    chosen = ordinal;
    break;
#else
    // Only a newer device replaces the best one. So of two equal devices, the first one stays.
    if (chosen == -1 || !at_least(best, candidate)) {
      chosen = ordinal;
      best = candidate;
    }
#endif
  }
  return CUDA_SUCCESS;
}
