// The scopes of fences and atomics, and what orders less than it seems to.

#include <atomic>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "tests/sim/device/fixture.hpp"
#include "tests/sim/device/order_kernels.hpp"

namespace hostside::sim::test {

using Catch::Matchers::ContainsSubstring;

namespace {

struct Messages : Simulated {
  Messages() { hostside_host_is_watched(); }

  static constexpr std::size_t ints = sizeof(Message) / sizeof(int);
  static Message* on_device() { return reinterpret_cast<Message*>(device_ints(ints)); }
  static int result_of(const Message* message) { return read_back(message->result, 1).front(); }

  static void between_kernels(Fence writer, Fence reader, int readers_device) {
    Message* message = on_device();
    launch(send_message, {1, 1, new_stream()}, message, writer);
    ok(cudaSetDevice(readers_device));
    if (readers_device != 0) cudaDeviceEnablePeerAccess(0, 0);
    launch(receive_message, {1, 1, new_stream()}, message, reader);
    ok(cudaDeviceSynchronize());
    ok(cudaSetDevice(0));
  }

  template <typename... Arguments>
  static void from_host(void (*kernel)(Message*, Arguments...), Arguments... arguments) {
    auto* message = reinterpret_cast<Message*>(pinned_ints(ints));
    launch(kernel, {}, message, arguments...);
    host_access(HostAccess::write, message->data);
    raise_flag(message->flag, 1);
    ok(cudaDeviceSynchronize());
  }

  static void between_warps(Meeting writers, Meeting readers) {
    Message* message = on_device();
    launch(send_from_warp, {1, 32, new_stream()}, message, writers);
    launch(receive_in_warp, {1, 32, new_stream()}, message, readers);
    ok(cudaDeviceSynchronize());
  }

  static void run_rounds(bool resets_first) {
    constexpr int rounds = 20;
    int* flags = pinned_ints(2);
    launch(count_rounds, {4, 1}, flags, device_ints(1), rounds, resets_first);
    for (int round = 1; round <= rounds; ++round) {
      raise_flag(flags[0], round);
      while (std::atomic_ref(flags[1]).load() != round) wait_for_flag(flags[1]);
      wait_for_flag(flags[1]);
    }
    ok(cudaDeviceSynchronize());
  }

