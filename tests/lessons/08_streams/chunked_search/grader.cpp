#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/modules.hpp"
#include "common/grading/program.hpp"
#include "tests/lessons/08_streams/program_watch.hpp"
#include "tests/lessons/08_streams/waiting_checks.hpp"

namespace hostside::grading::chunked_search_grader {
namespace {

using namespace std::string_literals;

/// One run of the program. An option whose number is 0 is left out.
struct Search {
  std::string pattern;
  std::string text;
  std::size_t chunk = 0;
  bool ignore_case = false;
  std::size_t max = 0;
  bool from_stdin = false;

  /// Also writes the file.
  [[nodiscard]] ProgramStart start() const {
    if (!from_stdin) write_bytes("text.txt", text);
    std::vector<std::string> words{pattern, from_stdin ? "-" : "text.txt"};
    if (max > 0) words.insert(words.end(), {"--max", std::to_string(max)});
    if (ignore_case) words.emplace_back("--ignore-case");
    if (chunk > 0) words.insert(words.end(), {"--chunk", std::to_string(chunk)});
    return {.arguments = words, .input = from_stdin ? text : ""};
  }

  [[nodiscard]] std::string output_on_host() const {
    const auto same = [&](char a, char b) {
      const bool is_letter = (a >= 'a' && a <= 'z') || (a >= 'A' && a <= 'Z');
      return a == b || (ignore_case && is_letter && (a ^ b) == ('a' ^ 'A'));
    };
    std::string output;
    std::size_t matches = 0;
    std::size_t line = 1;
    std::size_t column = 1;
    for (std::size_t i = 0; i < text.size() && (max == 0 || matches < max); ++i) {
      if (std::ranges::equal(text.substr(i, pattern.size()), pattern, same)) {
        output += fmt::format("{}:{}\n", line, column);
        ++matches;
      }
      line += text[i] == '\n' ? 1 : 0;
      column = text[i] == '\n' ? 1 : column + 1;
    }
    return output + fmt::format("matches: {}\n", matches);
  }
};

void expect_right_output(const Search& search, const ProgramStart& start, const char* why) {
  const ProgramRun run = run_answer(start);
  expect_success(run);
  std::string message = "the output is wrong";
  if (search.text.size() <= 60) message += fmt::format(" for the text {:?}", search.text);
  expect_text_like_reference(
      run.output, run_reference(start).output, search.output_on_host(),
      {.rule = "wrong-result", .message = message, .why = why, .at = "main"});
}

void expect_right_output(const Search& search, const char* why) {
  expect_right_output(search, search.start(), why);
}

std::string random_text(std::size_t size, const std::string& alphabet) {
  std::string text(size, ' ');
  for (char& byte : text) byte = alphabet[random_between<std::size_t>(0, alphabet.size() - 1)];
  return text;
}

/// Each chunk has exactly one match, near its start. So one line of output stands for one chunk.
Search one_match_per_chunk(std::size_t chunks, std::size_t chunk_bytes) {
  Search search{.pattern = "needle", .chunk = chunk_bytes};
  for (std::size_t i = 0; i < chunks; ++i) {
    search.text += random_text(chunk_bytes, "abcdfghijklm \n").replace(20, 6, search.pattern);
  }
  return search;
}

std::size_t bytes_read_from_stdin() { return lseek(STDIN_FILENO, 0, SEEK_CUR); }

/// std::cin and std::ifstream may read this much more than the program asked for.
constexpr std::size_t library_buffer_bytes = 8192;

void turn_stdin_into_a_pipe(const std::string& text) {
  std::array<int, 2> ends{};
  const bool done = pipe(ends.data()) == 0 &&
                    write(ends[1], text.data(), text.size()) == std::ssize(text) &&
                    close(ends[1]) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO;
  if (!done) give_up("could not give the program a pipe");
}

/// Overwrites `from` wherever the answer has it in device memory. Returns whether it was there.
bool replace_on_device(const std::string& from, const std::string& to) {
  bool found = false;
  cuCtxSynchronize();
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
    std::string bytes(memory.bytes, '\0');
    cuMemcpyDtoH(bytes.data(), memory.handle, bytes.size());
    const std::size_t at = bytes.find(from);
    if (at == std::string::npos) continue;
    found |= cuMemcpyHtoD(memory.handle + at, to.data(), to.size()) == CUDA_SUCCESS;
  }
  cuCtxSynchronize();
  return found;
}

/// Finds a launch before which the host has waited for all earlier kernels. It holds the stream
/// behind the newest kernel, so the host cannot learn by luck that this kernel has finished.
class EarlyWaitFinder {
 public:
  void before(const sim::Call& call) {
    const std::scoped_lock lock(mutex_);
    if (is_answer_call(call, query_calls)) simulator().settle();
    const auto kernels = answer_operations(sim::Operation::Kind::kernel);
    if (kernels.size() < first_watched || kernels.size() > last_watched) {
      held_.reset();
    } else if (is_answer_call(call, launch_calls)) {
      if (std::ranges::all_of(kernels, &sim::Operation::awaited)) late_launch_ = call;
      held_.reset();
    } else if (std::exchange(kernels_seen_, kernels.size()) != kernels.size()) {
      in_context_of(call, [&] { held_.emplace(kernels.back().stream); });
    }
  }

