#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/lessons/00_first_program/first_checks.hpp"

namespace hostside::grading::stretch_contrast_grader {
namespace {

const std::vector<std::string> both_files{"in.pgm", "out.pgm"};

struct Image {
  int width;
  int height;
  std::vector<int> levels;

  std::string bytes() const { return {levels.begin(), levels.end()}; }
  std::string header() const { return fmt::format("P5\n{} {}\n255\n", width, height); }
  std::string file() const { return header() + bytes(); }
};

/// Low in contrast, apart from one black pixel and one white pixel.
Image random_photo(int width, int height) {
  const int darkest = random_between(70, 110);
  Image image{width, height, random_values(width * height, darkest, darkest + 70)};
  image.levels[random_between(0, width * height - 2)] = 0;
  image.levels.back() = 255;
  return image;
}

/// By sorting, where the solution uses a histogram. Gives the line to print.
std::string stretch_on_host(Image& image) {
  std::vector<int> sorted = image.levels;
  std::sort(sorted.begin(), sorted.end());
  const int low = sorted[sorted.size() / 100];
  const int high = sorted[sorted.size() - 1 - sorted.size() / 100];
  for (int& level : image.levels) {
    if (low != high) level = (std::clamp(level, low, high) - low) * 255 / (high - low);
  }
  return fmt::format("{} x {} pixels, low {}, high {}\n", image.width, image.height, low, high);
}

void expect_output_file(const std::string& file, const Image& expected, const std::string& input) {
  const std::string header = expected.header();
  expect(file.starts_with(header),
         {.rule = "wrong-header",
          .message = fmt::format("out.pgm starts with {:?}, not {:?}",
                                 file.substr(0, header.size()), header),
          .why = "The program must write OUTPUT.pgm, with exactly this header.",
          .at = "main"});
  std::vector<int> levels;
  for (const unsigned char level : file.substr(header.size())) levels.push_back(level);
  expect_values(levels, expected.levels,
                {.rule = "wrong-pixels",
                 .message = "the pixels of out.pgm are wrong for " + input,
                 .why = "The program printed the right `low` and `high`. Check the formula, the "
                        "levels outside that range, and that every pixel is read and written.",
                 .at = "main"});
}

/// `file` holds `image`, and `form` describes the file for a message.
void expect_stretched(Image image, const std::string& file, const std::string& form,
                      ProgramStart start = {}) {
  const std::string input = fmt::format("{} ({} x {})", form, image.width, image.height);
  const std::string line = stretch_on_host(image);
  write_bytes("in.pgm", file);
  const std::string reference_line = run_reference({.arguments = both_files}).output;
  REQUIRE((read_bytes("out.pgm") == image.file()));

  write_bytes("out.pgm", "an old file" + std::string(100, '.'));
  start.arguments = both_files;
  const ProgramRun run = run_answer(start);
  expect(run.status == 0, {.rule = "program-failed",
                           .message = fmt::format("exit status {} for {}", run.status, input),
                           .why = "This input is valid, so the program must end with status 0.",
                           .at = "main"});
  expect_text_like_reference(
      run.output, reference_line, line,
      {.rule = "wrong-range",
       .message = "the printed line is wrong for " + input,
       .why = "`low` and `high` come from the counts. Check that the counters start at zero, that "
              "each pixel is counted once, and the words \"more than `skip`\".",
       .at = "main"});
  expect_output_file(read_bytes("out.pgm").value_or(""), image, input);
}

void expect_stretched(const Image& image, const std::string& form = "a P5 file") {
  expect_stretched(image, image.file(), form);
}

void expect_refused(const std::string& file, const std::string& cause) {
  write_bytes("in.pgm", file);
  write_bytes("out.pgm", "an old file");
  expect_clear_failure(run_answer({.arguments = both_files}), cause);
  expect(read_bytes("out.pgm") == "an old file",
         {.rule = "output-after-bad-input",
          .message = "out.pgm was changed, although " + cause,
          .why = "A mistake in the input must not destroy the user's old output file.",
          .at = "main"});
}

/// /dev/full can be opened, but every write to it fails. The program gets only a link to it,
/// because a program may delete or replace its output file.
void expect_full_disk_reported(Image image) {
  namespace fs = std::filesystem;
  REQUIRE(fs::is_character_file("/dev/full"));
  write_bytes("in.pgm", image.file());
  fs::create_symlink("/dev/full", "full.pgm");
  const ProgramRun run = run_answer({.arguments = {"in.pgm", "full.pgm"}});
  const bool replaced_the_link = fs::is_regular_file("full.pgm");
  if (replaced_the_link && run.status == 0) {
    stretch_on_host(image);
    expect_output_file(read_bytes("full.pgm").value_or(""), image, "a P5 file");
  } else {
    expect_clear_failure(run, "the disk was full: full.pgm could be opened, but not written");
  }
  fs::remove("full.pgm");
}

/// A thread may read or write up to 16 pixels at once, and need not count with atomicAdd.
void expect_both_steps_in_kernels(std::uint64_t pixels) {
  int reading_kernels = 0;
  std::uint64_t writes = 0;
  for (const sim::Operation& launch : answer_operations(sim::Operation::Kind::kernel)) {
    const sim::KernelActivity activity = simulator().activity(launch.id);
    reading_kernels += activity.global_reads > 0 ? 1 : 0;
    writes += activity.global_writes;
  }
  expect(reading_kernels >= 2 && writes >= pixels / 16,
         {.rule = "not-on-the-gpu",
          .message = fmt::format("for {} pixels, {} launches read memory, and wrote {} values",
                                 pixels, reading_kernels, writes),
          .why = "One kernel must count the levels, and another must calculate the new pixels.",
          .at = "main"});
}

}  // namespace

GRADE_PROGRAM(stretch_contrast, "stretches a tiny image", "stretching-the-contrast") {
  expect_stretched({3, 2, {100, 110, 120, 101, 107, 113}});
}

GRADE_PROGRAM(stretch_contrast, "stretches a photo", "stretching-the-contrast") {
  expect_stretched(random_photo(random_between(90, 110), random_between(50, 70)));
}

GRADE_PROGRAM(stretch_contrast, "skips exactly one pixel in 100", "stretching-the-contrast") {
  // `skip` is 2, and the pixels at each end all differ.
  Image image{23, 13, random_values(23 * 13, 100, 150)};
  for (int i = 0; i < 5; ++i) {
    image.levels[i] = 10 * i;
    image.levels[100 + i] = 255 - 10 * i;
  }
  expect_stretched(image);
}

GRADE_PROGRAM(stretch_contrast, "changes nothing if low equals high", "stretching-the-contrast") {
  expect_stretched({1, 1, {200}});
  Image image{20, 10, std::vector<int>(200, 90)};
  image.levels[7] = 3;
  image.levels[8] = 250;
  expect_stretched(image, "an image with almost only one level");
}

GRADE_PROGRAM(stretch_contrast, "handles the widest and the tallest image", "the-last-block") {
  expect_stretched(random_photo(16384, 1));
  expect_stretched(random_photo(1, 16384));
}

GRADE_PROGRAM(stretch_contrast, "reads P2 files", "the-pgm-format") {
  const Image image{3, 2, {7, 255, 30, 0, 128, 64}};
  expect_stretched(image, "P2\n3 2\n255\n7 255 30\n0 128 64\n", "a P2 file");
  expect_stretched(
      image, "P2\r\n# Hi\r\n3 2\r\n255\r\n  7\t255\r\n30 0\r\n128  64",
      "a P2 file with a comment, \\r\\n line ends, and no line end after the last pixel");
  expect_stretched(image, "P2 3 2 255 7 255 30 0 128 64 99 end",
                   "a P2 file with text after the last pixel");
}

GRADE_PROGRAM(stretch_contrast, "reads any valid P5 file", "the-pgm-format") {
  const Image image{3, 2, {'\n', ' ', '#', 0, '\r', 200}};
  expect_stretched(image, "a P5 file whose first pixels are the bytes of \\n, a space and #");
  expect_stretched(image, "P5\n# Made in 2020\n#\n3 # 4 5\n\t2\n# levels\n255 " + image.bytes(),
                   "a P5 file with comments between all fields");
  expect_stretched(image, image.file() + "\nmore", "a P5 file with bytes after the last pixel");
}

GRADE_PROGRAM(stretch_contrast, "counts and stretches in kernels", "the-plan", "[sim]") {
  const Image image = random_photo(128, 96);
  expect_stretched(image, image.file(), "a P5 file",
                   {.before = [] { simulator().set_device_count(1); },
                    .after = [&] { expect_both_steps_in_kernels(image.levels.size()); }});
}

GRADE_PROGRAM(stretch_contrast, "refuses a bad input file", "the-pgm-format") {
  expect_refused("", "in.pgm is empty");
  expect_refused("P6\n1 1\n255\n123", "in.pgm starts with P6");
  expect_refused("P5\n# only a comment", "the header ends after a comment");
  expect_refused("P5\n0 1\n255\nab", "the width is 0");
  expect_refused("P5\n2 -1\n255\nab", "the height is -1");
  expect_refused("P5\n16385 1\n255\n" + std::string(16385, 'a'), "the width is 16385");
  expect_refused("P5\n1 16385\n255\n" + std::string(16385, 'a'), "the height is 16385");
  expect_refused("P5\n2 1\n65535\nabcd", "the header has 65535 in place of 255");
  expect_refused("P2\n2 1\n15\n3 9\n", "the header has 15 in place of 255");
  expect_refused("P5\n2 2\n255\nabc", "the P5 file has 3 of its 4 pixels");
  expect_refused("P2\n2 2\n255\n1 2 3\n", "the P2 file has 3 of its 4 pixels");
  expect_refused("P2\n2 1\n255\n1 256\n", "a pixel is 256");
  expect_refused("P2\n2 1\n255\n-1 5\n", "a pixel is -1");
  expect_refused("P2\n2 1\n255\nx 5\n", "a pixel is x");
}

GRADE_PROGRAM(stretch_contrast, "refuses bad arguments", "the-plan") {
  write_bytes("in.pgm", random_photo(4, 4).file());
  expect_clear_failure(run_answer({.arguments = {"in.pgm"}}), "there is only one argument");
  expect_clear_failure(run_answer({.arguments = {"in.pgm", "a.pgm", "b.pgm"}}),
                       "there are three arguments");
  expect_clear_failure(run_answer({.arguments = {"none.pgm", "out.pgm"}}),
                       "none.pgm does not exist");
  expect(!read_bytes("out.pgm"), {.rule = "output-after-bad-input",
                                  .message = "out.pgm was created, although there is no input",
                                  .at = "main"});
  expect_clear_failure(run_answer({.arguments = {"in.pgm", "no_folder/out.pgm"}}),
                       "the output's folder does not exist");
}

GRADE_PROGRAM(stretch_contrast, "reports that the disk is full", "a-write-can-fail") {
  // The small image fails only when the file is closed. The large image fails in the write.
  expect_full_disk_reported(random_photo(4, 4));
  expect_full_disk_reported(random_photo(128, 96));
}

GRADE_PROGRAM(stretch_contrast, "reports that there is no GPU", "check-every-call") {
  write_bytes("in.pgm", random_photo(4, 4).file());
  expect_failure_with_no_gpu({.arguments = both_files});
}

GRADE_PROGRAM(stretch_contrast, "reports any call or launch that fails", "check-every-call",
              "[sim]") {
  write_bytes("in.pgm", random_photo(4, 4).file());
  expect_every_call_checked({.arguments = both_files});
}

}  // namespace hostside::grading::stretch_contrast_grader
