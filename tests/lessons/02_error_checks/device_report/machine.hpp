#pragma once

/// @file
/// The machines that device_report runs on, and the report that each of them must give.

#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include "common/grading/program.hpp"

namespace hostside::grading::device_report_grader {

struct Device {
  std::string name;
  int major = 0;
  int minor = 0;
  int multiprocessors = 0;
  std::size_t bytes = 0;
};

struct Machine {
  int driver = CUDA_VERSION;
  std::vector<Device> devices;
};

inline Machine random_machine(int count) {
  Machine machine{.driver = CUDA_VERSION + 1000 * random_between(0, 1) + 10 * random_between(0, 3)};
  for (int i = 0; i < count; ++i) {
    // More than 4 GiB, and nearer to the next MiB than to the last.
    const std::size_t bytes = (random_between<std::size_t>(5'000, 90'000) << 20) + (3 << 18);
    machine.devices.push_back({.name = fmt::format("Test GPU {}{}0", i + 1, random_between(1, 9)),
                               .major = random_between(8, 12),
                               .minor = random_between(0, 9),
                               .multiprocessors = random_between(2, 8),
                               .bytes = bytes});
  }
  return machine;
}

/// Makes the simulator this machine.
inline void install(const Machine& machine) {
  unsetenv("CUDA_VISIBLE_DEVICES");
  sim::Inspector& sim = simulator();
  sim.set_driver_version(machine.driver);
  sim.set_device_count(static_cast<int>(machine.devices.size()));
  for (int i = 0; const Device& device : machine.devices) {
    sim.set_device_name(i, device.name);
    sim.set_attribute(i, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device.major);
    sim.set_attribute(i, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device.minor);
    sim.set_attribute(i, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device.multiprocessors);
    sim.set_memory_size(i++, device.bytes);
  }
}

/// Asks the driver, on either back end.
inline Machine this_machine() {
  Machine machine;
  int count = 0;
  must(cuInit(0));
  must(cuDriverGetVersion(&machine.driver));
  must(cuDeviceGetCount(&count));
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    CUdevice handle = 0;
    must(cuDeviceGet(&handle, ordinal));
    const auto attribute = [&](CUdevice_attribute which) {
      int value = 0;
      must(cuDeviceGetAttribute(&value, which, handle));
      return value;
    };
    char name[256] = {};
    std::size_t bytes = 0;
    must(cuDeviceGetName(name, sizeof name, handle));
    must(cuDeviceTotalMem(&bytes, handle));
    machine.devices.push_back({name, attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                               attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
                               attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), bytes});
  }
  return machine;
}

struct Report {
  std::string text;
  int status = 0;
};

inline std::string version_line(const char* label, int version) {
  return fmt::format("{}: {}.{}\n", label, version / 1000, version % 1000 / 10);
}

inline std::string version_lines(const Machine& machine) {
  return version_line("toolkit", CUDA_VERSION) + version_line("driver", machine.driver);
}

inline std::string first_lines(const Machine& machine) {
  return version_lines(machine) + fmt::format("devices: {}\n", machine.devices.size());
}

inline Report problem_after(const std::string& lines, const std::string& problem) {
  return {lines + "problem: " + problem + "\n", 3};
}

inline Report no_driver_report() {
  return problem_after(version_line("toolkit", CUDA_VERSION), "no driver");
}

inline std::string device_lines(const Machine& machine, int ordinal,
                                const std::string& self_test = "passed") {
  const Device& device = machine.devices.at(ordinal);
  return fmt::format(
      "device {}: {}\n  compute capability: {}.{}\n  multiprocessors: {}\n  memory: {} MiB\n"
      "  self-test: {}\n",
      ordinal, device.name, device.major, device.minor, device.multiprocessors, device.bytes >> 20,
      self_test);
}

/// `devices` has the lines of each device in the report.
inline Report report_of(const Machine& machine, const std::vector<std::string>& devices) {
  std::string text = first_lines(machine);
  std::size_t working = 0;
  for (const std::string& lines : devices) {
    text += lines;
    if (lines.ends_with("self-test: passed\n")) ++working;
  }
  return {text + fmt::format("working: {} of {}\n", working, devices.size()),
          working == devices.size() ? 0 : 1};
}

enum class LaterDevices { pass, are_skipped };

/// Device `ordinal` has these lines, and the devices before it pass.
inline Report report_with(const Machine& machine, int ordinal, const std::string& lines,
                          LaterDevices later = LaterDevices::pass) {
  std::vector<std::string> devices;
  for (int i = 0; i < std::ssize(machine.devices); ++i) {
    if (i == ordinal) {
      devices.push_back(lines);
    } else if (i > ordinal && later == LaterDevices::are_skipped) {
      devices.push_back(fmt::format("device {}: skipped after a fault\n", i));
    } else {
      devices.push_back(device_lines(machine, i));
    }
  }
  return report_of(machine, devices);
}

inline Report healthy_report(const Machine& machine) {
  return report_with(machine, 0, device_lines(machine, 0));
}

}  // namespace hostside::grading::device_report_grader