  [[nodiscard]] const std::optional<sim::Call>& late_launch() const { return late_launch_; }

 private:
  // The middle of the run, after any warm-up and before the last chunk.
  static constexpr std::size_t first_watched = 6;
  static constexpr std::size_t last_watched = 11;

  std::mutex mutex_;
  std::size_t kernels_seen_ = 0;
  std::optional<HeldUntilAwaited> held_;
  std::optional<sim::Call> late_launch_;
};

constexpr const char* output_rules = "Follow the part \"Output\" of the specification.";

}  // namespace

GRADE_PROGRAM(chunked_search, "finds the matches in one chunk",
              "project-search-a-file-of-any-size") {
  expect_right_output({"an", "banana\nand"}, output_rules);
  expect_right_output({"aa", "aaa\naaaa\n", 100}, "Matches may overlap.");
  expect_right_output({"ab", random_text(4999, "aaabbb \n"), 5000}, output_rules);
  expect_right_output({"abc", "ab", 4'000'000}, "With no match, print only the last line.");
  expect_right_output({"a", "", 100}, "An empty file has no match. A grid must not be empty.");
}

GRADE_PROGRAM(chunked_search, "counts lines and columns across chunks",
              "project-search-a-file-of-any-size") {
  const char* const why =
      "A line can start in one chunk and continue in later chunks. The last chunk may be short, "
      "and its buffer may still hold older text.";
  expect_right_output({"x", "..x.\n.....x..........x\n\nx.", 8}, why);
  expect_right_output({"x", random_text(3001, "x........\n"), 500}, why);
  expect_right_output({"x", std::string(1024, 'x'), 256}, "Every byte of a chunk can be a match.");
}

GRADE_PROGRAM(chunked_search, "finds matches that cross the border of a chunk",
              "project-search-a-file-of-any-size") {
  const char* const border =
      "A match can start in one chunk and end in the next chunk. It must be printed exactly once.";
  expect_right_output({"abc", "......abc......abc...abcabc....ab", 8}, border);
  expect_right_output(
      {"aba", random_text(1500, "aaaabbbb\n"), random_between<std::size_t>(90, 130)}, border);
  const char* const long_pattern =
      "A chunk can be shorter than the pattern. One match then covers several chunks.";
  expect_right_output({"ababa", "abababa\n.ababa", 1}, long_pattern);
  const std::string pattern = random_text(200, "abc");
  expect_right_output({pattern, pattern + "\n" + pattern.substr(0, 199) + "." + pattern, 64},
                      long_pattern);
}

GRADE_PROGRAM(chunked_search, "treats the file as plain bytes",
              "project-search-a-file-of-any-size") {
  const char* const why = "Only '\\n' ends a line. Every other byte is one column.";
  expect_right_output({"caf\u00e9", "\ufeffcaf\u00e9\r\n\r\n\u00e0 caf\u00e9\rcaf\u00e9", 7}, why);
  expect_right_output({"a b", "a\0b\0a b\xff\x1a\ta b\n\0a b"s, 6}, why);
  expect_right_output({"--max", "a.* --max\n--MAX", 9},
                      "The first argument is always the pattern.");
}

GRADE_PROGRAM(chunked_search, "reads stdin", "project-search-a-file-of-any-size") {
  const Search search{
      .pattern = "ab", .text = random_text(2000, "aab \n"), .chunk = 300, .from_stdin = true};
  ProgramStart start = search.start();
  start.before = [&] { turn_stdin_into_a_pipe(search.text); };
  expect_right_output(search, start, "A pipe has no known size, and you can read it only once.");
}

