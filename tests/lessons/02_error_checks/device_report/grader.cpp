#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"
#include "tests/lessons/02_error_checks/device_report/defects.hpp"
#include "tests/lessons/02_error_checks/device_report/machine.hpp"

namespace hostside::grading::device_report_grader {
namespace {

using Arguments = std::vector<std::string>;

/// Both APIs' names of the errors that these tests cause.
constexpr std::pair<const char*, const char*> error_names[] = {
    {"CUDA_ERROR_OUT_OF_MEMORY", "cudaErrorMemoryAllocation"},
    {"CUDA_ERROR_DEVICE_UNAVAILABLE", "cudaErrorDevicesUnavailable"},
    {"CUDA_ERROR_NO_BINARY_FOR_GPU", "cudaErrorNoKernelImageForDevice"},
    {"CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure"},
    {"CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "cudaErrorSystemDriverMismatch"},
    {"CUDA_ERROR_UNKNOWN", "cudaErrorUnknown"}};

std::string with_runtime_names(std::string text) {
  for (const auto& [driver, runtime] : error_names) {
    const std::string name = driver;
    for (auto at = text.find(name); at != std::string::npos; at = text.find(name)) {
      text.replace(at, name.size(), runtime);
    }
  }
  return text;
}

int some_words() { return 256 * random_between(4, 8) + random_between(1, 31); }

Arguments words_option(int words) { return {"--words", std::to_string(words)}; }

ProgramStart start_on(
    const Machine& machine, Arguments arguments, const std::function<void()>& add_defect = [] {}) {
  return {.arguments = std::move(arguments), .before = [=] {
            install(machine);
            add_defect();
          }};
}

void expect_status(const ProgramRun& run, int status, const std::string& situation) {
  expect(run.status == status,
         {.rule = "wrong-exit-status",
          .message = fmt::format("{}, `{}` ended with exit status {}, not {}", situation,
                                 run.command, run.status, status),
          .why = "A script uses the status to decide what to do. It is 0 if all devices work, 1 if "
                 "a device fails, 2 for a bad command line, and 3 for a problem of the machine.",
          .at = "main"});
}

/// `situation` completes "..., the report is wrong".
void expect_report(const ProgramStart& start, const Report& expected, const std::string& situation,
                   const char* rule, const char* why) {
  const ProgramRun reference = run_reference(start);
  REQUIRE(reference.status == expected.status);
  const ProgramRun run = run_answer(start);
  expect_text_like_reference(
      with_runtime_names(run.output), reference.output, expected.text,
      {.rule = rule, .message = situation + ", the report is wrong", .why = why, .at = "main"});
  expect_status(run, expected.status, situation);
}

/// Only a program's process may call CUDA, so the text comes back in a file.
std::string ask_this_machine(const std::function<std::string(const Machine&)>& text_for) {
  run_reference({.arguments = {"--device", "999"},
                 .before = [&] { write_bytes("machine.txt", text_for(this_machine())); }});
  return read_bytes("machine.txt").value_or("");
}

/// Each of these devices, and no other, runs a kernel that writes an array of `words` words.
void expect_self_tests(const Machine& machine, const Arguments& arguments, int words,
                       const std::set<int>& ordinals) {
  std::set<int> launched_on;
  std::set<int> with_array;
  ProgramStart start = start_on(machine, arguments, [&] {
    simulator().set_call_hook([&](const sim::Call& call) {
      if (!is_launch(call)) return CUDA_SUCCESS;
      launched_on.insert(current_ordinal());
      if (test_array(words)) with_array.insert(current_ordinal());
      return CUDA_SUCCESS;
    });
  });
  start.after = [&] {
    for (int ordinal = 0; ordinal < std::ssize(machine.devices); ++ordinal) {
      const bool wanted = ordinals.contains(ordinal);
      expect(launched_on.contains(ordinal) == wanted,
             {.rule = "wrong-device-tested",
              .message = fmt::format("launched {} kernel on device {}, which is {}in the report",
                                     wanted ? "no" : "a", ordinal, wanted ? "" : "not "),
              .why = "A kernel runs on the current device. That is device 0 until the program "
                     "chooses another device.",
              .at = "main"});
    }
    std::uint64_t writes = 0;
    for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
      writes += simulator().activity(kernel.id).global_writes;
    }
    // One store can write up to four words.
    expect(with_array == ordinals && 4 * writes >= words * ordinals.size(),
           {.rule = "memory-not-tested",
            .message = fmt::format("a self-test did not write {} words of device memory", words),
            .why = "The self-test allocates an array of COUNT words, and a kernel writes them all.",
            .at = "main"});
  };
  run_answer(start);
}

/// Every report that is right after this call has failed once with cudaErrorUnknown.
std::vector<Report> reports_after(const sim::Call& call, const Machine& machine) {
  if (call.name.ends_with("DriverGetVersion")) return {no_driver_report()};
  if (call.name == "cuInit" || call.name.ends_with("Count")) {
    return {problem_after(version_lines(machine), "cudaErrorUnknown")};
  }
  std::vector<Report> reports;
  for (int i = 0; i < std::ssize(machine.devices); ++i) {
    const std::string failed_test = device_lines(machine, i, "failed: cudaErrorUnknown");
    reports.push_back(report_with(machine, i, failed_test));
    reports.push_back(
        report_with(machine, i, fmt::format("device {}: failed: cudaErrorUnknown\n", i)));
    // A copy waits for the kernel, so a program may take its failure for a fault.
    if (call.name.find("Memcpy") != std::string::npos) {
      reports.push_back(report_with(machine, i, failed_test, LaterDevices::are_skipped));
    }
  }
  return reports;
}

constexpr const char* why_form = "The specification gives the exact form of each line.";

}  // namespace

GRADE_PROGRAM(device_report, "reports the devices of this machine", "a-device-report-tool") {
  const std::string text =
      ask_this_machine([](const Machine& machine) { return healthy_report(machine).text; });
  expect_report({}, {text, 0}, "with no options", "wrong-report", why_form);
}

GRADE_PROGRAM(device_report, "reports machines with one device and with four",
              "questions-about-the-machine", "[sim]") {
  for (const int count : {1, 4}) {
    const Machine machine = random_machine(count);
    expect_report(start_on(machine, words_option(count == 1 ? 1 : some_words())),
                  healthy_report(machine), fmt::format("on a machine with {} GPU(s)", count),
                  "wrong-report", why_form);
  }
}

GRADE_PROGRAM(device_report, "runs a self-test on each device", "the-runtime-api", "[sim]") {
  const int words = some_words();
  expect_self_tests(random_machine(3), words_option(words), words, {0, 1, 2});
}

GRADE_PROGRAM(device_report, "counts the wrong words of damaged memory", "a-device-report-tool",
              "[sim]") {
  const Machine machine = random_machine(2);
  const auto expect_counted = [&](const Arguments& arguments, int ordinal, int words,
                                  const std::vector<int>& damaged) {
    const std::string result = fmt::format("{} of {} words are wrong", damaged.size(), words);
    expect_report(start_on(machine, arguments, [&] { damage_words_on(ordinal, words, damaged); }),
                  report_with(machine, ordinal, device_lines(machine, ordinal, result)),
                  fmt::format("with damaged memory on device {}", ordinal), "wrong-words-missed",
                  "Damaged memory gives wrong values, and no CUDA call fails. The program finds "
                  "the damage only if it compares every word, after the kernel has written them.");
  };
  const int words = some_words();
  expect_counted(words_option(words), 0, words, {0, random_between(1, words - 2), words - 1});
  expect_counted({}, 1, 100'000, {random_between(0, 99'999)});
}

