// Order within one kernel: by barriers, fences and atomics.

#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/sim/device/fixture.hpp"

namespace hostside::sim::test {

using Catch::Matchers::ContainsSubstring;

namespace {

int sum_in_last(Omit omit) {
  int* words = device_ints(2);
  launch(sum_in_last_block, {6, 64}, fresh_ints(384), words, words + 1, omit);
  return read_back(words, 2).back();
}

int pass_between_blocks(bool ordered) {
  int* words = device_ints(3);
  launch(pass_with_atomic_ref, {2, 1}, words, words + 1, words + 2, ordered);
  return read_back(words, 3).back();
}

}  // namespace

TEST_CASE_METHOD(Simulated, "a missing barrier is one finding, with both lines") {
  launch(reverse_in_block, {8, 64}, device_ints(512), true);
  CHECK(mistakes().empty());
  launch(reverse_in_block, {8, 64}, device_ints(512), false);
  CHECK(mistakes() == Rules{"shared-race"});
  const Finding race = finding("shared-race");
  CHECK_THAT(source_of(race.notes.at(0)), ContainsSubstring("tile[63 - threadIdx.x]"));
  CHECK_THAT(source_of(race.notes.at(1)), ContainsSubstring("tile[threadIdx.x] ="));
}

TEST_CASE_METHOD(Simulated, "lanes of one warp need __syncwarp") {
  launch(exchange_in_warp, {1, 32}, device_ints(32), true);
  CHECK(mistakes().empty());
  launch(exchange_in_warp, {1, 32}, device_ints(32), false);
  CHECK(mistakes() == Rules{"shared-race"});
}

TEST_CASE_METHOD(Simulated, "blocks may share a counter only through atomics") {
  launch(count, {4, 1}, device_ints(1));
  launch(mark_found, {4, 64}, device_ints(1));
  CHECK(mistakes().empty());
  launch(count_plainly, {4, 1}, device_ints(1));
  CHECK(mistakes() == Rules{"global-race"});
}

TEST_CASE_METHOD(Simulated, "the last block may sum what the others fenced") {
  CHECK(sum_in_last(Omit::nothing) == 383 * 384 / 2);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(Simulated, "the last block races without the writer's fence") {
  sum_in_last(Omit::writer_fence);
  CHECK(mistakes() == Rules{"missing-fence"});
  const Finding found = finding("missing-fence");
  CHECK_THAT(found.notes.at(0).text, ContainsSubstring("sets a flag here, with no fence"));
  CHECK_THAT(source_of(found.notes.at(0)), ContainsSubstring("atomicAdd(arrived"));
  CHECK_THAT(source_of(found.notes.at(1)), ContainsSubstring("parts[global_index()] ="));
  CHECK_THAT(source_of(found.notes.at(2)), ContainsSubstring("sum += parts[i]"));
}

TEST_CASE_METHOD(Simulated, "the last block races without the reader's fence") {
  sum_in_last(Omit::reader_fence);
  CHECK(mistakes() == Rules{"missing-fence"});
  CHECK_THAT(finding("missing-fence").notes.at(0).text, ContainsSubstring("no fence follows"));
}

TEST_CASE_METHOD(Simulated, "lanes that are far apart may store one value, but not two") {
  launch(store_from_both_halves, {1, 32}, device_ints(16), 1, 1);
  CHECK(mistakes().empty());
  launch(store_from_both_halves, {1, 32}, device_ints(16), 1, 0);
  CHECK(mistakes() == Rules{"global-race"});
}

TEST_CASE_METHOD(Simulated, "a counter that hands out tickets is not taken for a flag") {
  launch(chain_tickets, {4, 1}, device_ints(1), device_ints(66), 64);
  CHECK(mistakes() == Rules{"global-race"});
}

TEST_CASE_METHOD(Simulated, "each byte's writer is known after thousands of scattered stores") {
  launch(scatter_bytes, {1, 1024}, reinterpret_cast<char*>(fresh_ints(256)), 100, 700);
  CHECK(mistakes().empty());
  launch(scatter_bytes, {1, 1024}, reinterpret_cast<char*>(fresh_ints(256)), 100, 5);
  const Finding race = finding("global-race");
  CHECK_THAT(race.notes.at(0).text + race.notes.at(1).text,
             ContainsSubstring("thread 5 ") && ContainsSubstring("thread 700 "));
}

TEST_CASE_METHOD(Simulated, "one thread's fence does not cover another warp without a barrier") {
  sum_in_last(Omit::barrier);
  CHECK(mistakes() == Rules{"global-race"});
}

TEST_CASE_METHOD(Simulated, "a spin lock with fences protects plain accesses") {
  int* words = device_ints(2);
  launch(add_under_lock, {3, 40}, words, words + 1);
  CHECK(read_back(words, 2).back() == 120);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(Simulated, "cuda::atomic_ref passes data by release, and not by a relaxed store") {
  CHECK(pass_between_blocks(true) == 42);
  CHECK(mistakes().empty());
  pass_between_blocks(false);
  CHECK(mistakes() == Rules{"missing-fence"});
}

TEST_CASE_METHOD(Simulated, "a cooperative launch's grid barrier orders all its blocks") {
  constexpr int blocks = 12;
  constexpr int threads = 64;
  int* values = fresh_ints(blocks * threads);
  int* rotated = fresh_ints(blocks * threads);
  std::array<void*, 2> arguments{&values, &rotated};
  ok(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(rotate_across_grid), blocks, threads,
                                 arguments.data(), 0, nullptr));
  const std::vector<int> result = read_back(rotated, blocks * threads);
  CHECK(result.front() == threads);
  CHECK(result.back() == threads - 1);
  CHECK(mistakes().empty());
}

}  // namespace hostside::sim::test