  void expect_only(const std::string& rule, const std::string& words) {
    CHECK(mistakes() == Rules{rule});
    CHECK_THAT(finding(rule).notes.at(0).text, ContainsSubstring(words));
  }
};

}  // namespace

TEST_CASE_METHOD(Messages, "a reader's fence must reach the writer's block") {
  between_kernels(Fence::device, Fence::device, 0);
  CHECK(mistakes().empty());
  between_kernels(Fence::device, Fence::block, 0);
  expect_only("missing-fence", "is too small");
}

TEST_CASE_METHOD(Messages, "a reader's fence must reach the host") {
  from_host(receive_message, Fence::system);
  CHECK(mistakes().empty());
  from_host(receive_message, Fence::device);
  expect_only("missing-fence", "is too small");
}

TEST_CASE_METHOD(Messages, "a load that acquires must reach the host") {
  from_host(receive_by_acquiring, true);
  CHECK(mistakes().empty());
  from_host(receive_by_acquiring, false);
  expect_only("missing-fence", "is too small");
}

TEST_CASE_METHOD(Messages, "a reader's fence must reach the other device") {
  between_kernels(Fence::system, Fence::system, 1);
  CHECK(mistakes().empty());
  between_kernels(Fence::system, Fence::device, 1);
  expect_only("missing-fence", "is too small");
}

TEST_CASE_METHOD(Messages, "a writer's fence must reach the other device") {
  between_kernels(Fence::device, Fence::system, 1);
  expect_only("missing-fence", "does not include another device");
}

TEST_CASE_METHOD(Messages, "volatile data is stale without a wide enough fence") {
  for (const Fence fence : {Fence::none, Fence::block, Fence::device}) {
    Message* message = on_device();
    launch(pass_volatile_data, {2, 1}, message, fence);
    CHECK(result_of(message) == (fence == Fence::device ? 42 : 0));
  }
}

TEST_CASE_METHOD(Messages, "a word that is its own flag needs no fence") {
  Message* message = on_device();
  launch(pass_tagged_words, {2, 32}, message);
  CHECK(result_of(message) == 42);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(Messages, "the last block may read volatile sums and reset with no fence") {
  int* total = device_ints(1);
  launch(sum_as_in_the_guide, {6, 1}, fresh_ints(6), reinterpret_cast<unsigned*>(device_ints(1)),
         total);
  CHECK(read_back(total, 1).front() == 42);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(Messages, "a shuffle does not pass on a reader's fence") {
  between_warps(Meeting::warp_barrier, Meeting::warp_barrier);
  CHECK(mistakes().empty());
  between_warps(Meeting::warp_barrier, Meeting::shuffle);
  expect_only("missing-fence", "do not wait for it at a barrier");
}

TEST_CASE_METHOD(Messages, "a shuffle does not put other lanes' stores before a fence") {
  between_warps(Meeting::shuffle, Meeting::warp_barrier);
  CHECK(mistakes().size() == 1);
}

TEST_CASE_METHOD(Messages, "a named barrier orders only the warps that meet there") {
  launch(meet_at_named_barrier, {4, 96}, device_ints(128), Named::both_wait);
  CHECK(mistakes().empty());
  launch(meet_at_named_barrier, {4, 96}, device_ints(128), Named::others_meet);
  CHECK(mistakes() == Rules{"shared-race"});
}

TEST_CASE_METHOD(Messages, "an arrival at a named barrier orders only what came before it") {
  launch(meet_at_named_barrier, {4, 96}, device_ints(128), Named::writer_arrives);
  CHECK(mistakes().empty());
  launch(meet_at_named_barrier, {4, 96}, device_ints(128), Named::writer_arrives_early);
  CHECK(mistakes() == Rules{"shared-race"});
}

TEST_CASE_METHOD(Messages, "the read-only cache does not see the kernel's own stores") {
  launch(double_through_cache, {1, 32}, device_ints(64), false);
  CHECK(mistakes().empty());
  launch(double_through_cache, {1, 32}, device_ints(64), true);
  expect_only("read-only-data-changed", "read-only cache");
}

TEST_CASE_METHOD(Messages, "the read-only cache does not see what a flag announces") {
  from_host(receive_through_cache);
  expect_only("read-only-data-changed", "read-only cache");
}

TEST_CASE_METHOD(Messages, "an atomic that the host also updates needs system scope") {
  for (const bool system : {true, false}) {
    CHECK(mistakes().empty());
    int* total = pinned_ints(1);
    launch(add_at_scope, {2, 32}, total, system);
    raise_flag(*total, 1);
    ok(cudaDeviceSynchronize());
  }
  expect_only("global-race", "atomic only within its device");
}

TEST_CASE_METHOD(Messages, "the host may watch a counter of device scope") {
  int* total = pinned_ints(1);
  launch(add_at_scope, {2, 32}, total, false);
  wait_for_flag(*total);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(Messages, "an atomic that two devices update needs system scope") {
  for (const bool system : {true, false}) {
    CHECK(mistakes().empty());
    int* total = device_ints(1);
    launch(add_at_scope, {2, 32}, total, true);
    ok(cudaSetDevice(1));
    cudaDeviceEnablePeerAccess(0, 0);
    launch(add_at_scope, {2, 32}, total, system);
    ok(cudaSetDevice(0));
  }
  expect_only("global-race", "atomic only within its device");
}

TEST_CASE_METHOD(Messages, "a counter must be reset before the host hears that it is full") {
  run_rounds(true);
  CHECK(mistakes().empty());
  run_rounds(false);
  expect_only("global-race", "resets a counter");
}

TEST_CASE_METHOD(Messages, "a grid barrier with one counter loses its release") {
  launch(meet_twice, {4, 1}, device_ints(2), true);
  ok(cudaDeviceSynchronize());
  CHECK(mistakes().empty());
  launch(meet_twice, {4, 1}, device_ints(2), false);
  ok(cudaDeviceSynchronize());
  expect_only("global-race", "has already been overwritten");
}

TEST_CASE_METHOD(Messages, "a grid barrier needs a cooperative launch") {
  launch(rotate_across_grid, {2, 32}, fresh_ints(64), fresh_ints(64));
  CHECK(cudaDeviceSynchronize() == cudaErrorLaunchFailure);
  expect_only("grid-sync-not-cooperative", "whole grid");
}

TEST_CASE_METHOD(Messages, "a plain read that an atomic checks again is only a warning") {
  launch(raise_volatile_maximum, {2, 64}, device_ints(1));
  CHECK(mistakes().empty());
  launch(raise_maximum, {2, 64}, device_ints(1));
  expect_only("unordered-peek", "plain read");
  CHECK(finding("unordered-peek").kind() == RuleKind::warning);
}

TEST_CASE_METHOD(Messages, "a plain read that no atomic checks again is a race") {
  launch(append_if_room, {2, 64}, device_ints(1), device_ints(128), 100);
  CHECK(mistakes() == Rules{"global-race"});
}

}  // namespace hostside::sim::test
