#include <algorithm>
#include <span>
#include <utility>

#include "tests/lessons/15_many_devices/device_checks.hpp"
#include "tests/lessons/15_many_devices/kernels.hpp"
#include "tests/lessons/15_many_devices/peer_table/adapter.hpp"

namespace hostside::grading::peer_table_grader {
namespace {

using exercises::peer_table::Calls;

struct Table {
  static Table on(int owner) {
    use_device(owner);
    return {owner};
  }

  [[nodiscard]] std::span<const int> span() const { return {array.data(), array.size()}; }

  [[nodiscard]] void* share(const Calls& calls, const std::vector<int>& devices,
                            int current = 0) const {
    use_device(current);
    void* shared = nullptr;
    expect_no_error(error_of([&] { shared = calls.make(span(), owner, devices); }), "PeerTable");
    expect_current_device(current, "PeerTable");
    expect_slot_empty(last_call({"cudaDeviceEnablePeerAccess"}, "PeerTable"), "for its caller");
    return shared;
  }

  int owner;
  std::vector<int> values = random_values(random_between<std::size_t>(200, 400), 1, 1'000'000);
  DeviceArray<int> array{values};
};

std::vector<int> read_by_kernel(const int* address, std::size_t count, int device) {
  use_device(device);
  const DeviceArray<int> result(count);
  CUstream stream = new_stream();
  queue_kernel_copy(result.data(), address, count, stream);
  return read_in(stream, result);
}

Mistake wrong_table(int device) {
  return {.rule = "wrong-result",
          .message = fmt::format("a kernel on device {} read a wrong table", device),
          .at = "PeerTable"};
}

void expect_readable(const Table& table, const int* address, int device) {
  const int home = device_of(reinterpret_cast<CUdeviceptr>(address));
  expect(home == device || has_peer_access(device, home),
         {.rule = "no-peer-access",
          .message = fmt::format("device {} got an address on device {}, and has no access to it",
                                 device, home),
          .why = "A kernel faults on another device's memory, unless peer access is enabled. That "
                 "access has one direction, and not every pair of devices can have it.",
          .at = last_call({"cudaDeviceEnablePeerAccess"}, "PeerTable")});
  expect_values(read_by_kernel(address, table.values.size(), device), table.values,
                wrong_table(device));
}

/// `copying` lists the devices that need a copy.
void expect_shared(const Calls& calls, const Table& table, const std::vector<int>& devices,
                   const std::vector<int>& copying, int current = 0) {
  void* const shared = table.share(calls, devices, current);
  expect_work_awaited();
  for (const int device : devices) {
    const int* const address = calls.address_on(shared, device);
    expect_readable(table, address, device);
    const bool needs_copy = std::ranges::count(copying, device) > 0;
    expect(needs_copy ? device_of(reinterpret_cast<CUdeviceptr>(address)) == device
                      : address == table.array.data(),
           {.rule = needs_copy ? "copy-on-wrong-device" : "needless-copy",
            .message = fmt::format(needs_copy ? fmt::runtime("device {} has no copy of its own")
                                              : fmt::runtime("device {} got a copy of the table"),
                                   device),
            .why = "A device needs a copy in its own memory only if it cannot read the table.",
            .at = "PeerTable"});
  }
  const auto copies = answer_resources(sim::Resource::Kind::device_memory);
  expect(copies.size() <= copying.size(),
         {.rule = "needless-copy",
          .message = fmt::format("there are {} copies of the table, and the devices need only {}",
                                 copies.size(), copying.size()),
          .why = "A device may be listed more than once. It needs at most one copy.",
          .at = copies.empty() ? Where("PeerTable") : Where(copies.back())});
  calls.drop(shared);
  expect_no_leaks("after the PeerTable was destroyed");
}

}  // namespace

GRADE(peer_table, "gives the owner the table itself", "enabling-peer-access") {
  const Table table = Table::on(0);
  const int* const address = answer().address_on(table.share(answer(), {0, 0}), 0);
  const int* const model = reference().address_on(table.share(reference(), {0, 0}), 0);
  expect_like_reference(read_by_kernel(address, table.values.size(), 0),
                        read_by_kernel(model, table.values.size(), 0), table.values,
                        wrong_table(0));
  expect(address == table.array.data(), {.rule = "needless-copy",
                                         .message = "the owner got a copy of its own table",
                                         .at = "PeerTable"});
}

GRADE(peer_table, "lets peers read the table itself", "enabling-peer-access", "[sim]") {
  install_devices({0, 0, 0});
  expect_shared(answer(), Table::on(1), {0, 1, 2, 0}, {}, 1);
}

GRADE(peer_table, "makes one copy for each device that is not a peer", "when-there-is-no-access",
      "[sim]") {
  install_devices({0, 0, 1, 1});
  expect_shared(answer(), Table::on(0), {1, 2, 3, 2, 0}, {2, 3}, 1);
  expect_shared(answer(), Table::on(3), {0, 2}, {0}, 3);
}

GRADE(peer_table, "accepts access that is enabled already, and leaves it enabled",
      "enabling-peer-access", "[sim]") {
  const Table table = Table::on(0);
  use_device(1);
  must(cudaDeviceEnablePeerAccess(0, 0));
  expect_shared(answer(), table, {1}, {});
  expect(has_peer_access(1, 0),
         {.rule = "peer-access-disabled",
          .message = "the PeerTable disabled peer access that other code had enabled",
          .why = "CUDA does not count the users of peer access. One call ends it for all of them.",
          .at = last_call({"cuCtxDisablePeerAccess"}, "PeerTable")});
}

GRADE(peer_table, "makes a copy if CUDA refuses peer access", "when-there-is-no-access", "[sim]") {
  const Table table = Table::on(0);
  const InjectedFailure refusal = refused_peer_access();
  expect_shared(answer(), table, {0, 1}, {1});
}

GRADE(peer_table, "reports a call that fails", "restore-the-callers-device", "[sim]") {
  install_devices({0, 0, 1, 1});
  const Table table = Table::on(0);
  void* shared = nullptr;
  expect_each_failure_thrown(
      1, "PeerTable", [&] { shared = answer().make(table.span(), 0, {1, 2, 3}); },
      [&] { answer().drop(std::exchange(shared, nullptr)); });
}

}  // namespace hostside::grading::peer_table_grader