GRADE_PROGRAM(device_report, "refuses a bad command line", "a-device-report-tool") {
  const std::vector<Arguments> command_lines{{"--verbose"},
                                             {"0"},
                                             {"--count", "5"},
                                             {"--device"},
                                             {"--device", ""},
                                             {"--device", "first"},
                                             {"--device", "-1"},
                                             {"--device", "+0"},
                                             {"--device", "1000"},
                                             {"--device", "4294967296"},
                                             {"--words", "0"},
                                             {"--words", "12k"},
                                             {"--words", "100000001"},
                                             {"--words", "99999999999999999999999"},
                                             {"--words", "5", "--device"}};
  for (const Arguments& arguments : command_lines) {
    const ProgramRun run = run_answer({.arguments = arguments});
    expect_clear_failure(run, "the command line is not valid");
    expect_status(run, 2, "for a bad command line");
    expect(run.output.empty(),
           {.rule = "wrong-report",
            .message = fmt::format("`{}` wrote to stdout", run.command),
            .why = "Only the report goes to stdout, and a bad command line gets no report.",
            .at = "main"});
  }
}

GRADE_PROGRAM(device_report, "reports and tests only the chosen device", "the-runtime-api",
              "[sim]") {
  const Machine machine = random_machine(3);
  const int words = some_words();
  const std::string count = std::to_string(words);
  for (const auto& [ordinal, arguments] :
       {std::pair{2, Arguments{"--device", "2", "--words", count}},
        std::pair{0, Arguments{"--words", count, "--device", "0"}}}) {
    expect_report(start_on(machine, arguments),
                  report_of(machine, {device_lines(machine, ordinal)}),
                  fmt::format("with --device {}", ordinal), "wrong-report",
                  "`devices:` counts all devices of the machine. `working:` counts only the "
                  "devices in the report.");
    expect_self_tests(machine, arguments, words, {ordinal});
  }
}

