#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/07_argument_lifetime/large_argument/adapter.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"

namespace hostside::grading::large_argument_grader {
namespace {

using Calls = exercises::large_argument::Calls;
using Pixels = std::vector<std::uint16_t>;

Pixels random_pixels(std::size_t count) { return random_values<std::uint16_t>(count, 1, 65535); }
Pixels random_table() { return random_pixels(65536); }

/// Random, but for the two ends of the table.
Pixels random_input() {
  Pixels input = random_pixels(1003);
  input[1001] = 0;
  input[1002] = 65535;
  return input;
}

Pixels mapped(Pixels pixels, const std::vector<Pixels>& tables) {
  for (const Pixels& table : tables) {
    for (std::uint16_t& pixel : pixels) pixel = table[pixel];
  }
  return pixels;
}

Mistake wrong_result() {
  return {.rule = "wrong-result",
          .message = "the pixels were not mapped through the caller's tables",
          .why =
              "Each kernel needs the whole table, with the values that the table had at the time "
              "of that call.",
          .at = "map"};
}

/// Maps the pixels through each table in turn, with no wait of the grader's in between. Every
/// second table has the address of the one before it. The mapper dies before the pixels are read.
Pixels map_all(const Calls& calls, const Pixels& input, std::vector<Pixels> tables, bool pinned) {
  const CUstream stream = new_stream();
  auto mapper = calls.make(stream);
  const auto pixels = arriving_in(stream, input);
  std::span<std::uint16_t> table;
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (i % 2 == 0) {
      table = pinned ? pinned_copy(tables[i]) : std::span(tables[i]);
    } else {
      std::ranges::copy(tables[i], table.begin());
    }
    calls.map(mapper.get(), pixels.data(), static_cast<int>(input.size()), table.data());
  }
  mapper.reset();
  return read_in(stream, pixels);
}

void check(const Calls& answer, const Calls& reference, std::size_t table_count, bool pinned) {
  std::vector<Pixels> tables(table_count);
  std::ranges::generate(tables, random_table);
  const Pixels input = random_input();
  const Pixels actual = map_all(answer, input, tables, pinned);
  expect_like_reference(actual, map_all(reference, input, tables, pinned), mapped(input, tables),
                        wrong_result());
  expect_no_leaks();
}

}  // namespace

GRADE(large_argument, "the kernel gets the table", "an-argument-that-is-too-large") {
  start_cuda();
  check(answer(), reference(), 1, false);
}

GRADE(large_argument, "each call has its own table", "an-argument-that-is-too-large") {
  start_cuda();
  check(answer(), reference(), 3, false);
}

GRADE(large_argument, "the caller may overwrite a pinned table at once",
      "what-is-copied-and-when") {
  start_cuda();
  check(answer(), reference(), 9, true);
}

GRADE(large_argument, "each ToneMapper has its own device memory",
      "an-argument-that-is-too-large") {
  start_cuda();
  const std::array streams{new_stream(), new_stream()};
  const std::array mappers{answer().make(streams[0]), answer().make(streams[1])};
  const std::array tables{random_table(), random_table()};
  const Pixels input = random_input();
  const std::array pixels{arriving_in(streams[0], input), arriving_in(streams[1], input)};
  for (const int i : {0, 1}) {
    answer().map(mappers[i].get(), pixels[i].data(), static_cast<int>(input.size()),
                 pinned_copy(tables[i]).data());
  }
  for (const int i : {0, 1}) {
    expect_values(read_in(streams[i], pixels[i]), mapped(input, {tables[i]}), wrong_result());
  }
}

GRADE(large_argument, "does not wait for its kernel", "an-argument-that-is-too-large", "[sim]") {
  start_cuda();
  const CUstream stream = new_stream();
  const auto mapper = answer().make(stream);
  const DeviceArray<std::uint16_t> pixels(random_pixels(100));
  for (const bool pinned : {true, false, true}) {
    Pixels table = random_table();
    answer().map(mapper.get(), pixels.data(), 100,
                 pinned ? pinned_copy(table).data() : table.data());
    const auto kernel =
        expect_kernel_left_running("map",
                                   "Only the copy needs the caller's table. A wait for the stream "
                                   "after the launch also waits for the kernel. So does cudaFree.");
    must(cuStreamSynchronize(stream));
    expect(simulator().activity(kernel.id).host_reads == 0,
           {.rule = "table-in-host-memory",
            .message = "this kernel read its table from host memory",
            .why = "Every read then goes over the slow link between the host and the device. A "
                   "table that is read often should be in device memory.",
            .at = kernel});
  }
}

GRADE(large_argument, "does not wait for other streams", "an-argument-that-is-too-large") {
  start_cuda();
  const CUstream stream = new_stream();
  const DeviceArray<std::uint16_t> pixels(random_pixels(100));
  const auto table = pinned_copy(random_table());
  // Loading the kernel may wait.
  answer().map(answer().make(stream).get(), pixels.data(), 100, table.data());

  for (const CUstream held : other_streams()) {
    const auto mapper = answer().make(stream);
    StreamGate gate(held);
    for (int call = 0; call < 2; ++call) {
      answer().map(mapper.get(), pixels.data(), 100, table.data());
      gate.expect_nobody_waited(waited_for_stream(held, "map"));
    }
  }
}

GRADE(large_argument, "works on either device", "an-argument-that-is-too-large", "[sim]") {
  on_each_device([&] { check(answer(), reference(), 1, true); });
}

}  // namespace hostside::grading::large_argument_grader
