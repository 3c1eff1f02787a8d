#include <cstddef>
#include <string>

#include "common/grading/grading.hpp"
#include "tests/lessons/01_init/list_devices/adapter.hpp"
#include "tests/lessons/01_init/machine.hpp"

namespace hostside::grading::list_devices_grader {
namespace {

using exercises::list_devices::Calls;
using exercises::list_devices::Listing;

void expect_same_devices(const Listing& listing, const Listing& expected) {
  expect(
      listing.status == CUDA_SUCCESS,
      {.rule = "wrong-status",
       .message = fmt::format("returned {} although no call had to fail", name_of(listing.status)),
       .at = "list_devices"});
  const Mistake mistake{.rule = "wrong-result",
                        .why =
                            "The list must have exactly one entry for each ordinal, from 0 to "
                            "count - 1. Its old entries must be removed.",
                        .at = "list_devices"};
  const auto saying = [&](const char* message) {
    Mistake worded = mistake;
    worded.message = message;
    return worded;
  };
  expect_values(listing.names, expected.names, saying("the devices' names are wrong"));
  expect_values(listing.memory_bytes, expected.memory_bytes, saying("the memory sizes are wrong"));
}

void expect_failure_passed_on(const Listing& listing, CUresult status, const std::string& call) {
  expect(listing.status == status,
         {.rule = "error-ignored",
          .message = fmt::format("returned {} after {} gave {}", name_of(listing.status), call,
                                 name_of(status)),
          .why = "The results of a failed call are not valid. Your caller needs the status of that "
                 "call, to know that the list is missing and why.",
          .at = "list_devices"});
  expect(listing.names.empty(),
         {.rule = "partial-result",
          .message = fmt::format("left {} entries in the list after {} failed",
                                 listing.names.size(), call),
          .why = "After a failure, the caller cannot know which entries are valid.",
          .at = "list_devices"});
}

void expect_broken_driver_reported(const Calls& calls, CUresult status) {
  const InjectedFailure failure({"cuInit"}, InjectedFailure::every_time, status);
  expect_failure_passed_on(calls.list(1), status, "cuInit");
}

}  // namespace

GRADE(list_devices, "works as the first CUDA code in the process", "what-must-come-first") {
  const Listing listing = answer().list(0);
  expect(driver_is_started(),
         {.rule = "driver-not-initialised",
          .message =
              fmt::format("listed {} devices without starting the driver", listing.names.size()),
          .why = "This function may be the first to use CUDA. So it cannot assume that its caller "
                 "has started the driver.",
          .at = "list_devices"});

  const Listing expected = reference().list(0);
  REQUIRE(expected.names.size() == static_cast<std::size_t>(count_devices()));
  expect_same_devices(listing, expected);
}

GRADE(list_devices, "lists every device, in order", "finding-the-devices", "[sim]") {
  const int count = random_between(3, 4);
  install_devices(count);
  Listing installed;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    installed.names.push_back(fmt::format("Model {}{}", random_between(10, 99), ordinal));
    installed.memory_bytes.push_back(random_between<std::size_t>(5, 80) << 30);
    simulator().set_device_name(ordinal, installed.names.back());
    simulator().set_memory_size(ordinal, installed.memory_bytes.back());
  }

  const Listing listing = answer().list(random_between(1, 2));
  const Listing expected = reference().list(0);
  REQUIRE(expected.names == installed.names);
  REQUIRE(expected.memory_bytes == installed.memory_bytes);
  expect_same_devices(listing, expected);
  // Again, now that the driver has started, and into a list that is too long.
  expect_same_devices(answer().list(count + 1), expected);
}

GRADE(list_devices, "gives an empty list when there is no GPU", "finding-the-devices") {
  hide_all_devices();
  const Listing listing = answer().list(1);
  expect(listing.status == CUDA_SUCCESS && listing.names.empty(),
         {.rule = "no-device-mishandled",
          .message = fmt::format("returned {} and {} entries on a machine with no GPU",
                                 name_of(listing.status), listing.names.size()),
          .why = "With no GPU, the driver does not start, so you never get a count of zero. "
                 "cuInit returns one particular status in this case.",
          .at = "list_devices"});
}

GRADE(list_devices, "reports a broken driver as an error", "finding-the-devices", "[sim]") {
  expect_broken_driver_reported(answer(), CUDA_ERROR_SYSTEM_DRIVER_MISMATCH);
}

// One test for each status, because an answer may remember what cuInit gave.
GRADE(list_devices, "reports the stub library as an error", "what-must-come-first", "[sim]") {
  expect_broken_driver_reported(answer(), CUDA_ERROR_STUB_LIBRARY);
}

GRADE(list_devices, "returns any other error of cuInit", "what-must-come-first", "[sim]") {
  expect_broken_driver_reported(answer(), CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE);
}

GRADE(list_devices, "returns the error if counting fails", "every-call-returns-a-status", "[sim]") {
  const InjectedFailure failure({"cuDeviceGetCount"}, InjectedFailure::every_time,
                                CUDA_ERROR_NOT_PERMITTED);
  const Listing listing = answer().list(1);
  if (failure.happened()) {
    expect_failure_passed_on(listing, CUDA_ERROR_NOT_PERMITTED, failure.call().made_by);
  } else {
    expect_same_devices(listing, reference().list(0));
  }
}

GRADE(list_devices, "leaves the list empty if one device fails", "every-call-returns-a-status",
      "[sim]") {
  install_devices(3);
  const Listing expected = reference().list(0);
  const CUresult status = CUDA_ERROR_NOT_PERMITTED;
  with_each_query_failing(status, [&](const InjectedFailure& failure) {
    const Listing listing = answer().list(1);
    if (failure.happened()) {
      expect_failure_passed_on(listing, status, failure.call().made_by);
    } else {
      expect_same_devices(listing, expected);
    }
  });
}

}  // namespace hostside::grading::list_devices_grader
