// A program has two CUDA versions: the driver's and the toolkit's. Read both, and decide whether
// they are compatible.

#include <cuda.h>

/// CUDA 12.9 is {12, 9}.
struct Version {
  int major = 0;
  int minor = 0;
};

/// Unpacks a version number as CUDA writes it: 12090 is 12.9, and 13000 is 13.0.
Version decode_version(int number) {
#ifdef STARTER
  // TODO: return the major and the minor number (about 1 line).
  return {number, 0};
#else
  return {number / 1000, number % 1000 / 10};
#endif
}

/// Sets `driver` to the newest CUDA that this machine's driver supports, and `toolkit` to the CUDA
/// that this file was built with.
///
/// - It must work on a machine with no GPU, because a user needs the versions most when CUDA fails.
/// - If a call fails, returns that call's status.
CUresult read_versions(Version& driver, Version& toolkit) {
#ifdef STARTER
  // TODO: give both versions their true values (about 5 lines).
  driver = {};
  toolkit = {};
#else
  // We do not call cuInit, which fails if there is no GPU. This call works without cuInit.
  int number = 0;
  const CUresult status = cuDriverGetVersion(&number);
  if (status != CUDA_SUCCESS) return status;
  driver = decode_version(number);
  toolkit = decode_version(CUDA_VERSION);
#endif
  return CUDA_SUCCESS;
}

enum class Support {
  full,     ///< The program runs, and the driver can compile the toolkit's PTX.
  limited,  ///< The program's machine code runs, but the driver cannot compile its PTX.
  none,     ///< The program does not run.
};

/// How well a program built with `toolkit` runs on `driver`, by the rules in the lesson.
Support support_for(Version driver, Version toolkit) {
#ifdef STARTER
  // TODO: return the right value in each of the three cases (about 3 lines).
  return driver.major == toolkit.major ? Support::full : Support::none;
#else
  if (driver.major < toolkit.major) return Support::none;
  // Machine code still runs, but this driver cannot compile the newer toolkit's PTX.
  if (driver.major == toolkit.major && driver.minor < toolkit.minor) return Support::limited;
  return Support::full;
#endif
}
