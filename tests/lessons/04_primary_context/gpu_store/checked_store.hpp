#pragma once

/// @file
/// Calls the plug-in as an application would, and checks what each call must leave unchanged.

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/gpu_store/adapter.hpp"
#include "tests/lessons/04_primary_context/primary_checks.hpp"

namespace hostside::grading::gpu_store_grader {

using Calls = exercises::gpu_store::Calls;
using Bytes = std::vector<unsigned char>;

inline Bytes random_bytes(std::size_t size = some_bytes()) {
  return random_values<unsigned char>(size, 0, 255);
}

/// Runs one call of the plug-in, which must not throw.
template <typename Call>
CUresult status_of(const char* function, const Call& call) {
  try {
    return call();
  } catch (...) {
    reject({.rule = "exception-escapes",
            .message = fmt::format("an exception left {}", function),
            .why = "An application that is written in C cannot catch an exception. A C interface "
                   "reports every failure in its result.",
            .at = function});
  }
}

/// The same, and the call must leave the context stack as it was.
template <typename Call>
CUresult checked_status_of(const char* function, const Call& call) {
  const std::vector<CUcontext> stack = context_stack();
  const CUcontext top = current_context();
  const CUresult status = status_of(function, call);
  // Only on a difference, because this searches the log of all calls for a line to show.
  if (current_context() != top || context_stack() != stack) expect_context_stack(stack, function);
  return status;
}

/// `when` completes "... returned X, and not Y, ...".
inline void expect_status(CUresult status, CUresult wanted, const char* function,
                          const std::string& when) {
  expect(status == wanted, {.rule = "wrong-status",
                            .message = fmt::format("{} returned {}, and not {}, {}", function,
                                                   name_of(status), name_of(wanted), when),
                            .why = "The result is all that the application learns about a call.",
                            .at = function});
}

template <typename Call>
void expect_result(const char* function, CUresult wanted, const std::string& when,
                   const Call& call) {
  expect_status(checked_status_of(function, call), wanted, function, when);
}

/// A store, and what it should contain.
struct CheckedStore {
  /// `chosen` is the number of the device that `ordinal` should choose.
  CheckedStore(const Calls& plug_in, int ordinal, int chosen) : calls(plug_in), device(chosen) {
    succeed("gpu_store_open", [&] { return calls.open(ordinal, &handle); });
    expect(handle != nullptr, {.rule = "wrong-result",
                               .message = "gpu_store_open succeeded, but gave a null store",
                               .at = "gpu_store_open"});
  }

  explicit CheckedStore(const Calls& plug_in, int ordinal = 0)
      : CheckedStore(plug_in, ordinal, ordinal) {}

  void put(const std::string& name, const Bytes& value = random_bytes()) {
    std::string hosts_name = name;
    Bytes hosts_value = value;
    succeed("gpu_store_put", [&] {
      return calls.put(handle, hosts_name.c_str(), hosts_value.data(), hosts_value.size());
    });
    std::ranges::fill(hosts_name, '?');
    std::ranges::fill(hosts_value, 0);
    contents[name] = value;
  }

  [[nodiscard]] Bytes get(const std::string& name) const {
    Bytes value(contents.at(name).size());
    succeed("gpu_store_get",
            [&] { return calls.get(handle, name.c_str(), value.data(), value.size()); });
    return value;
  }

  [[nodiscard]] CUdeviceptr find(const std::string& name) const {
    void* address = nullptr;
    std::size_t bytes = 0;
    succeed("gpu_store_find", [&] { return calls.find(handle, name.c_str(), &address, &bytes); });
    expect(bytes == contents.at(name).size(),
           {.rule = "wrong-result",
            .message = fmt::format("gpu_store_find gave the size {} for a value of {} bytes", bytes,
                                   contents.at(name).size()),
            .at = "gpu_store_find"});
    return reinterpret_cast<CUdeviceptr>(address);
  }

  void remove(const std::string& name) {
    succeed("gpu_store_remove", [&] { return calls.remove(handle, name.c_str()); });
    contents.erase(name);
  }

  void move(int ordinal, int new_device) {
    succeed("gpu_store_move", [&] { return calls.move(handle, ordinal); });
    device = new_device;
  }

  void close() const {
    succeed("gpu_store_close", [&] {
      calls.close(handle);
      return CUDA_SUCCESS;
    });
  }

  /// Every value has the right bytes, and is on the right device.
  void expect_contents() const {
    for (const auto& [name, value] : contents) {
      expect_values(get(name), value,
                    {.rule = "wrong-result",
                     .message = fmt::format("gpu_store_get gave the wrong bytes for {:?}", name),
                     .at = "gpu_store_get"});
      const CUdeviceptr address = find(name);
      const CUcontext primary = primary_of(device_at(device));
      if (owner_of(address) == primary) continue;
      expect_owned_by(address, primary, fmt::format("the primary context of device {}", device),
                      "gpu_store_find");
    }
  }

  /// For when this is the only store.
  void expect_no_other_memory(const std::string& when) const {
    if (!can_check("that the store has one allocation for each value")) return;
    const std::size_t allocations = answer_resources(sim::Resource::Kind::device_memory).size();
    expect(allocations <= contents.size(),
           {.rule = "leak",
            .message = fmt::format("the store has {} allocations for {} values, {}", allocations,
                                   contents.size(), when),
            .why = "Memory that you do not free stays allocated while any code holds a reference "
                   "to the primary context.",
            .at = last_call({"cuMemAlloc"}, "gpu_store_put")});
  }

  template <typename Call>
  static void succeed(const char* function, const Call& call) {
    expect_result(function, CUDA_SUCCESS, "for a call that should work", call);
  }

  const Calls& calls;
  GpuStore* handle = nullptr;
  int device;
  std::map<std::string, Bytes> contents;
};

}  // namespace hostside::grading::gpu_store_grader