GRADE_PROGRAM(chunked_search, "has the options --ignore-case and --max",
              "project-search-a-file-of-any-size") {
  const char* const letters = "With --ignore-case, only the letters A to Z and a to z change.";
  expect_right_output({"aZ", random_text(900, "aAzZ\n"), 200, true}, letters);
  expect_right_output({"[@\u00e9", "{@\u00e9 [`\u00e9 [@\u00c9 [@\u00e9", 100, true}, letters);
  const char* const limit =
      "--max COUNT prints the first COUNT matches, or all if there are fewer.";
  expect_right_output({"x", random_text(2000, "xX.\n"), 300, true, random_between(200U, 250U)},
                      limit);
  expect_right_output({"x", "x.x", 2, false, 1'000'000'000}, limit);
}

GRADE_PROGRAM(chunked_search, "refuses bad input", "project-search-a-file-of-any-size") {
  write_bytes("text.txt", "abc\n");
  std::filesystem::create_directory("folder");
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases{
      {{}, "it got no arguments"},
      {{"a"}, "FILE is missing"},
      {{"", "text.txt"}, "the pattern is empty"},
      {{std::string(201, 'a'), "text.txt"}, "the pattern has 201 bytes"},
      {{"c\n", "text.txt"}, "the pattern contains a newline"},
      {{"a", "none.txt"}, "the file does not exist"},
      {{"a", "folder"}, "FILE is a directory"},
      {{"a", "text.txt", "--fast"}, "the option is unknown"},
      {{"a", "text.txt", "--chunk"}, "the option has no number"},
      {{"a", "text.txt", "--chunk", "0"}, "the chunk size is 0"},
      {{"a", "text.txt", "--chunk", "4000001"}, "the chunk size is too large"},
      {{"a", "text.txt", "--chunk", "64k"}, "the chunk size contains a letter"},
      {{"a", "text.txt", "--max", "0"}, "COUNT is 0"},
      {{"a", "text.txt", "--max", "-1"}, "COUNT is negative"},
      {{"a", "text.txt", "--max", "4294967297"}, "COUNT is too large"},
      {{"a", "text.txt", "--device", "99"}, "there is no device 99"}};
  for (const auto& [arguments, cause] : cases) {
    const ProgramRun run = run_answer({.arguments = arguments});
    expect_clear_failure(run, cause);
    expect(run.output.empty(),
           {.rule = "output-after-failure",
            .message = fmt::format("`{}` wrote to stdout, although {}", run.command, cause),
            .why = "stdout is only for results. A script could treat this text as a result.",
            .at = "main"});
  }
}

GRADE_PROGRAM(chunked_search, "uses the chosen device", "project-search-a-file-of-any-size",
              "[sim]") {
  const Search search = one_match_per_chunk(3, 100);
  ProgramStart start = search.start();
  expect_launches_on(0, start);
  start.arguments.insert(start.arguments.begin() + 2, {"--device", "1"});
  expect_right_output(search, start, output_rules);
  expect_launches_on(1, start);
}

GRADE_PROGRAM(chunked_search, "kernels read every chunk", "project-search-a-file-of-any-size",
              "[sim]") {
  constexpr std::size_t chunks = 6;
  const Search search = one_match_per_chunk(chunks, 1000);
  run_and_check_launches(search.start(), [&](std::span<Launch>) {
    const auto kernels = answer_operations(sim::Operation::Kind::kernel);
    std::size_t reads = 0;
    for (const sim::Operation& kernel : kernels) {
      reads += simulator().activity(kernel.id).global_reads;
    }
    constexpr std::size_t widest_read = 16;
    expect(kernels.size() >= chunks && reads * widest_read >= search.text.size(),
           {.rule = "no-kernel",
            .message = fmt::format("for {} chunks of 1000 bytes, {} kernels made {} reads", chunks,
                                   kernels.size(), reads),
            .why = "Each chunk needs a kernel that searches it.",
            .at = "main"});
  });
}

GRADE_PROGRAM(chunked_search, "prints the matches that the kernel found",
              "project-search-a-file-of-any-size", "[sim]") {
  const Search search{"needle", "a needle\nand a thread\n", 100};
  const Search changed{"needle", "a needle\nand a needle\n", 100};
  ProgramStart start = search.start();
  // A kernel that reads mapped memory has no copy on the device, and so nothing is changed.
  bool is_changed = false;
  start.before = [&] {
    before_each_launch([&](const sim::Call& call) {
      in_context_of(call, [&] { is_changed |= replace_on_device("thread", "needle"); });
    });
  };
  start.after = [&] {
    expect(output_so_far() == (is_changed ? changed : search).output_on_host(),
           {.rule = "searched-on-the-host",
            .message = "the test added a match to the text on the device before the launch, and "
                       "the program did not print that match",
            .why = "A kernel must find the matches. The host must not search the text itself.",
            .at = "main"});
  };
  expect_success(run_answer(start));
}

GRADE_PROGRAM(chunked_search, "a longer file needs no more memory, and at most 2 waits per chunk",
              "what-waits", "[sim]") {
  constexpr std::size_t chunk = 500;
  const Usage few = usage_of(one_match_per_chunk(10, chunk).start());
  const Usage many = usage_of(one_match_per_chunk(20, chunk).start());
  const char* const reuse = "Allocate before the loop, for a few chunks, and reuse that memory.";
  expect(many.allocations <= few.allocations,
         {.rule = "too-many-allocations",
          .message = fmt::format("10 chunks needed {} allocations, and 20 chunks needed {}",
                                 few.allocations, many.allocations),
          .why = reuse,
          .at = "main"});
  expect(many.peak_bytes <= std::min(few.peak_bytes, 200 * chunk + 65536),
         {.rule = "too-much-memory",
          .message = fmt::format("10 chunks of {} bytes needed {} bytes, and 20 chunks needed {}",
                                 chunk, few.peak_bytes, many.peak_bytes),
          .why = reuse,
          .at = "main"});
  expect(many.waits <= few.waits + 20,
         {.rule = "too-many-waits",
          .message = fmt::format("10 chunks needed {} calls that wait, and 20 chunks needed {}",
                                 few.waits, many.waits),
          .why = "Plain copies, downloads to pageable memory and frees are also calls that wait.",
          .at = "main"});
}

GRADE_PROGRAM(chunked_search, "prints matches while it is still reading",
              "queue-the-next-work-before-you-wait", "[sim]") {
  Search search = one_match_per_chunk(12, 8192);
  search.from_stdin = true;
  ProgramStart start = search.start();
  std::vector<std::pair<Launch, std::size_t>> launches;
  start.before = [&] {
    before_each_launch([&](const sim::Call& call) {
      launches.emplace_back(describe_launch(call), bytes_read_from_stdin());
    });
  };
  start.after = [&] {
    for (const auto& [launch, read] : launches) {
      expect(read <= (launch.printed_lines + 4) * search.chunk + library_buffer_bytes,
             {.rule = "late-output",
              .message = fmt::format("at this launch, the program had read {} chunks, but the "
                                     "matches of only {} chunks had reached stdout",
                                     read / search.chunk, launch.printed_lines),
              .why = "Read a chunk only when you have a free buffer for it. Text that you print "
                     "stays in the C library's buffer until you call std::fflush.",
              .at = launch.call});
    }
  };
  expect_success(run_answer(start));
}

GRADE_PROGRAM(chunked_search, "stops reading when --max is reached",
              "queue-the-next-work-before-you-wait") {
  Search search = one_match_per_chunk(12, 8192);
  search.from_stdin = true;
  search.max = 2;
  ProgramStart start = search.start();
  start.after = [&] {
    expect(bytes_read_from_stdin() <= (search.max + 4) * search.chunk + library_buffer_bytes,
           {.rule = "read-too-far",
            .message = fmt::format("the last match was in chunk 2, but the program read {} chunks",
                                   bytes_read_from_stdin() / search.chunk),
            .why = "The rest of the input may be very large, or it may never end.",
            .at = "main"});
  };
  expect_right_output(search, start, output_rules);
}

GRADE_PROGRAM(chunked_search, "launches the next chunk before it waits for this chunk",
              "queue-the-next-work-before-you-wait", "[sim]") {
  ProgramStart start = one_match_per_chunk(16, 100).start();
  start.may_leak = true;  // The gates are never freed.
  EarlyWaitFinder finder;
  start.before = [&] {
    simulator().set_call_hook([&](const sim::Call& call) {
      if (is_from_answer(call.stack)) finder.before(call);
      return CUDA_SUCCESS;
    });
  };
  start.after = [&] {
    if (!finder.late_launch()) return;
    reject({.rule = "host-waited",
            .message = "the host waited for every earlier kernel before this launch",
            .why = "The device is then idle while the host prints and reads. A wait for a stream "
                   "includes all the chunks in that stream. So does a download to pageable memory.",
            .at = *finder.late_launch()});
  };
  expect_success(run_answer(start));
}

GRADE_PROGRAM(chunked_search, "reports each CUDA call that fails",
              "project-search-a-file-of-any-size", "[sim]") {
  const Search search = one_match_per_chunk(5, 40);
  expect_each_failure_reported(search.start(), search.output_on_host());
}

}  // namespace hostside::grading::chunked_search_grader
