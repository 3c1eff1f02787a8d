#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/lessons/09_host_threads/pool_checks.hpp"

namespace hostside::grading::checksum_pool_grader {
namespace {

using Words = std::vector<std::string>;

/// Byte by byte, as RFC 1950 defines it.
unsigned adler32(const std::string& bytes) {
  unsigned a = 1;
  unsigned b = 0;
  for (const char byte : bytes) {
    a = (a + static_cast<unsigned char>(byte)) % 65521;
    b = (b + a) % 65521;
  }
  return b << 16 | a;
}

std::string random_bytes(std::size_t count) {
  const std::vector<unsigned char> bytes = random_values<unsigned char>(count, 0, 255);
  return {bytes.begin(), bytes.end()};
}

/// Files in the test's folder, with the line that each must get.
struct Files {
  Files() = default;
  Files(int count, std::size_t smallest, std::size_t largest) {
    for (int i = 0; i < count; ++i) add(random_bytes(random_between(smallest, largest)));
  }

  /// The names are not in alphabetical order.
  void add(const std::string& bytes) { add(bytes, fmt::format("f{}.bin", 99 - names.size())); }

  void add(const std::string& bytes, const std::string& name) {
    write_bytes(name, bytes);
    names.push_back(name);
    lines.push_back(fmt::format("{:08x} {} {}\n", adler32(bytes), bytes.size(), name));
  }

  [[nodiscard]] Words after(Words options) const {
    options.insert(options.end(), names.begin(), names.end());
    return options;
  }

  [[nodiscard]] std::string output() const {
    std::string text;
    for (const std::string& line : lines) text += line;
    return text;
  }

  Words names;
  Words lines;
};

void expect_output(const ProgramRun& run, const Files& files) {
  expect_text_like_reference(
      run.output, run_reference({.arguments = files.names}).output, files.output(),
      {.rule = "wrong-result", .message = "the output is wrong", .at = "main"});
}

void expect_right(const ProgramRun& run, const Files& files) {
  expect_success(run);
  expect_output(run, files);
}

void expect_status(const ProgramRun& run, int status) {
  expect(run.status == status, {.rule = "wrong-status",
                                .message = fmt::format("`{}` ended with status {}, not {}",
                                                       run.command, run.status, status),
                                .at = "main"});
}

void expect_refused(const ProgramRun& run, const std::string& cause, int status) {
  expect_clear_failure(run, cause);
  expect_status(run, status);
  expect(run.output.empty(),
         {.rule = "wrong-result", .message = "wrote to stdout, although " + cause, .at = "main"});
}

void expect_named(const ProgramRun& run, const std::string& file) {
  expect(run.errors.find(file) != std::string::npos,
         {.rule = "failed-file-not-named",
          .message = fmt::format("{} got no line, and no message on stderr names it", file),
          .why = "The user must learn which files have no checksum.",
          .at = "main"});
}

/// After one failed CUDA call, one file may have no line.
void expect_one_file_lost_at_most(const ProgramRun& run, const Files& files, const Where& at) {
  std::string printed;
  Words lost;
  for (std::size_t i = 0; i < files.names.size(); ++i) {
    if (run.output.find(files.lines[i]) == std::string::npos) {
      lost.push_back(files.names[i]);
    } else {
      printed += files.lines[i];
    }
  }
  expect(
      run.output == printed,
      {.rule = "wrong-result",
       .message = "one CUDA call failed, and the program printed a wrong line",
       .why = "If a call fails, the sums of that piece are not valid. The file must get no line.",
       .at = at});
  expect(lost.size() <= 1,
         {.rule = "one-failure-stops-others",
          .message = fmt::format("one CUDA call failed, and {} files got no line", lost.size()),
          .why = "After an ordinary error the GPU still works, so the worker can go on. Remember "
                 "that a runtime error also stays in the thread's last-error slot.",
          .at = at});
  expect(!run.errors.empty(), {.rule = "no-error-message",
                               .message = "a CUDA call failed, and nothing was written to stderr",
                               .at = at});
  for (const std::string& file : lost) expect_named(run, file);
  expect_status(run, lost.empty() ? 0 : 1);
}

void expect_kernels_read(std::size_t bytes) {
  std::uint64_t reads = 0;
  for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
    reads += simulator().activity(kernel.id).global_reads;
  }
  // One load gives a thread at most 16 bytes.
  expect(reads * 16 >= bytes,
         {.rule = "work-not-on-gpu",
          .message = fmt::format("kernels made {} loads for a file of {} bytes", reads, bytes),
          .why = "Kernels must read every byte of the file, and compute the sums.",
          .at = "main"});
}

void expect_allocations_at_most(std::size_t most) {
  const auto calls = answer_calls({"cuMemAlloc", "cuMemAllocPitch", "cuMemAllocManaged",
                                   "cuMemAllocAsync", "cuMemAllocFromPoolAsync", "cuMemAllocHost",
                                   "cuMemHostAlloc", "cuMemHostRegister"});
  if (calls.size() <= most) return;
  reject({.rule = "too-many-allocations",
          .message = fmt::format("made {} allocations, and the limit is {}", calls.size(), most),
          .why = "Allocating is slow, and freeing may wait for the other workers. A worker can use "
                 "the same buffers for all its files.",
          .at = calls.back()});
}

void expect_memory_at_most(const std::vector<sim::Resource>& resources, std::size_t most) {
  std::size_t bytes = 0;
  for (const sim::Resource& resource : resources) bytes += resource.bytes;
  if (bytes <= most) return;
  reject({.rule = "too-much-memory",
          .message = fmt::format("one worker had {} bytes, and the limit is {}", bytes, most),
          .why = "The memory of a worker must depend on the size of a piece, not of a file.",
          .at = *std::ranges::max_element(resources, {}, &sim::Resource::bytes)});
}

}  // namespace

