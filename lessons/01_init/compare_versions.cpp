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
  // TODO: return the major and the minor number (about 1 line).
  return {number, 0};
}

/// Sets `driver` to the newest CUDA that this machine's driver supports, and `toolkit` to the CUDA
/// that this file was built with.
///
/// - It must work on a machine with no GPU, because a user needs the versions most when CUDA fails.
/// - If a call fails, returns that call's status.
CUresult read_versions(Version& driver, Version& toolkit) {
  // TODO: give both versions their true values (about 5 lines).
  driver = {};
  toolkit = {};
  return CUDA_SUCCESS;
}

enum class Support {
  full,     ///< The program runs, and the driver can compile the toolkit's PTX.
  limited,  ///< The program's machine code runs, but the driver cannot compile its PTX.
  none,     ///< The program does not run.
};

/// How well a program built with `toolkit` runs on `driver`, by the rules in the lesson.
Support support_for(Version driver, Version toolkit) {
  // TODO: return the right value in each of the three cases (about 3 lines).
  return driver.major == toolkit.major ? Support::full : Support::none;
}