GRADE_PROGRAM(device_report, "says that the chosen device does not exist", "a-device-report-tool") {
  const std::string lines = ask_this_machine(first_lines);
  const std::string count = ask_this_machine(
      [](const Machine& machine) { return std::to_string(machine.devices.size()); });
  for (const std::string& ordinal : {count, std::string("999")}) {
    expect_report({.arguments = {"--device", ordinal}},
                  problem_after(lines, "no device " + ordinal), "with --device " + ordinal,
                  "wrong-problem", "The highest ordinal is one less than the number of devices.");
  }
}

GRADE_PROGRAM(device_report, "says that there is no device", "questions-about-the-machine") {
  expect_report({.arguments = words_option(100'000'000),
                 .before = [] { setenv("CUDA_VISIBLE_DEVICES", "", 1); }},
                problem_after(ask_this_machine(version_lines), "no device"),
                "on a machine with no GPU", "wrong-problem",
                "With no GPU, CUDA does not give a count of zero. The call fails, and its error "
                "says that there is no device.");
}

GRADE_PROGRAM(device_report, "says that the driver is missing, too old or broken",
              "questions-about-the-machine", "[sim]") {
  const char* const why =
      "The user fixes each of these problems in a different way. The runtime gives the same error "
      "for no driver and for an old driver, so only the driver's version shows the difference.";
  Machine machine = random_machine(1);
  // The oldest driver that is new enough.
  machine.driver = CUDA_VERSION / 1000 * 1000;
  expect_report(
      start_on(machine, {}, [] { fail_every({"cuInit"}, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH); }),
      problem_after(version_lines(machine), "cudaErrorSystemDriverMismatch"),
      "with a driver that cannot start", "wrong-problem",
      "A driver that cannot start is a different problem from a machine with no GPU.");
  expect_report(
      start_on(machine, {},
               [] { fail_every({"cuInit", "cuDriverGetVersion"}, CUDA_ERROR_STUB_LIBRARY); }),
      no_driver_report(), "when the driver's version cannot be read", "wrong-problem", why);

  machine.driver = (CUDA_VERSION / 1000 - 1) * 1000 + 10 * random_between(1, 8);
  expect_report(start_on(machine, {}), problem_after(version_lines(machine), "driver too old"),
                "with an old driver", "wrong-problem", why);
  machine.driver = 0;
  expect_report(start_on(machine, {}, [] { fail_every({"cuInit"}, CUDA_ERROR_STUB_LIBRARY); }),
                no_driver_report(), "with no driver", "wrong-problem", why);
}