GRADE_PROGRAM(checksum_pool, "prints the checksum of one small file",
              "project-checksums-of-many-files-on-all-gpus") {
  Files files;
  files.add("abc", "abc.txt");
  REQUIRE(files.output() == "024d0127 3 abc.txt\n");
  expect_right(run_answer({.arguments = files.names}), files);
}

GRADE_PROGRAM(checksum_pool, "handles empty and binary files",
              "project-checksums-of-many-files-on-all-gpus") {
  Files files(1, 1'000, 3'000);
  files.add("");
  files.add(std::string(1, '\0'));
  files.add("\xEF\xBB\xBFtwo lines\r\nfrom Windows\x1A", "my notes.txt");
  files.add("");
  expect_right(run_answer({.arguments = files.names}), files);
}

GRADE_PROGRAM(checksum_pool, "combines the pieces of a file",
              "project-checksums-of-many-files-on-all-gpus") {
  Files files;
  for (const int size : {299, 300, 301, 900, random_between(1'000, 1'400)}) {
    files.add(random_bytes(size));
  }
  expect_right(run_answer({.arguments = files.after({"--piece", "300"})}), files);
  const Files tiny(1, 5, 9);
  expect_right(run_answer({.arguments = tiny.after({"--piece", "1", "--workers", "8"})}), tiny);
}

