#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "common/grading/program.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"

namespace hostside::grading::word_tally_grader {
namespace {

/// A command line, the files that it names, and the output that is right for them.
struct Tally {
  explicit Tally(int ordinal, const std::vector<std::size_t>& sizes = {}) {
    start.arguments.push_back(std::to_string(ordinal));
    for (const std::size_t size : sizes) add_file(size);
  }

  void add_file(std::size_t size) {
    constexpr std::string_view bytes = "abcdefgh.,\xC3\xA9   \t\r\n";
    std::string text(size, ' ');
    for (char& byte : text) byte = bytes[random_between<std::size_t>(0, bytes.size() - 1)];
    const std::string name = fmt::format("text{}.txt", start.arguments.size());
    write_bytes(name, text);
    start.arguments.push_back(name);
    std::istringstream words(text);
    output +=
        fmt::format("{} {}\n", std::distance(std::istream_iterator<std::string>(words), {}), name);
  }

  ProgramStart start;
  std::string output;
};

void expect_counts(const Tally& tally, const ProgramRun& run) {
  ProgramStart plain = tally.start;
  plain.after = nullptr;
  expect_text_like_reference(
      run.output, run_reference(plain).output, tally.output,
      {.rule = "wrong-result",
       .message = "the counts are wrong",
       .why = "Every file that can be counted needs its line, in the order of the arguments.",
       .at = "main"});
}

void expect_clean_run(const Tally& tally) {
  const ProgramRun run = run_answer(tally.start);
  expect_success(run);
  expect_counts(tally, run);
}

/// For `after`. `wanted` is the primary context of device number `ordinal`.
void expect_only_context(CUcontext wanted, int ordinal) {
  for (const sim::Call& call : simulator().calls()) {
    if (call.context == nullptr || call.context == wanted) continue;
    reject({.rule = "wrong-context",
            .message =
                fmt::format("this {} ran in a context that is not the primary context of device {}",
                            as_written(call.made_by), ordinal),
            .why = "Each thread has its own context stack. A runtime call on an empty stack starts "
                   "a primary context, by default on device 0. Every context takes device memory.",
            .at = call});
  }
}

bool is_reset_by_worker(const sim::Call& call, std::thread::id main_thread) {
  return call.thread != main_thread &&
         is_answer_call(call, {"cudaDeviceReset", "cuDevicePrimaryCtxReset"});
}

}  // namespace

GRADE_PROGRAM(word_tally, "counts the words of one file", "retain-and-release") {
  expect_clean_run(Tally(0, {random_between<std::size_t>(300, 900)}));
}

GRADE_PROGRAM(word_tally, "counts the words of many files", "one-context-many-threads") {
  expect_clean_run(Tally(0, {257, 0, 1, 1500, 256, 700, 40, 2049}));
}

GRADE_PROGRAM(word_tally, "counts the other files when one file is too large",
              "a-library-shares-the-process", "[sim]") {
  constexpr std::size_t memory_size = 16384;
  // With three workers, one worker gets a small file, then the large file, then a smaller file.
  Tally tally(0, {500, 300, 900});
  write_bytes("large.txt", std::string(memory_size + 1, 'x'));
  tally.start.arguments.emplace_back("large.txt");
  for (const std::size_t size : {600, 200, 400}) tally.add_file(size);

  const std::thread::id main_thread = std::this_thread::get_id();
  tally.start.before = [&] {
    simulator().set_memory_size(0, memory_size);
    // What a reset breaks first depends on where the other workers are. So it is refused here, and
    // named afterwards.
    simulator().set_call_hook([&](const sim::Call& call) {
      return is_reset_by_worker(call, main_thread) ? CUDA_ERROR_NOT_PERMITTED : CUDA_SUCCESS;
    });
  };
  tally.start.after = [&] {
    for (const sim::Call& call : answer_calls()) {
      expect(!is_reset_by_worker(call, main_thread),
             {.rule = "caller-memory-destroyed",
              .message = "a worker tried to destroy the context that the other workers use",
              .why = "All threads share the primary context. A reset destroys everything in it, "
                     "whichever thread allocated it.",
              .at = call});
    }
  };
  const ProgramRun run = run_answer(tally.start);
  expect_clear_failure(run, "large.txt does not fit in device memory");
  expect_counts(tally, run);
}

GRADE_PROGRAM(word_tally, "uses only the device that the user chose",
              "one-shared-context-for-each-device", "[sim]") {
  for (const int ordinal : {1, 0}) {
    Tally tally(ordinal, {300, 0, 100, 600, 50});
    CUcontext wanted = nullptr;
    tally.start.before = [&] { wanted = primary_of(device_at(ordinal)); };
    tally.start.after = [&] { expect_only_context(wanted, ordinal); };
    expect_clean_run(tally);
  }
}

GRADE_PROGRAM(word_tally, "three workers use the GPU at the same time", "one-context-many-threads",
              "[sim]") {
  Tally tally(0, {300, 200, 100});
  std::optional<Rendezvous> launches;
  tally.start.before = [&] {
    launches.emplace(std::vector<std::string>{"cuLaunchKernel", "cuLaunchKernelEx"}, 3);
  };
  tally.start.after = [&] {
    const int most = launches->most_at_once();
    launches.reset();
    expect(most > 0, {.rule = "no-kernel", .message = "launched no kernel", .at = "main"});
    expect(most == 3,
           {.rule = "jobs-serialised",
            .message = fmt::format("only {} of 3 workers could launch at the same time", most),
            .why = "Many threads may use one context at once. Running the workers one at a time "
                   "only hides a bug, and makes the program slower.",
            .at = last_call({"cuLaunchKernel"}, "main")});
  };
  expect_success(run_answer(tally.start));
}

GRADE_PROGRAM(word_tally, "reports a missing file, and bad arguments", "retain-and-release") {
  Tally tally(0, {100});
  tally.start.arguments.emplace_back("missing.txt");
  tally.add_file(300);
  const ProgramRun run = run_answer(tally.start);
  expect_clear_failure(run, "missing.txt does not exist");
  expect_counts(tally, run);

  expect_clear_failure(run_answer({.arguments = {"0"}}), "no file was named");
  expect_clear_failure(run_answer({.arguments = {"one", "text1.txt"}}), "DEVICE is not a number");
  expect_clear_failure(run_answer({.arguments = {"1000", "text1.txt"}}), "there is no device 1000");
}

GRADE_PROGRAM(word_tally, "reports each failed CUDA call, and leaks nothing", "retain-and-release",
              "[sim]") {
  const Tally tally(0, {300});
  run_with_each_call_failing(
      tally.start,
      [&](const ProgramRun& run) {
        expect_failed_call_reported(run);
        expect(run.output.empty() || run.output == tally.output,
               {.rule = "wrong-result",
                .message = "printed a wrong count after this call failed",
                .why = "A file whose count is not known must get an error, and no count.",
                .at = *run.failed_call});
      },
      // A destructor may need these, and can then only warn.
      {"cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxSetCurrent", "cudaSetDevice"});
}

}  // namespace hostside::grading::word_tally_grader
