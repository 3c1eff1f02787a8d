#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "tests/lessons/04_primary_context/gpu_store/checked_store.hpp"

namespace hostside::grading::gpu_store_grader {
namespace {

/// Uses every function, under the stack that the test has made.
void use_whole_interface(const Calls& calls, int ordinal, int device) {
  CheckedStore store(calls, ordinal, device);
  for (const char* name : {"first", "second", "first"}) store.put(name);
  store.remove("second");
  store.move(device, device);
  store.expect_contents();
  const CUdeviceptr address = store.find("first");
  store.close();
  expect_freed(address, "gpu_store_close");
  expect_no_leaks("after gpu_store_close");
}

/// Changes a value through its address, as an application that uses the runtime would.
void overwrite_with_runtime(CheckedStore& store, const std::string& name) {
  void* const address = reinterpret_cast<void*>(store.find(name));
  Bytes& value = store.contents.at(name);
  Bytes seen(value.size());
  must(cudaMemcpy(seen.data(), address, seen.size(), cudaMemcpyDeviceToHost));
  expect_values(seen, value,
                {.rule = "wrong-result",
                 .message = "the value is not at the address that gpu_store_find gave",
                 .at = "gpu_store_find"});
  value = random_bytes(value.size());
  must(cudaMemcpy(address, value.data(), value.size(), cudaMemcpyHostToDevice));
  must(cudaDeviceSynchronize());
}

/// Runs a call on a new thread, which has no current context before the call or after it.
void succeed_on_new_thread(const char* function, const std::function<CUresult()>& call) {
  CUresult status = CUDA_ERROR_UNKNOWN;
  CUcontext after = nullptr;
  std::jthread([&] {
    status = call();
    cuCtxGetCurrent(&after);
  }).join();
  expect_status(status, CUDA_SUCCESS, function, "on a new thread");
  expect(after == nullptr,
         {.rule = "context-stack-unbalanced",
          .message = fmt::format("{} left a context current on a new thread", function),
          .why = "Each thread has its own stack, and each call must restore that stack.",
          .at = function});
}

constexpr std::size_t shared_size = 64;

/// What one of several threads does to a store. Gives false if any result was wrong.
bool share_store(const Calls& calls, GpuStore* store, unsigned char id) {
  const std::string own_name = fmt::format("thread {}", id);
  const Bytes own(shared_size, id);
  Bytes seen(shared_size);
  void* address = nullptr;
  std::size_t bytes = 0;
  bool correct = calls.put(store, own_name.c_str(), own.data(), own.size()) == CUDA_SUCCESS;
  correct &= calls.put(store, "shared", own.data(), own.size()) == CUDA_SUCCESS;
  correct &= calls.get(store, "shared", seen.data(), seen.size()) == CUDA_SUCCESS;
  correct &= seen[0] != 0 && seen == Bytes(shared_size, seen[0]);
  correct &= calls.find(store, own_name.c_str(), &address, &bytes) == CUDA_SUCCESS;
  correct &= calls.move(store, on_simulator() ? id % 2 : 0) == CUDA_SUCCESS;
  correct &= calls.get(store, own_name.c_str(), seen.data(), seen.size()) == CUDA_SUCCESS;
  correct &= seen == own;
  return correct && calls.remove(store, own_name.c_str()) == CUDA_SUCCESS;
}

/// Stops `first` at the start of a copy in this direction, and lets `second` run as far as it can
/// on another thread. Gives the result of `first`; `second` must succeed.
CUresult interrupt_copy(const std::string& direction, const std::function<CUresult()>& first,
                        const char* second_name, const std::function<CUresult()>& second) {
  std::array statuses{CUDA_ERROR_UNKNOWN, CUDA_ERROR_UNKNOWN};
  {
    const std::string copy = "cuMemcpy" + direction;
    Rendezvous copies(
        {copy, copy + "Async", "cuMemcpy", "cuMemcpyAsync", "cuMemcpyDtoD", "cuMemcpyPeer"}, 2);
    const std::jthread one([&] { statuses[0] = first(); });
    copies.wait_for_arrivals(1);
    const std::jthread other([&] { statuses[1] = second(); });
  }
  expect_status(statuses[1], CUDA_SUCCESS, second_name, "while another thread was copying");
  return statuses[0];
}

/// After a call that returned `status`, the store has exactly the values that it should have.
void expect_store_intact(CheckedStore& store, const char* function, CUresult status,
                         const std::string& when, const Where& at) {
  const Mistake mistake{
      .rule = status == CUDA_SUCCESS ? "error-swallowed" : "failure-changed-the-store",
      .message = fmt::format("{} returned {} {}, and the store's values do not match that result",
                             function, name_of(status), when),
      .why =
          "After a success, all of the work must be done. After an error, the store must be "
          "unchanged.",
      .at = at};
  for (const char* name : {"a", "b", "c", "new"}) {
    void* address = nullptr;
    std::size_t bytes = 0;
    const bool found = store.calls.find(store.handle, name, &address, &bytes) == CUDA_SUCCESS;
    expect(found == store.contents.contains(name), mistake);
    if (!found) continue;
    const CUcontext owner = owner_of(reinterpret_cast<CUdeviceptr>(address));
    expect(bytes == store.contents.at(name).size() &&
               owner == primary_of(device_at(store.device)) &&
               store.get(name) == store.contents.at(name),
           mistake);
  }
  store.expect_no_other_memory(when);
  if (store.device == 0) expect_primary_released(device_at(1), "on device 1 " + when, function);
  store.put("later");
  store.expect_contents();
}

/// Makes each CUDA call of `change` fail in turn, each time on a new store on device 0.
/// `note_success` updates what the store should contain.
void expect_all_or_nothing(const Calls& calls, const char* function,
                           const std::function<CUresult(CheckedStore&)>& change,
                           const std::function<void(CheckedStore&)>& note_success) {
  std::optional<CheckedStore> store;
  const auto prepare = [&] {
    store.emplace(calls);
    for (const char* name : {"a", "b", "c"}) store->put(name, random_bytes(100));
  };
  const auto attempt = [&](const InjectedFailure& failure, CUresult injected) {
    const CUresult status = checked_status_of(function, [&] { return change(*store); });
    simulator().set_call_hook(nullptr);
    const std::string when =
        failure.happened() ? "after " + failure.call().made_by + " failed" : "when no call failed";
    // An answer that can do its work without the failed call may succeed.
    if (status == CUDA_SUCCESS) {
      note_success(*store);
    } else {
      expect_status(status, failure.happened() ? injected : CUDA_SUCCESS, function, when);
    }
    expect_store_intact(*store, function, status, when,
                        failure.happened() ? Where(failure.call()) : Where(function));
    store->close();
    expect_no_leaks(when);
    prepare();
  };
  prepare();
  // An answer needs these to free memory, and to restore the stack.
  with_each_call_failing(
      [&](const InjectedFailure& failure) { attempt(failure, CUDA_ERROR_UNKNOWN); },
      {"cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxSetCurrent"});
  attempt(fail_to_make_current(), CUDA_ERROR_INVALID_CONTEXT);
  attempt(InjectedFailure(allocation_calls, 1, CUDA_ERROR_OUT_OF_MEMORY), CUDA_ERROR_OUT_OF_MEMORY);
  store->close();
}

}  // namespace

GRADE(gpu_store, "opens and closes a store, as the first CUDA code in the process",
      "a-plug-in-with-a-c-interface") {
  const Calls& calls = answer();
  GpuStore* store = nullptr;
  expect_status(status_of("gpu_store_open", [&] { return calls.open(-1, &store); }), CUDA_SUCCESS,
                "gpu_store_open", "as the first CUDA code in the process");
  const CUdevice device = device_at(0);
  expect_context_stack({}, "gpu_store_open");
  expect_primary_released(device, "when the store was open and empty", "gpu_store_open");
  calls.close(store);
  calls.close(nullptr);
  CheckedStore(calls).close();
}

GRADE(gpu_store, "get gives the bytes that put stored", "one-buffer-for-both-apis") {
  device_at(0);
  CheckedStore store(answer());
  CheckedStore solution(reference());
  for (const std::size_t size : {some_bytes(), std::size_t{1}, std::size_t{70'001}}) {
    const std::string name = fmt::format("{} bytes", size);
    const Bytes value = random_bytes(size);
    store.put(name, value);
    solution.put(name, value);
  }
  for (const auto& [name, value] : store.contents) {
    expect_like_reference(store.get(name), solution.get(name), value,
                          {.rule = "wrong-result",
                           .message = "gpu_store_get did not give the bytes that were put",
                           .why = "put must copy both the name and the bytes before it returns.",
                           .at = "gpu_store_get"});
  }

  Bytes roomy(100, 7);
  Bytes wanted = roomy;
  wanted[0] = store.contents.at("1 bytes")[0];
  CheckedStore::succeed("gpu_store_get", [&] {
    return answer().get(store.handle, "1 bytes", roomy.data(), roomy.size());
  });
  expect_values(roomy, wanted,
                {.rule = "wrong-result",
                 .message = "a value of 1 byte was not copied exactly into a buffer of 100 bytes",
                 .at = "gpu_store_get"});
  store.close();
  solution.close();
}

GRADE(gpu_store, "find gives an address that the application can use", "one-buffer-for-both-apis") {
  must(cudaSetDevice(0));
  CheckedStore store(answer());
  store.put("first");
  const CUdeviceptr address = store.find("first");
  for (const char* name : {"second", "", "a name that is too long to be stored inside a string"})
    store.put(name);
  store.expect_contents();
  expect(store.find("first") == address,
         {.rule = "address-changed",
          .message = "the address of a value changed when other values were put",
          .why = "The application may still be using the address that it got earlier.",
          .at = "gpu_store_put"});
  overwrite_with_runtime(store, "first");
  store.expect_contents();
  store.close();
}

GRADE(gpu_store, "frees the values that are replaced, removed or closed",
      "one-buffer-for-both-apis") {
  use_primary_context();
  CheckedStore store(answer());
  store.put("kept");
  for (const std::size_t size : {500, 5000, 5000, 3}) {
    store.put("replaced", random_bytes(size));
    store.expect_contents();
    store.expect_no_other_memory("after a value was replaced");
  }
  const CUdeviceptr removed = store.find("replaced");
  store.remove("replaced");
  expect_freed(removed, "gpu_store_remove");
  store.expect_contents();
  const CUdeviceptr kept = store.find("kept");
  store.close();
  expect_freed(kept, "gpu_store_close");
  expect_no_leaks("after gpu_store_close");
}

GRADE(gpu_store, "refuses bad arguments, and changes nothing", "a-plug-in-with-a-c-interface") {
  device_at(0);
  const Calls& calls = answer();
  CheckedStore store(calls);
  store.put("a", random_bytes(10));
  store.put("removed");
  store.remove("removed");
  GpuStore* const open = store.handle;
  char data[10] = {};
  void* address = nullptr;
  std::size_t bytes = 0;

  const auto expect_error = [](CUresult wanted, const char* when) {
    return [=](const char* function, auto call, auto... arguments) {
      expect_result(function, wanted, when, [&] { return call(arguments...); });
    };
  };
  const auto null = expect_error(CUDA_ERROR_INVALID_VALUE, "for a null pointer");
  null("gpu_store_open", calls.open, 0, nullptr);
  null("gpu_store_put", calls.put, nullptr, "a", data, 10);
  null("gpu_store_put", calls.put, open, nullptr, data, 10);
  null("gpu_store_put", calls.put, open, "a", nullptr, 10);
  null("gpu_store_get", calls.get, nullptr, "a", data, 10);
  null("gpu_store_get", calls.get, open, nullptr, data, 10);
  null("gpu_store_get", calls.get, open, "a", nullptr, 10);
  null("gpu_store_find", calls.find, nullptr, "a", &address, &bytes);
  null("gpu_store_find", calls.find, open, nullptr, &address, &bytes);
  null("gpu_store_find", calls.find, open, "a", nullptr, &bytes);
  null("gpu_store_find", calls.find, open, "a", &address, nullptr);
  null("gpu_store_remove", calls.remove, nullptr, "a");
  null("gpu_store_remove", calls.remove, open, nullptr);
  null("gpu_store_move", calls.move, nullptr, 0);
  const auto small = expect_error(CUDA_ERROR_INVALID_VALUE, "for a size that is too small");
  small("gpu_store_put", calls.put, open, "a", data, 0);
  small("gpu_store_get", calls.get, open, "a", data, 9);

  const auto missing = expect_error(CUDA_ERROR_NOT_FOUND, "for a name that is not in the store");
  for (const char* name : {"b", "removed"}) {
    missing("gpu_store_get", calls.get, open, name, data, 10);
    missing("gpu_store_find", calls.find, open, name, &address, &bytes);
    missing("gpu_store_remove", calls.remove, open, name);
  }

  int device_count = 0;
  must(cuDeviceGetCount(&device_count));
  const auto no_device =
      expect_error(CUDA_ERROR_INVALID_DEVICE, "for a device that does not exist");
  for (const int ordinal : {device_count, -2}) {
    GpuStore* result = open;
    no_device("gpu_store_open", calls.open, ordinal, &result);
    expect(result == nullptr, {.rule = "wrong-result",
                               .message = "gpu_store_open failed, and did not write a null store",
                               .at = "gpu_store_open"});
    no_device("gpu_store_move", calls.move, open, ordinal);
    const CheckedStore empty(calls);
    no_device("gpu_store_move", calls.move, empty.handle, ordinal);
    empty.close();
  }
  store.put("later");
  store.expect_contents();
  store.close();
}

GRADE(gpu_store, "holds a reference only while it has values", "retain-and-release") {
  const CUdevice device = device_at(0);
  CheckedStore store(answer());
  for (int round = 0; round < 2; ++round) {
    store.put("first");
    store.put("second");
    store.remove("first");
    store.expect_contents();
    store.remove("second");
    expect_primary_released(device, "after the last value was removed", "gpu_store_remove");
  }
  // The application's own reference may end at any time.
  use_primary_context();
  store.put("third");
  must(cuCtxPopCurrent(nullptr));
  must(cuDevicePrimaryCtxRelease(device));
  store.expect_contents();
  store.close();
  expect_primary_released(device, "after the store was closed", "gpu_store_close");
}

GRADE(gpu_store, "several stores are independent of each other", "retain-and-release") {
  const CUdevice device = device_at(0);
  CheckedStore first(answer());
  CheckedStore second(answer());
  first.put("same name");
  second.put("same name");
  CheckedStore(answer()).close();
  first.expect_contents();
  first.close();
  second.expect_contents();
  second.close();
  expect_primary_released(device, "after all stores were closed", "gpu_store_close");
}

GRADE(gpu_store, "works in an application that has its own contexts",
      "a-library-shares-the-process") {
  push_callers_context();
  use_whole_interface(answer(), -1, 0);

  CheckedStore store(answer());
  store.put("first");
  push_callers_context();
  store.put("second");
  store.expect_contents();
  must(cuCtxPopCurrent(nullptr));
  must(cuCtxPopCurrent(nullptr));
  store.expect_contents();
  store.close();
  expect_primary_released(device_at(0), "after the store was closed", "gpu_store_close");
}

GRADE(gpu_store, "works in an application that uses the runtime", "a-library-shares-the-process") {
  must(cudaSetDevice(0));
  const DeviceArray<char> hosts_memory(some_bytes());
  void* never = nullptr;
  const cudaError_t hosts_error = cudaMalloc(&never, too_many_bytes);
  use_whole_interface(answer(), 0, 0);
  expect_survived(hosts_memory.address(), "gpu_store_close");
  expect(cudaGetLastError() == hosts_error,
         {.rule = "last-error-changed",
          .message = "the application's error was no longer in the last-error slot",
          .why = "The slot may hold the only record of a failure in the application.",
          .at = last_call({"cudaGetLastError"}, "gpu_store_put")});
}

GRADE(gpu_store, "uses the right device, wherever the application is",
      "one-shared-context-for-each-device", "[sim]") {
  device_at(0);
  use_whole_interface(answer(), 1, 1);
  use_whole_interface(answer(), -1, 0);
  must(cuCtxPushCurrent(create_context(1)));
  use_whole_interface(answer(), -1, 1);
  use_whole_interface(answer(), 0, 0);

  // The ordinal -1 chooses a device once, and does not follow the application.
  CheckedStore store(answer(), -1, 1);
  must(cuCtxPopCurrent(nullptr));
  store.put("first");
  store.expect_contents();
  expect_primary_released(device_at(0), "on device 0, for a store on device 1", "gpu_store_put");
  store.close();
  expect_primary_released(device_at(1), "after the store was closed", "gpu_store_close");
}

GRADE(gpu_store, "moves its values to another device", "one-shared-context-for-each-device",
      "[sim]") {
  const std::array devices{device_at(0), device_at(1)};
  CheckedStore store(answer());
  store.move(1, 1);
  for (const CUdevice device : devices)
    expect_primary_released(device, "after an empty store was moved", "gpu_store_move");
  for (const char* name : {"first", "second", "third"}) store.put(name);
  store.expect_contents();
  store.move(-1, 0);
  store.put("fourth");
  store.expect_contents();
  expect_primary_released(devices[1], "on the old device after a move", "gpu_store_move");

  must(cudaSetDevice(0));
  overwrite_with_runtime(store, "second");
  must(cuCtxPushCurrent(create_context(1)));
  store.move(-1, 1);
  store.expect_contents();
  store.expect_no_other_memory("after a move");
  store.close();
  expect_no_leaks("after gpu_store_close");
}

GRADE(gpu_store, "each call may come from a different thread", "one-context-many-threads") {
  const CUdevice device = device_at(0);
  const Calls& calls = answer();
  const Bytes value = random_bytes();
  Bytes seen(value.size());
  GpuStore* store = nullptr;
  succeed_on_new_thread("gpu_store_open", [&] { return calls.open(-1, &store); });
  for (const char* name : {"first", "second"}) {
    succeed_on_new_thread("gpu_store_put",
                          [&] { return calls.put(store, name, value.data(), value.size()); });
  }
  succeed_on_new_thread("gpu_store_remove", [&] { return calls.remove(store, "first"); });
  succeed_on_new_thread("gpu_store_get",
                        [&] { return calls.get(store, "second", seen.data(), seen.size()); });
  expect_values(seen, value,
                {.rule = "wrong-result",
                 .message = "a thread did not get the bytes that another thread had put",
                 .at = "gpu_store_get"});
  succeed_on_new_thread("gpu_store_close", [&] {
    calls.close(store);
    return CUDA_SUCCESS;
  });
  expect_primary_released(device, "after the store was closed", "gpu_store_close");
}

GRADE(gpu_store, "another thread may change the store during a copy", "one-context-many-threads",
      "[sim]") {
  use_primary_context();
  const Calls& calls = answer();
  CheckedStore store(calls);
  const Bytes old_value = random_bytes(100);
  const Bytes new_value = random_bytes(100);
  const auto put = [&](const char* name) {
    return calls.put(store.handle, name, new_value.data(), new_value.size());
  };

  store.put("a", old_value);
  Bytes seen(100);
  const CUresult got = interrupt_copy(
      "DtoH", [&] { return calls.get(store.handle, "a", seen.data(), seen.size()); },
      "gpu_store_put", [&] { return put("a"); });
  expect(got == CUDA_SUCCESS && (seen == old_value || seen == new_value),
         {.rule = "value-freed-during-copy",
          .message = "gpu_store_get gave neither the old value nor the new value, while another "
                     "thread replaced it",
          .why = "A copy uses the value's memory. No other thread may free that memory until the "
                 "copy has finished.",
          .at = "gpu_store_get"});
  store.contents["a"] = new_value;

  // In whichever order a put and a move take effect, every value ends on the new device.
  expect_status(interrupt_copy(
                    "DtoH", [&] { return calls.move(store.handle, 1); }, "gpu_store_put",
                    [&] { return put("b"); }),
                CUDA_SUCCESS, "gpu_store_move", "while another thread put a value");
  store.contents["b"] = new_value;
  store.device = 1;
  store.expect_contents();
  expect_status(interrupt_copy(
                    "HtoD", [&] { return put("c"); }, "gpu_store_move",
                    [&] { return calls.move(store.handle, 0); }),
                CUDA_SUCCESS, "gpu_store_put", "while another thread moved the store");
  store.contents["c"] = new_value;
  store.device = 0;
  store.expect_contents();
  store.close();
}

GRADE(gpu_store, "several threads may use one store at the same time", "one-context-many-threads") {
  const CUdevice device = device_at(0);
  const Calls& calls = answer();
  // The simulator switches between the threads in a different order in each round. On a GPU,
  // each round spends a long time on starting the context.
  const int rounds = on_simulator() ? 12 : 3;
  for (int round = 0; round < rounds; ++round) {
    const CheckedStore store(calls);
    std::array<bool, 3> correct{};
    {
      std::array<std::jthread, 3> threads;
      for (std::size_t i = 0; i < threads.size(); ++i)
        threads[i] = std::jthread([&, i] { correct[i] = share_store(calls, store.handle, i + 1); });
    }
    expect(std::ranges::count(correct, false) == 0,
           {.rule = "wrong-result",
            .message = "a call failed or gave wrong bytes while three threads used one store",
            .why = "The driver protects only its own data. Another thread can change your store "
                   "between any two of your steps, unless one lock covers both.",
            .at = "GpuStore"});
    store.close();
    expect_primary_released(device, "after threads had shared a store", "gpu_store_close");
  }
  expect_no_leaks("after threads had shared a store");
}

GRADE(gpu_store, "open reports that there is no GPU", "a-plug-in-with-a-c-interface", "[sim]") {
  simulator().set_device_count(0);
  GpuStore* store = nullptr;
  expect_status(status_of("gpu_store_open", [&] { return answer().open(-1, &store); }),
                CUDA_ERROR_NO_DEVICE, "gpu_store_open", "when cuInit found no GPU");
}

GRADE(gpu_store, "a failed put or get changes nothing", "a-plug-in-with-a-c-interface", "[sim]") {
  use_primary_context();
  push_callers_context();
  const Calls& calls = answer();
  const Bytes value = random_bytes(300);
  for (const char* name : {"new", "b"}) {
    expect_all_or_nothing(
        calls, "gpu_store_put",
        [&](CheckedStore& store) {
          return calls.put(store.handle, name, value.data(), value.size());
        },
        [&](CheckedStore& store) { store.contents[name] = value; });
  }

  Bytes seen;
  expect_all_or_nothing(
      calls, "gpu_store_get",
      [&](CheckedStore& store) {
        seen.assign(100, 0);
        return calls.get(store.handle, "b", seen.data(), seen.size());
      },
      [&](CheckedStore& store) {
        expect_values(seen, store.contents.at("b"),
                      {.rule = "error-swallowed",
                       .message = "gpu_store_get returned CUDA_SUCCESS after a call had failed",
                       .at = "gpu_store_get"});
      });
}

GRADE(gpu_store, "a failed first put keeps no reference", "retain-and-release", "[sim]") {
  const CUdevice device = device_at(0);
  CheckedStore store(answer());
  const Bytes value = random_bytes();
  {
    const InjectedFailure failure(allocation_calls, 1, CUDA_ERROR_OUT_OF_MEMORY);
    expect_result("gpu_store_put", CUDA_ERROR_OUT_OF_MEMORY, "when memory ran out",
                  [&] { return answer().put(store.handle, "a", value.data(), value.size()); });
  }
  expect_primary_released(device, "after the first put had failed", "gpu_store_put");
  store.put("a");
  store.expect_contents();
  store.close();
}

GRADE(gpu_store, "a failed move keeps every value on the old device",
      "a-plug-in-with-a-c-interface", "[sim]") {
  use_primary_context();
  must(cuCtxPushCurrent(create_context(1)));
  const Calls& calls = answer();
  expect_all_or_nothing(
      calls, "gpu_store_move", [&](CheckedStore& store) { return calls.move(store.handle, -1); },
      [](CheckedStore& store) { store.device = 1; });
}

}  // namespace hostside::grading::gpu_store_grader