GRADE_PROGRAM(checksum_pool, "does not overflow with large pieces",
              "project-checksums-of-many-files-on-all-gpus") {
  // For the second piece, both `weighted` and `n * a` need more than 32 bits.
  Files files;
  files.add(std::string(2 * 68'600, '\xFF'));
  expect_right(run_answer({.arguments = files.after({"--piece", "68600"})}), files);
}

GRADE_PROGRAM(checksum_pool, "computes on the GPU, piece by piece, in limited memory",
              "project-checksums-of-many-files-on-all-gpus", "[sim]") {
  constexpr std::size_t piece = 2048;
  constexpr std::size_t pieces = 16;
  const Files files(1, piece * pieces, piece * pieces);
  const auto check = [&](const Standstill& seen) {
    expect_kernels_read(piece * pieces);
    expect_memory_at_most(seen.resources, 4 * piece + 16'384);
    const std::size_t kernels = answer_operations(sim::Operation::Kind::kernel).size();
    expect(kernels >= pieces,
           {.rule = "piece-size-ignored",
            .message = fmt::format("launched {} kernels for a file of {} pieces", kernels, pieces),
            .at = last_launch("main")});
  };
  const Words arguments = files.after({"--workers", "1", "--piece", std::to_string(piece)});
  expect_right(run_with_stops(arguments, 1, every_launch_from(1), check), files);
}

GRADE_PROGRAM(checksum_pool, "refuses wrong arguments",
              "project-checksums-of-many-files-on-all-gpus") {
  const Files files(1, 10, 20);
  for (const Words& arguments :
       {Words{}, Words{"--workers", "2"}, Words{"--piece"}, files.after({"--workers", "0"}),
        files.after({"--workers", "9"}), files.after({"--workers", "2x"}),
        files.after({"--piece", "-1"}), files.after({"--piece", "16777217"}),
        files.after({"--piece", "99999999999999999999"}), files.after({"--colour", "2"})}) {
    expect_refused(run_answer({.arguments = arguments}), "the arguments are wrong", 2);
  }
  expect_right(run_answer({.arguments = files.after({"--workers", "1", "--piece", "16777216"})}),
               files);
}

GRADE_PROGRAM(checksum_pool, "prints many files in the order of the arguments",
              "a-pool-of-workers") {
  Files files(1, 4'000, 5'000);
  for (int i = 0; i < 12; ++i) files.add(random_bytes(random_between(1, 600)));
  files.add(*read_bytes(files.names[1]), std::string(files.names[1]));
  expect_right(run_answer({.arguments = files.after({"--piece", "512"})}), files);
}

GRADE_PROGRAM(checksum_pool, "goes on after a file that it cannot read", "a-pool-of-workers") {
  const Files files(3, 10, 200);
  std::filesystem::create_directory("photos");
  for (const char* const bad : {"missing.bin", "photos"}) {
    // More bad files than workers, in case a worker ends after a bad file.
    const ProgramRun run = run_answer({.arguments = {"--workers", "1", files.names[0], bad, bad,
                                                     bad, files.names[1], files.names[2]}});
    expect_clear_failure(run, fmt::format("{} cannot be read", bad));
    expect_output(run, files);
    expect_named(run, bad);
    expect_status(run, 1);
  }
}

GRADE_PROGRAM(checksum_pool, "runs N workers on each GPU at the same time", "what-a-thread-owns",
              "[sim]") {
  const Files files(10, 10, 100);
  expect_right(run_with_all_workers_launching(files.names, 2, 2), files);
  expect_right(run_with_all_workers_launching(files.after({"--workers", "3"}), 1, 3), files);
  expect_right(run_with_all_workers_launching(files.after({"--workers", "1"}), 3, 1), files);
}

GRADE_PROGRAM(checksum_pool, "reuses its buffers for all files", "a-pool-of-workers", "[sim]") {
  Files files;
  for (int i = 1; i <= 16; ++i) files.add(random_bytes(10 * i));
  expect_right(run_answer({.arguments = files.after({"--workers", "1"}),
                           .after = [] { expect_allocations_at_most(12); }}),
               files);
}

GRADE_PROGRAM(checksum_pool, "does not make one worker wait for another's GPU work",
              "a-default-stream-for-each-thread", "[sim]") {
  const Files files(32, 20, 20);
  expect_right(run_with_independent_workers(files.names, 32), files);
}

GRADE_PROGRAM(checksum_pool, "goes on with the other files while one worker is slow",
              "a-pool-of-workers", "[sim]") {
  const Files files(32, 20, 20);
  expect_right(run_with_one_slow_worker(files.names, launch_calls), files);
  expect_right(run_with_one_slow_worker(files.names, wait_calls), files);
}

GRADE_PROGRAM(checksum_pool, "prints the first line while a later file is being computed",
              "a-pool-of-workers", "[sim]") {
  Files files(1, 10, 16);
  files.add(random_bytes(16 * 24));
  expect_right(run_with_late_launches_stopped(files.after({"--workers", "1", "--piece", "16"}),
                                              files.lines.front()),
               files);
}

GRADE_PROGRAM(checksum_pool, "goes on with the next file after a refused launch",
              "a-pool-of-workers", "[sim]") {
  const Files files(4, 100, 200);
  std::optional<InjectedFailure> failure;
  const auto fail_second_launch = [&] {
    simulator().set_device_count(1);
    failure.emplace(launch_calls, 2, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
  };
  expect_one_file_lost_at_most(
      run_answer({.arguments = files.after({"--workers", "1"}), .before = fail_second_launch}),
      files, "main");
}

GRADE_PROGRAM(checksum_pool, "uses the other GPU when one GPU has no free memory",
              "a-pool-of-workers", "[sim]") {
  const Files files(12, 10, 100);
  for (const int full : {0, 1}) {
    expect_right(run_answer({.arguments = files.names,
                             .before = [&] { simulator().set_memory_size(full, 0); }}),
                 files);
  }
}

GRADE_PROGRAM(checksum_pool, "ends with a message when no worker can start", "a-pool-of-workers",
              "[sim]") {
  const Files files(3, 10, 100);
  expect_refused(
      run_answer({.arguments = files.names, .before = [] { simulator().set_device_count(0); }}),
      "there is no GPU", 1);
  std::optional<InjectedFailure> failure;
  const auto fail_allocations = [&] {
    failure.emplace(allocation_calls, InjectedFailure::every_time, CUDA_ERROR_OUT_OF_MEMORY);
  };
  expect_refused(run_answer({.arguments = files.names, .before = fail_allocations}),
                 "every allocation failed", 1);
}

GRADE_PROGRAM(checksum_pool, "loses at most one file when any CUDA call fails", "a-pool-of-workers",
              "[sim]") {
  const Files files(3, 40, 60);
  const auto check = [&](const ProgramRun& run) {
    const std::string& call = run.failed_call->name;
    const bool finds_gpus =
        call == "cuInit" || call == "cuDeviceGetCount" || call == "cudaGetDeviceCount";
    if (finds_gpus && run.output.empty()) {
      expect_refused(run, call + " failed", 1);
    } else {
      expect_one_file_lost_at_most(run, files, *run.failed_call);
    }
  };
  run_with_each_call_failing({.arguments = files.after({"--workers", "1", "--piece", "32"})},
                             check);
}

}  // namespace hostside::grading::checksum_pool_grader
