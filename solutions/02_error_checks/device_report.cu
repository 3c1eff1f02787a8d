// Project: a tool that reports on the GPUs of a machine, and tests their memory. People run such a
// tool when something is broken, so it must give a clear report after every kind of failure.
//
//     device_report [--device ORDINAL] [--words COUNT]
//
// THE REPORT goes to stdout, in exactly this form. The detail lines start with two spaces.
//
//     toolkit: 13.0                 the CUDA version that the program was built with
//     driver: 13.2                  the newest CUDA version that the driver supports
//     devices: 2                    the number of devices on the machine
//     device 0: NVIDIA H100         these five lines for each device, in order of ordinal
//       compute capability: 9.0
//       multiprocessors: 132
//       memory: 81079 MiB           the total size, rounded down; a MiB is 1024 * 1024 bytes
//       self-test: passed
//     device 1: ...
//     working: 2 of 2               devices that passed the self-test, and devices in the report
//
// The exit status is 0 if every device in the report passed, and 1 if not.
//
// THE SELF-TEST of a device runs on that device, in the program's own process.
// 1. It allocates one array of COUNT words in device memory. A word is an unsigned 32-bit integer.
// 2. One kernel launch writes every word. You choose the values.
// 3. After that kernel, the program reads every word again and counts the wrong ones. It may use a
//    copy to the host or a second kernel for this.
//
// THE OPTIONS may come in any order. Each value has only decimal digits.
//     --device ORDINAL    0 to 999. Only this device is reported and tested.
//     --words COUNT       1 to 100000000. The default is 100000.
// For any other command line, print a message to stderr and nothing to stdout. The status is 2.
// Advice: an option that is given twice is not tested. You may accept it or refuse it.
//
// Below, ERROR is the name of the error in either API, such as cudaErrorMemoryAllocation or
// CUDA_ERROR_OUT_OF_MEMORY.
//
// A PROBLEM OF THE MACHINE ends the report with one of these lines. The status is 3.
//     the last line                 comes after    when
//     problem: no driver            `toolkit:`     the driver's version is 0, or cannot be read
//     problem: driver too old       `driver:`      its major version is less than the toolkit's
//     problem: no device            `driver:`      CUDA says that there is no GPU
//     problem: ERROR                `driver:`      CUDA cannot start or count for another reason
//     problem: no device ORDINAL    `devices:`     the chosen device does not exist
//
// A PROBLEM OF ONE DEVICE changes only the lines of that device. The other devices are still
// reported and tested.
// - If a call that reads the device's name or sizes fails, the device gets only this line:
//       device 1: failed: ERROR
// - If the self-test finds wrong words, or one of its calls fails, its line is one of these:
//       self-test: 3 of 100000 words are wrong
//       self-test: failed: ERROR
//   The call that frees the array does not count as a call of the self-test.
// - A busy device answers questions, but cannot be used. It gets its first four lines as usual,
//   and its self-test fails.
//
// A FAULT is the one exception. If a kernel faults, that self-test fails as above, and CUDA can no
// longer be used. Each later device then gets only this line, and counts as not working:
//       device 1: skipped after a fault
//
// The program frees all that it allocates, also after a failure. You do not have to check the
// status of the call that frees. After a fault that call fails too, and its failure does not change
// the report.
//
// Advice: the grader accepts either API. But on a real machine with no driver, only a program that
// makes no driver call can start and print `problem: no driver`. So prefer the runtime API.
// Advice: you may include "common/cuda/check.hpp". Its checks make no driver call when they check a
// runtime call. The lesson's recap shows how to get the name of an error that you have caught.
// Advice: you may write more details to stderr. Give each word a different value, so that the test
// also finds two addresses that reach the same memory.

#ifndef STARTER
#include <cuda_runtime.h>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/cuda/check.hpp"

constexpr int all_devices_work = 0;
constexpr int some_device_fails = 1;
constexpr int bad_command_line = 2;
constexpr int machine_has_problem = 3;

struct Options {
  std::optional<int> device;
  int words = 100'000;
};

std::optional<int> parse_number(std::string_view text, unsigned least, unsigned most) {
  // The type is unsigned, so from_chars refuses a minus sign.
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  if (number < least || number > most) return std::nullopt;
  return static_cast<int>(number);
}

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; i += 2) {
    if (i + 1 == argc) return std::nullopt;
    const std::string_view name = argv[i];
    if (name == "--device") {
      options.device = parse_number(argv[i + 1], 0, 999);
      if (!options.device) return std::nullopt;
    } else if (name == "--words") {
      const std::optional<int> words = parse_number(argv[i + 1], 1, 100'000'000);
      if (!words) return std::nullopt;
      options.words = *words;
    } else {
      return std::nullopt;
    }
  }
  return options;
}

/// This program makes only runtime calls, so every code is a cudaError_t.
const char* name_of(const hostside::CudaError& error) {
  return cudaGetErrorName(static_cast<cudaError_t>(error.code()));
}

