#include <cstddef>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/01_init/choose_device/adapter.hpp"
#include "tests/lessons/01_init/machine.hpp"

namespace hostside::grading::choose_device_grader {
namespace {

using exercises::choose_device::Calls;
using exercises::choose_device::Pair;

/// Oldest first, so that an index is also a rank.
const std::vector<Pair> real_capabilities{{6, 1}, {7, 0},  {7, 5},  {8, 0},  {8, 6}, {8, 9},
                                          {9, 0}, {10, 0}, {10, 3}, {12, 0}, {12, 1}};

std::string text_of(Pair pair) { return fmt::format("{}.{}", pair.major, pair.minor); }

int rank_of(Pair pair) { return pair.major * 100 + pair.minor; }

void install(const std::vector<Pair>& devices) {
  install_devices(static_cast<int>(devices.size()));
  int ordinal = 0;
  for (const Pair device : devices) {
    simulator().set_attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device.major);
    simulator().set_attribute(ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device.minor);
    ++ordinal;
  }
}

std::vector<Pair> installed_devices() {
  std::vector<Pair> devices(count_devices());
  int ordinal = 0;
  for (Pair& pair : devices) {
    CUdevice device = 0;
    must(cuDeviceGet(&device, ordinal++));
    must(cuDeviceGetAttribute(&pair.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    must(cuDeviceGetAttribute(&pair.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
  }
  return devices;
}

int calculate_choice(const std::vector<Pair>& devices, Pair need) {
  int choice = -1;
  int to_beat = rank_of(need) - 1;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    if (rank_of(devices[i]) <= to_beat) continue;
    to_beat = rank_of(devices[i]);
    choice = static_cast<int>(i);
  }
  return choice;
}

void expect_choice(const Calls& answer, const Calls& reference, Pair need, const char* rule,
                   const char* why) {
  int chosen = -2;
  const CUresult status = answer.choose(need, chosen);
  expect(status == CUDA_SUCCESS,
         {.rule = "wrong-status",
          .message = fmt::format("returned {} when asked for {}", name_of(status), text_of(need)),
          .why = "No CUDA call had to fail here. It is not an error if no device is new enough.",
          .at = "choose_device"});

  const std::vector<Pair> devices = installed_devices();
  int expected = -2;
  must(reference.choose(need, expected));
  REQUIRE(expected == calculate_choice(devices, need));

  std::string machine;
  for (const Pair device : devices) machine += (machine.empty() ? "" : ", ") + text_of(device);
  expect(chosen == expected,
         {.rule = rule,
          .message = fmt::format("for a need of {} and the devices [{}], chose {}, not {}",
                                 text_of(need), machine, chosen, expected),
          .why = why,
          .at = "choose_device"});
}

void expect_newest(const Calls& answer, const Calls& reference, const std::vector<Pair>& devices) {
  install(devices);
  // Upwards and then downwards, so that no call can rely on the one before it.
  std::vector<Pair> needs = real_capabilities;
  needs.insert(needs.end(), real_capabilities.rbegin(), real_capabilities.rend());
  for (const Pair need : needs) {
    expect_choice(answer, reference, need, "not-the-newest",
                  "Ordinals are not sorted by compute capability, so any device can be the newest. "
                  "If the newest device is too old, the choice is -1.");
  }
}

void expect_failure_passed_on(CUresult returned, CUresult status, const std::string& call) {
  expect(returned == status,
         {.rule = "error-ignored",
          .message =
              fmt::format("returned {} after {} gave {}", name_of(returned), call, name_of(status)),
          .why = "The results of a failed call are not valid. Your caller needs its status.",
          .at = "choose_device"});
}

}  // namespace

GRADE(choose_device, "compares compute capabilities", "compute-capability") {
  for (const Pair have : real_capabilities) {
    for (const Pair need : real_capabilities) {
      const bool expected = reference().at_least(have, need);
      REQUIRE(expected == (rank_of(have) >= rank_of(need)));
      expect(answer().at_least(have, need) == expected,
             {.rule = "capability-order",
              .message = fmt::format("says that {} is {}at least {}", text_of(have),
                                     expected ? "not " : "", text_of(need)),
              .why = "A compute capability is one value with two parts. The minor numbers start "
                     "again with each major number.",
              .at = "at_least"});
    }
  }
}

GRADE(choose_device, "chooses the newest of several devices", "compute-capability", "[sim]") {
  // The newest is neither first nor last, and its minor number is the lowest.
  const Pair newest{random_between(9, 10), 0};
  std::vector<Pair> devices{{7, 5}, {8, 9}, {8, 6}};
  devices.insert(devices.begin() + random_between(1, 2), newest);
  expect_newest(answer(), reference(), devices);
}

GRADE(choose_device, "chooses the first device if it is the newest", "compute-capability",
      "[sim]") {
  expect_newest(answer(), reference(), {{12, 0}, {7, 5}, {8, 9}, {10, 3}});
}

GRADE(choose_device, "chooses the last device if it is the newest", "compute-capability", "[sim]") {
  expect_newest(answer(), reference(), {{8, 6}, {7, 5}, {8, 0}, {8, 9}});
}

GRADE(choose_device, "chooses the lowest ordinal of equal devices", "compute-capability", "[sim]") {
  const Pair twin{8, random_between(6, 9)};
  install({{8, 0}, twin, twin, {7, 5}});
  expect_choice(answer(), reference(), {7, 0}, "tie-broken-wrongly",
                "A newer device replaces the best device so far, even if only its minor number is "
                "higher. An equally new device does not replace it.");
}

GRADE(choose_device, "chooses a device only if it is new enough", "compute-capability") {
  for (const Pair need : {Pair{5, 9}, Pair{99, 0}}) {
    expect_choice(answer(), reference(), need, "wrong-result",
                  "A device may be chosen only if its compute capability is at least `need`.");
  }
}

GRADE(choose_device, "returns the error if the driver does not start",
      "every-call-returns-a-status") {
  hide_all_devices();
  int chosen = -2;
  expect_failure_passed_on(answer().choose({7, 0}, chosen), CUDA_ERROR_NO_DEVICE,
                           "starting the driver");
}

GRADE(choose_device, "returns the error of any later call", "every-call-returns-a-status",
      "[sim]") {
  install({{7, 5}, {9, 0}, {8, 6}});
  const CUresult status = CUDA_ERROR_NOT_PERMITTED;
  const auto choose = [&](const InjectedFailure& failure) {
    int chosen = -2;
    const CUresult returned = answer().choose({7, 0}, chosen);
    if (failure.happened()) expect_failure_passed_on(returned, status, failure.call().made_by);
  };
  with_each_query_failing(status, choose);
  choose(InjectedFailure({"cuDeviceGetCount"}, InjectedFailure::every_time, status));
}

}  // namespace hostside::grading::choose_device_grader
