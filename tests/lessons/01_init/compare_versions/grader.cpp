#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/01_init/compare_versions/adapter.hpp"
#include "tests/lessons/01_init/machine.hpp"

namespace hostside::grading::compare_versions_grader {
namespace {

using exercises::compare_versions::Pair;
using exercises::compare_versions::Reading;

std::string text_of(Pair pair) { return fmt::format("{}.{}", pair.major, pair.minor); }

int number_of(Pair pair) { return pair.major * 1000 + pair.minor * 10; }

std::vector<Pair> some_versions() {
  // The packing leaves room for a minor number of two digits.
  return {
      {12, 9},  {13, 0}, {11, 8}, {12, 0}, {12, random_between(1, 8)}, {13, random_between(1, 9)},
      {13, 10}, {9, 2}};
}

void expect_reading(const Reading& reading, const Reading& expected) {
  int driver_number = 0;
  must(cuDriverGetVersion(&driver_number));
  REQUIRE(number_of(expected.driver) == driver_number);
  REQUIRE(number_of(expected.toolkit) == CUDA_VERSION);

  expect(reading.status == CUDA_SUCCESS,
         {.rule = "version-needs-no-gpu",
          .message = fmt::format("returned {}", name_of(reading.status)),
          .why = "You can ask for the driver's version before the driver has started, and even if "
                 "it cannot start.",
          .at = "read_versions"});
  expect(reading.driver == expected.driver,
         {.rule = "wrong-driver-version",
          .message = fmt::format("says that the driver supports CUDA {}, but it supports {}",
                                 text_of(reading.driver), text_of(expected.driver)),
          .why = "The driver belongs to the machine that runs the program, so no header contains "
                 "its version. The program must ask the driver.",
          .at = "read_versions"});
  expect(reading.toolkit == expected.toolkit,
         {.rule = "wrong-toolkit-version",
          .message = fmt::format("says that the toolkit is CUDA {}, but it is {}",
                                 text_of(reading.toolkit), text_of(expected.toolkit)),
          .why = "The toolkit's version is fixed when the file is compiled, and cuda.h contains "
                 "it. The driver does not know the toolkit's version.",
          .at = "read_versions"});
}

}  // namespace

GRADE(compare_versions, "unpacks a version number", "two-version-numbers") {
  for (const Pair version : some_versions()) {
    REQUIRE(reference().decode(number_of(version)) == version);
    const Pair decoded = answer().decode(number_of(version));
    expect(decoded == version, {.rule = "version-misread",
                                .message = fmt::format("reads {} as {}, not {}", number_of(version),
                                                       text_of(decoded), text_of(version)),
                                .why = "CUDA packs a version as 1000 * major + 10 * minor.",
                                .at = "decode_version"});
  }
}

GRADE(compare_versions, "reads a driver that is newer than the toolkit", "two-version-numbers",
      "[sim]") {
  const Pair newer{CUDA_VERSION / 1000 + 1, random_between(1, 8)};
  simulator().set_driver_version(number_of(newer));
  const Reading reading = answer().read();
  expect_reading(reading, reference().read());
}

GRADE(compare_versions, "reads both versions when there is no GPU", "what-must-come-first") {
  hide_all_devices();
  const Reading reading = answer().read();
  expect_reading(reading, reference().read());
}

GRADE(compare_versions, "returns the error of a failed call", "every-call-returns-a-status",
      "[sim]") {
  const InjectedFailure failure({"cuDriverGetVersion"}, InjectedFailure::every_time,
                                CUDA_ERROR_STUB_LIBRARY);
  const CUresult status = answer().read().status;
  expect(status == CUDA_ERROR_STUB_LIBRARY,
         {.rule = "error-ignored",
          .message = fmt::format("returned {} when the driver's version could not be read",
                                 name_of(status)),
          .why = "The results of a failed call are not valid. Your caller needs its status.",
          .at = "read_versions"});
}

GRADE(compare_versions, "decides whether a driver supports a toolkit", "two-version-numbers") {
  const std::vector<Pair> versions = some_versions();
  for (const Pair driver : versions) {
    for (const Pair toolkit : versions) {
      const std::string expected = reference().support(driver, toolkit);
      REQUIRE((expected == "full") == (number_of(driver) >= number_of(toolkit)));
      REQUIRE((expected == "none") == (driver.major < toolkit.major));
      const std::string support = answer().support(driver, toolkit);
      expect(
          support == expected,
          {.rule = "wrong-compatibility",
           .message = fmt::format("gives {} for driver {} and toolkit {}, not {}", support,
                                  text_of(driver), text_of(toolkit), expected),
           .why = "A driver runs programs from all older toolkits. It runs programs from a newer "
                  "toolkit only if the major version is the same, and then with limits.",
           .at = "support_for"});
    }
  }
}

GRADE(compare_versions, "reads a driver that is older than the toolkit", "two-version-numbers",
      "[sim]") {
  simulator().set_driver_version(number_of({CUDA_VERSION / 1000 - 1, random_between(1, 8)}));
  const Reading reading = answer().read();
  expect_reading(reading, reference().read());
}

}  // namespace hostside::grading::compare_versions_grader