/// Device memory that is also freed when a check throws.
class DeviceWords {
 public:
  explicit DeviceWords(std::size_t bytes) { HOSTSIDE_CHECK(cudaMalloc(&data_, bytes)); }
  DeviceWords(const DeviceWords&) = delete;
  DeviceWords& operator=(const DeviceWords&) = delete;
  ~DeviceWords() { HOSTSIDE_WARN(cudaFree(data_)); }

  [[nodiscard]] std::uint32_t* data() const { return data_; }

 private:
  std::uint32_t* data_ = nullptr;
};

/// The factor is odd, so no two words get the same value. It is large, so all 32 bits are used.
__host__ __device__ std::uint32_t pattern(std::uint32_t index) { return (index + 1) * 2654435761U; }

__global__ void write_pattern(std::uint32_t* words, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) words[i] = pattern(i);
}

/// Tests the memory of the current device.
int count_wrong_words(int count) {
  const std::size_t bytes = count * sizeof(std::uint32_t);
  const DeviceWords words(bytes);
  write_pattern<<<(count + 255) / 256, 256>>>(words.data(), count);
  HOSTSIDE_CHECK(cudaGetLastError());

  // The copy waits for the kernel, so its status also reports a fault.
  std::vector<std::uint32_t> copy(count);
  HOSTSIDE_CHECK(cudaMemcpy(copy.data(), words.data(), bytes, cudaMemcpyDeviceToHost));
  int wrong = 0;
  for (int i = 0; i < count; ++i) {
    if (copy[i] != pattern(i)) ++wrong;
  }
  return wrong;
}

enum class Health { working, failed, faulted };

Health report_self_test(int ordinal, int words) {
  bool is_selected = false;
  try {
    HOSTSIDE_CHECK(cudaSetDevice(ordinal));
    is_selected = true;
    const int wrong = count_wrong_words(words);
    if (wrong > 0) {
      std::printf("  self-test: %d of %d words are wrong\n", wrong, words);
      return Health::failed;
    }
    std::puts("  self-test: passed");
    return Health::working;
  } catch (const hostside::CudaError& error) {
    // The check has emptied the last-error slot, so the next device's launch does not see this.
    std::printf("  self-test: failed: %s\n", name_of(error));
  }
  // A wait repeats only a sticky error. But a wait also fails on a device that cannot be used.
  const bool is_sticky = is_selected && !HOSTSIDE_WARN(cudaDeviceSynchronize());
  return is_sticky ? Health::faulted : Health::failed;
}

Health report_device(int ordinal, int words) {
  // This query needs no cudaSetDevice, so it also works for a busy device.
  cudaDeviceProp properties{};
  try {
    HOSTSIDE_CHECK(cudaGetDeviceProperties(&properties, ordinal));
  } catch (const hostside::CudaError& error) {
    std::printf("device %d: failed: %s\n", ordinal, name_of(error));
    return Health::failed;
  }
  std::printf("device %d: %s\n", ordinal, properties.name);
  std::printf("  compute capability: %d.%d\n", properties.major, properties.minor);
  std::printf("  multiprocessors: %d\n", properties.multiProcessorCount);
  std::printf("  memory: %zu MiB\n", properties.totalGlobalMem >> 20);
  return report_self_test(ordinal, words);
}

/// Reports `count` devices, starting at ordinal `first`. Gives the exit status.
int report_devices(int first, int count, int words) {
  int working = 0;
  bool has_faulted = false;
  for (int ordinal = first; ordinal < first + count; ++ordinal) {
    if (has_faulted) {
      std::printf("device %d: skipped after a fault\n", ordinal);
      continue;
    }
    const Health health = report_device(ordinal, words);
    if (health == Health::working) ++working;
    has_faulted = health == Health::faulted;
  }
  std::printf("working: %d of %d\n", working, count);
  return working == count ? all_devices_work : some_device_fails;
}

void print_version(const char* label, int version) {
  std::printf("%s: %d.%d\n", label, version / 1000, version % 1000 / 10);
}

/// Gives the exit status.
int report_problem(const std::string& problem) {
  std::printf("problem: %s\n", problem.c_str());
  return machine_has_problem;
}

/// Gives the exit status.
int report_machine(const Options& options) {
  print_version("toolkit", CUDART_VERSION);

  // The version comes first: the runtime gives the same error for no driver and for an old one.
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess) return report_problem("no driver");
  if (driver == 0) return report_problem("no driver");
  print_version("driver", driver);
  if (driver / 1000 < CUDART_VERSION / 1000) return report_problem("driver too old");

  int count = 0;
  const cudaError_t counted = cudaGetDeviceCount(&count);
  if (counted == cudaErrorNoDevice) return report_problem("no device");
  if (counted != cudaSuccess) return report_problem(cudaGetErrorName(counted));
  std::printf("devices: %d\n", count);

  if (!options.device) return report_devices(0, count, options.words);
  const int chosen = *options.device;
  if (chosen >= count) return report_problem("no device " + std::to_string(chosen));
  return report_devices(chosen, 1, options.words);
}

int main(int argc, char** argv) {
  const std::optional<Options> options = parse_options(argc, argv);
  if (!options) {
    std::fputs("usage: device_report [--device 0..999] [--words 1..100000000]\n", stderr);
    return bad_command_line;
  }
  return report_machine(*options);
}
#endif
