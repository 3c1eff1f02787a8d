#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"
#include "tests/lessons/06_kernel_launch/image_formula/pictures.hpp"
#include "tests/lessons/06_kernel_launch/launch_checks.hpp"

namespace hostside::grading::image_formula_grader {
namespace {

Formula negative() {
  return {"white - v", [](const Place& p) { return p.picture->white - p.v(); }};
}

Formula shifted(int dx, int dy) {
  return {fmt::format("at({}, {})", dx, dy), [=](const Place& p) { return p.at(dx, dy); }};
}

/// One run that must succeed.
struct Job {
  Picture picture;
  std::vector<Formula> formulas;
  std::string why;                  ///< Explains a wrong result.
  std::optional<std::string> file;  ///< The picture as it is saved, if not in the plainest way.
  std::string output = "out.pnm";
  ProgramStart start;  ///< Its arguments come before INPUT.
};

/// Names the first wrong sample of a binary file. The first wrong line would be unreadable.
void expect_same_samples(const std::string& actual, const Picture& expected, Mistake mistake) {
  const std::string file = file_of(expected);
  const std::size_t header = header_of(expected).size();
  const auto [found, wanted] = std::ranges::mismatch(actual, file);
  const std::size_t same = found - actual.begin();
  if (same < header) {
    mistake.message += fmt::format(": it should start with {:?}", header_of(expected));
    reject(mistake);
  }
  if (found == actual.end() || wanted == file.end()) {
    mistake.message += fmt::format(": it has {} bytes, not {}", actual.size(), file.size());
  } else {
    const std::size_t sample = same - header;
    const std::size_t pixel = sample / expected.channels();
    mistake.message +=
        fmt::format(": at x = {}, y = {}, c = {}, the sample is {}, not {}", pixel % expected.width,
                    pixel / expected.width, sample % expected.channels(),
                    static_cast<unsigned char>(*found), expected.samples[sample]);
  }
  expect(actual == file, mistake);
}

void compare(const Job& job) {
  ProgramStart start = job.start;
  start.arguments.insert(start.arguments.end(), {"in.pnm", job.output});
  Picture expected = job.picture;
  for (const Formula& formula : job.formulas) {
    start.arguments.push_back(formula.text);
    expected = transformed(expected, formula);
  }
  const auto prepare_files = [&] {
    std::filesystem::remove("out.pnm");
    write_bytes("in.pnm", job.file.value_or(file_of(job.picture)));
  };
  const auto image_from = [&](const ProgramRun& run) {
    return job.output == "-" ? run.output : read_bytes(job.output).value_or("");
  };

  prepare_files();
  const ProgramRun run = run_answer(start);
  expect(run.status == 0,
         {.rule = "program-failed",
          .message = fmt::format("`{}` ended with exit status {} for a valid P{} image of {} by {}",
                                 run.command, run.status, job.picture.format, job.picture.width,
                                 job.picture.height),
          .why = job.why,
          .at = "main"});
  const std::string actual = image_from(run);
  prepare_files();
  const std::string reference = image_from(run_reference({.arguments = start.arguments}));
  REQUIRE(reference == file_of(expected));

  const Mistake mistake{.rule = "wrong-result",
                        .message = fmt::format("`{}` wrote a wrong image", run.command),
                        .why = job.why,
                        .at = "main"};
  if (expected.is_text()) {
    expect_text_like_reference(actual, reference, file_of(expected), mistake);
  } else {
    expect_same_samples(actual, expected, mistake);
  }
}

void expect_no_output(const ProgramRun& run, const std::optional<std::string>& old_file) {
  const bool printed = !run.output.empty();
  expect(!printed && read_bytes("out.pnm") == old_file,
         {.rule = "output-after-failure",
          .message = fmt::format("`{}` failed, but it {}", run.command,
                                 printed ? "printed to stdout" : "created or changed out.pnm"),
          .why = "A failed run must not destroy the user's old file, or give part of an image. "
                 "Opening a file for writing already empties it.",
          .at = "main"});
}

ProgramRun expect_refused(const ProgramStart& start, const std::string& cause) {
  const auto old_file = read_bytes("out.pnm");
  ProgramRun run = run_answer(start);
  expect_clear_failure(run, cause);
  expect_no_output(run, old_file);
  return run;
}

void write_small_input() { write_bytes("in.pnm", file_of(random_picture(2, 3, 2))); }

/// Makes the run check that each launch goes to `device`. Needs the simulator.
void watch_device(ProgramStart& start, int device) {
  static std::optional<CUdevice> other_device;
  start.before = [device] {
    simulator().set_call_hook([device](const sim::Call& call) {
      CUdevice current = device;
      if (call.name.starts_with("cuLaunchKernel")) static_cast<void>(cuCtxGetDevice(&current));
      if (current != device) other_device = current;
      return CUDA_SUCCESS;
    });
  };
  start.after = [device] {
    expect(!other_device, {.rule = "wrong-device",
                           .message = fmt::format("a kernel ran on device {}, not on device {}",
                                                  other_device.value_or(0), device),
                           .why = "A module and its launches belong to the current context.",
                           .at = last_launch("main")});
  };
}

void expect_cubin_after_ptx() {
  const auto loads = answer_calls({"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoad",
                                   "cuModuleLoadFatBinary", "cuLibraryLoadData"});
  const Where at = loads.empty() ? Where("main") : Where(loads.back());
  // The simulator accepts PTX, so a second load that succeeds was given PTX again.
  expect(loads.size() > 1 && loads[1].result != CUDA_SUCCESS,
         {.rule = "ptx-too-new",
          .message = "did not try the cubin after CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
          .why = "A driver cannot compile PTX from a later toolkit. It can run that toolkit's "
                 "machine code.",
          .at = at});
  expect(loads[1].result != CUDA_ERROR_INVALID_IMAGE && loads[1].result != CUDA_ERROR_INVALID_VALUE,
         {.rule = "no-cubin",
          .message = "gave the older driver something that is not a cubin",
          .why = "NVRTC makes a cubin only if its options name a real GPU, as -arch=sm_90 does. A "
                 "cubin is not a C string: some of its bytes are zero.",
          .at = at});
}

}  // namespace

GRADE_PROGRAM(image_formula, "applies a formula to a grey text image", "compiling-at-run-time") {
  compare({.picture = random_picture(2, 5, 3, random_between(20, 200)),
           .formulas = {negative()},
           .why = "The specification gives the exact form of the output, with every space.",
           .output = "-"});
}

GRADE_PROGRAM(image_formula, "gives a formula the position and the size",
              "threads-blocks-and-grids") {
  // Each division gives another result if its name is a float.
  const Formula position{"x / 2 * 3 + y / 2 * 7 + (x % 2 ? width / 2 : height / 2) + __popc(y)",
                         [](const Place& p) {
                           const int size = p.x % 2 != 0 ? p.picture->width : p.picture->height;
                           const int bits = std::popcount(static_cast<unsigned>(p.y));
                           const int sum = p.x / 2 * 3 + p.y / 2 * 7 + size / 2 + bits;
                           return sum;
                         }};
  compare({.picture = random_picture(2, 37, 19),
           .formulas = {position},
           .why = "x is the column and y is the row. They are ints, like width and height."});
}

GRADE_PROGRAM(image_formula, "rounds and limits each result", "project-formulas-for-images") {
  const Formula extremes{
      "y == 0 ? v / 2 : y == 1 ? v * 3 - white / 4 : y == 2 ? (v - 50) * 1e30f : sqrtf(-1 - v)",
      [](const Place& p) {
        if (p.y == 0) return p.v() / 2;
        if (p.y == 1) return p.v() * 3 - p.picture->white / 4.0;
        return p.y == 2 ? (p.v() - 50) * 1e30 : std::nan("");
      }};
  Picture picture = random_picture(2, 12, 4, 103);
  for (int y = 0; y < 4; ++y) std::ranges::copy(std::vector{1, 5, 103}, &picture.samples[y * 12]);
  compare({.picture = picture,
           .formulas = {extremes},
           .why =
               "`v` and `white` are floats. A result such as 2.5 is rounded up. Each result must "
               "stay between 0 and `white`, and NaN becomes 0."});
}

GRADE_PROGRAM(image_formula, "handles colour images and binary files",
              "project-formulas-for-images") {
  const Formula mixed{"-v / 4 + (c == 0 ? b / 2 : c == 1 ? r / 2 : g / 2) * 2",
                      [](const Place& p) { return -p.v() / 4 + p.channel((p.c + 2) % 3); }};
  for (const int format : {3, 5, 6}) {
    compare({.picture = random_picture(format, 17, 9),
             .formulas = {mixed},
             .why = "A colour pixel has three samples. In a grey image, r, g and b are all v. A "
                    "binary sample is one unsigned byte.",
             .output = format == 6 ? "-" : "out.pnm"});
  }
}

GRADE_PROGRAM(image_formula, "reads the old samples of other pixels", "threads-blocks-and-grids") {
  const Formula around{"(at(-1, 0) + at(2, 1) + at(0, -3) + at(width, -height)) / 4",
                       [](const Place& p) {
                         const double corner = p.at(p.picture->width, -p.picture->height);
                         return (p.at(-1, 0) + p.at(2, 1) + p.at(0, -3) + corner) / 4;
                       }};
  for (const Picture& picture : {random_picture(6, 33, 21), random_picture(5, 1, 1),
                                 random_picture(5, 16384, 1), random_picture(5, 1, 16384)}) {
    compare({.picture = picture,
             .formulas = {around},
             .why = "`at` gives a sample from before this formula, in whatever order the threads "
                    "run. Outside the image, it uses the nearest pixel inside."});
  }
}

GRADE_PROGRAM(image_formula, "uses the nearest pixel for any dx and dy",
              "project-formulas-for-images") {
  // The distance depends on v, so that the compiler cannot remove an overflow.
  const Formula far_away{
      "c == 0 ? at(2147483647 - int(v) % 2, 0) : c == 1 ? at(0, 2147483647 - int(v) % 2) : "
      "at(-2147483647 - int(v) % 2, -2147483647 - int(v) % 2)",
      [](const Place& p) {
        if (p.c == 2) return p.at(INT_MIN, INT_MIN);
        return p.c == 0 ? p.at(INT_MAX, 0) : p.at(0, INT_MAX);
      }};
  compare({.picture = random_picture(6, 9, 7),
           .formulas = {far_away},
           .why = "dx and dy may be any ints. So x + dx and y + dy may not fit in an int."});
}

GRADE_PROGRAM(image_formula, "applies several formulas in order", "modules") {
  const Formula quarter{"v / 4", [](const Place& p) { return p.v() / 4; }};
  const Formula tripled{"at(1, 0) * 3", [](const Place& p) { return p.at(1, 0) * 3; }};
  const std::string why =
      "Each formula sees the whole result of the previous formula, after rounding. OUTPUT may be "
      "the same file as INPUT.";
  compare({.picture = random_picture(5, 30, 20), .formulas = {quarter, tripled}, .why = why});
  compare({.picture = random_picture(3, 4, 3),
           .formulas = {negative(), quarter, tripled},
           .why = why,
           .output = "in.pnm"});
}

GRADE_PROGRAM(image_formula, "reads files that other programs saved",
              "project-formulas-for-images") {
  compare({.picture = {2, 3, 2, 15, {0, 1, 2, 13, 14, 15}},
           .formulas = {negative()},
           .why = "This file has comments, tabs, \\r\\n, and no line break at its end. Its lines "
                  "are not rows.",
           .file = "P2\r\n# Made by 2 editors\r\n#\r\n3\t# width\r\n 2\r\n# white:\r\n15\r\n"
                   "  0  1\r\n\r\n2\t13 14\r\n15"});
  compare(
      {.picture = {2, 2, 1, 9, {3, 4}},
       .formulas = {negative()},
       .why = "This file has comments with no space before them. A comment counts as whitespace.",
       .file = "P2#grey\n2#width\n1#height\n9\n3 4\n"});
  const Picture spaces{5, 4, 2, 255, {'\n', ' ', '#', '\r', 0, 255, 26, '\t'}};
  compare({.picture = spaces,
           .formulas = {negative()},
           .why = "Exactly one whitespace character follows the header of a binary file. The "
                  "bytes after it are samples, even if they look like spaces or a comment. More "
                  "bytes may follow the last sample.",
           .file = "P5 4 2\n# scanned\n255 " + samples_of(spaces) + "\nmore"});
}

GRADE_PROGRAM(image_formula, "shows the compiler's log for a bad formula",
              "compiling-at-run-time") {
  write_small_input();
  // Many other errors come first, so that the log is long.
  std::string bad;
  for (int i = 0; i < 30; ++i) bad += fmt::format("unknown_{} + ", i);
  const std::string last = fmt::format("brightness_{}", random_between(1000, 9999));
  for (const int number : {1, 3}) {
    ProgramStart start{.arguments = {"in.pnm", "out.pnm", "v", "v", "v"}};
    start.arguments[1 + number] = number == 1 ? last : bad + last;
    const ProgramRun run = expect_refused(start, "a formula does not compile");
    const std::string error = fmt::format("\"{}\" is undefined", last);
    expect(run.errors.find(error) != std::string::npos,
           {.rule = "compile-log-lost",
            .message = fmt::format("stderr does not have the compiler's words: {}", error),
            .why = "NVRTC prints nothing. Only its log tells the user what is wrong, and the log "
                   "can be long.",
            .at = "main"});
    const std::string name = fmt::format("formula {}", number);
    expect(run.errors.find(name) != std::string::npos,
           {.rule = "formula-not-named",
            .message = fmt::format("stderr does not have the words \"{}\"", name),
            .why = "The user must learn which formula is wrong. The first is formula 1.",
            .at = "main"});
    write_bytes("out.pnm", "an old file");
  }
  compare({.picture = random_picture(2, 3, 2),
           .formulas = {{"(x + 1, v)", [](const Place& p) { return p.v(); }}},
           .why = "This formula compiles with a warning. Only the status of the compilation says "
                  "whether it failed, and the log must not go to stdout.",
           .output = "-"});
}

GRADE_PROGRAM(image_formula, "refuses a bad file", "project-formulas-for-images") {
  const ProgramStart start{.arguments = {"in.pnm", "out.pnm", "v"}};
  expect_refused(start, "in.pnm does not exist");
  write_bytes("out.pnm", "an old file");
  const std::vector<std::pair<std::string, std::string>> bad_files{
      {"", "the file is empty"},
      {"P7\n1 1\n255\n1 1 1\n", "the format is P7"},
      {"P2\n2 # and no height", "the header is incomplete"},
      {"P2\n0 1\n255\n", "the width is 0"},
      {"P2\n1 -1\n255\n1\n", "the height is -1"},
      {"P2\n4294967297 1\n255\n1\n", "the width is 4294967297"},
      {"P5\n1 16385\n255\n" + std::string(16385, 'a'), "the height is 16385"},
      {"P2\n1 1\n0\n0\n", "`white` is 0"},
      {"P5\n1 1\n65535\nab", "`white` is 65535"},
      {"P3\n1 1\n255\n1 2\n", "the last text sample is missing"},
      {"P6\n2 1\n255\nabcde", "the last binary sample is missing"},
      {"P2\n2 1\n255\n1 x\n", "a sample is not a number"},
      {"P2\n2 1\n255\n1 256\n", "a text sample is larger than `white`"},
      {"P5\n2 1\n97\nab", "a binary sample is larger than `white`"}};
  for (const auto& [file, cause] : bad_files) {
    write_bytes("in.pnm", file);
    constexpr std::size_t shown = 30;
    expect_refused(
        start, fmt::format("{} (in.pnm {} {:?})", cause,
                           file.size() > shown ? "starts with" : "holds", file.substr(0, shown)));
  }
}

GRADE_PROGRAM(image_formula, "refuses wrong arguments", "project-formulas-for-images") {
  write_small_input();
  expect_refused({}, "it has no arguments");
  expect_refused({.arguments = {"in.pnm", "out.pnm"}}, "it has no formula");
  expect_refused({.arguments = {"--device"}}, "--device has no number");
  expect_refused({.arguments = {"--device", "x", "in.pnm", "out.pnm", "v"}}, "x is not a number");
  expect_refused({.arguments = {"--device", "99", "in.pnm", "out.pnm", "v"}},
                 "there is no device 99");
  expect_refused({.arguments = {"in.pnm", "no_folder/out.pnm", "v"}}, "no_folder does not exist");
}

GRADE_PROGRAM(image_formula, "runs on the chosen device", "modules", "[sim]") {
  for (const int device : {0, 1}) {
    Job job{.picture = random_picture(2, 3, 2),
            .formulas = {negative()},
            .why = "The memory, the module and the launch must all be on the chosen device."};
    if (device == 1) job.start.arguments = {"--device", "1"};
    watch_device(job.start, device);
    compare(job);
  }
  expect_refused(
      {.arguments = {"in.pnm", "out.pnm", "v"}, .before = [] { simulator().set_device_count(0); }},
      "the machine has no GPU");
}

GRADE_PROGRAM(image_formula, "works in parallel, and keeps the image on the GPU",
              "threads-blocks-and-grids", "[sim]") {
  Job job{.picture = random_picture(6, 70, 50),
          .formulas = {shifted(1, 0), shifted(0, 1), negative(), shifted(-2, 0), shifted(0, -2)},
          .why = "Each formula sees the whole result of the previous formula."};
  job.start.after = [samples = job.picture.samples.size()] {
    expect_many_blocks("main");
    // One store holds at most 16 bytes.
    expect(total_activity(&sim::KernelActivity::global_writes) >= samples / 16,
           {.rule = "work-not-on-gpu",
            .message = "the kernels did not write the whole image",
            .at = last_launch("main")});
    const BytesCopied bytes = bytes_copied();
    const std::uint64_t limit = 4 * samples + 4096;
    expect(bytes.up <= limit && bytes.down <= limit,
           {.rule = "too-many-bytes-copied",
            .message = fmt::format("uploaded {} bytes and downloaded {}; the limit for each is {}",
                                   bytes.up, bytes.down, limit),
            .why = "Copying an image takes much longer than applying a simple formula to it. The "
                   "result of one formula must stay on the device for the next formula.",
            .at = "main"});
  };
  compare(job);
}

GRADE_PROGRAM(image_formula, "gives a cubin to an older driver", "compiling-at-run-time", "[sim]") {
  write_small_input();
  const auto refuse_first_load = [] {
    tolerate("unsupported");
    simulator().set_call_hook([](const sim::Call& call) {
      static int loads = 0;
      const bool is_load =
          call.name.starts_with("cuModuleLoad") || call.name == "cuLibraryLoadData";
      return is_load && ++loads == 1 ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_SUCCESS;
    });
  };
  expect_refused({.arguments = {"in.pnm", "out.pnm", "v"},
                  .before = refuse_first_load,
                  .after = expect_cubin_after_ptx},
                 "the simulator refused the cubin too");
}

GRADE_PROGRAM(image_formula, "reports each failed CUDA call", "project-formulas-for-images",
              "[sim]") {
  write_small_input();
  const std::string old_file = "an old file";
  const auto before = [&] {
    write_bytes("out.pnm", old_file);
    // A program may try the cubin after any failed load.
    tolerate("unsupported");
  };
  const auto check = [&](const ProgramRun& run) {
    expect_failed_call_reported(run);
    expect_no_output(run, old_file);
  };
  // hostside::Module pushes a context in order to clean up.
  run_with_each_call_failing({.arguments = {"in.pnm", "out.pnm", "v"}, .before = before}, check,
                             {"cuCtxPushCurrent"});
}

}  // namespace hostside::grading::image_formula_grader