GRADE_PROGRAM(device_report, "continues after a device that has too little memory",
              "the-last-error-slot", "[sim]") {
  Machine machine = random_machine(2);
  machine.devices[0].bytes = 16'384;
  expect_report(
      start_on(machine, words_option(5'000)),
      report_with(machine, 0, device_lines(machine, 0, "failed: cudaErrorMemoryAllocation")),
      "when device 0 has too little memory", "failure-not-contained",
      "A failed allocation is an ordinary error, so the next device works. But the error stays in "
      "the last-error slot until you remove it, and all devices share that slot.");
}

GRADE_PROGRAM(device_report, "continues after a busy device", "questions-about-the-machine",
              "[sim]") {
  const Machine machine = random_machine(3);
  for (const int ordinal : {1, 0}) {
    expect_report(
        start_on(machine, words_option(some_words()), [&] { make_busy(ordinal); }),
        report_with(machine, ordinal,
                    device_lines(machine, ordinal, "failed: cudaErrorDevicesUnavailable")),
        fmt::format("when device {} is busy", ordinal), "busy-device-misreported",
        "You can read the name and sizes of a busy device, but every call that uses it fails. That "
        "is not a fault. After a failed cudaSetDevice, the current device is the same as before.");
  }
}

GRADE_PROGRAM(device_report, "continues after a refused launch", "a-launch-can-fail-at-two-times",
              "[sim]") {
  const Machine machine = random_machine(3);
  const int ordinal = random_between(0, 1);
  // An answer that misses the refusal reads words that nothing wrote. Its report shows the cause.
  const auto add_defect = [&] {
    tolerate("uninitialised-read");
    refuse_launches_on(ordinal);
  };
  expect_report(
      start_on(machine, words_option(some_words()), add_defect),
      report_with(machine, ordinal,
                  device_lines(machine, ordinal, "failed: cudaErrorNoKernelImageForDevice")),
      fmt::format("when device {} refuses the launch", ordinal), "refused-launch-misreported",
      "A refused launch reports its error only in the last-error slot. It is an ordinary error, so "
      "the next device works.");
}

GRADE_PROGRAM(device_report, "skips the later devices after a fault", "ordinary-and-sticky-errors",
              "[sim][faults]") {
  const Machine machine = random_machine(3);
  for (const int ordinal : {0, 1, 2}) {
    ProgramStart start = start_on(machine, words_option(some_words()), [&] { fault_on(ordinal); });
    // After a fault, the calls that free fail too.
    start.may_leak = true;
    expect_report(start,
                  report_with(machine, ordinal,
                              device_lines(machine, ordinal, "failed: cudaErrorLaunchFailure"),
                              LaterDevices::are_skipped),
                  fmt::format("when a kernel faults on device {}", ordinal), "fault-misreported",
                  "A sticky error affects the whole process. The later devices may be good, but "
                  "this process can no longer test them.");
  }
}

GRADE_PROGRAM(device_report, "reports each call that fails, and leaks nothing",
              "a-check-that-throws", "[sim]") {
  const Machine machine = random_machine(2);
  const auto check = [&](const ProgramRun& run) {
    const sim::Call call = run.failed_call.value_or(sim::Call{});
    const std::string situation = fmt::format("after {} failed once", as_written(call.name));
    const std::vector<Report> reports = reports_after(call, machine);
    const auto right = std::ranges::find(reports, with_runtime_names(run.output), &Report::text);
    if (right == reports.end()) {
      reject({.rule = "failed-call-misreported",
              .message = situation + ", the report does not have the form that is specified",
              .why = "The report must show the failure in one place. A failed call for one device "
                     "must not change the lines of any other device.",
              .at = call});
    }
    expect_status(run, right->status, situation);
  };
  // The test above checks the waits. The other calls here only clean up, or cannot really fail.
  run_with_each_call_failing(
      start_on(machine, words_option(some_words()), [] { tolerate("uninitialised-read"); }), check,
      {"cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize", "cuCtxSynchronize",
       "cuStreamSynchronize", "cuEventSynchronize", "cudaDeviceReset", "cuDevicePrimaryCtxReset",
       "cuCtxSetCurrent", "cudaRuntimeGetVersion", "cudaGetErrorName", "cudaGetErrorString"});
}

}  // namespace hostside::grading::device_report_grader
