// Write gpu_store: a plug-in that keeps named values in GPU memory for another program, the
// application. A value is any sequence of bytes. The application can read a value back, or give its
// address to its own kernels. This file has no `main`.
//
// THE STORE'S MEMORY AND REFERENCES
//
// - Each value has one allocation, in the primary context of the store's device. Between calls, the
//   store has no other device memory.
// - A context costs memory. So between calls, a store holds references only to the primary context
//   of its own device, and an empty store holds no reference at all.
//
// THE INTERFACE
//
// Define the type GpuStore as you like. Define these functions, with exactly these signatures:
//
//     struct GpuStore;
//
//     extern "C" {
//     CUresult gpu_store_open(int ordinal, GpuStore** store);
//     void gpu_store_close(GpuStore* store);
//     CUresult gpu_store_put(GpuStore* store, const char* name, const void* data, size_t bytes);
//     CUresult gpu_store_get(GpuStore* store, const char* name, void* data, size_t capacity);
//     CUresult gpu_store_find(GpuStore* store, const char* name, void** address, size_t* bytes);
//     CUresult gpu_store_remove(GpuStore* store, const char* name);
//     CUresult gpu_store_move(GpuStore* store, int ordinal);
//     }
//
// open    Makes an empty store on device number `ordinal`, and writes its pointer to *store. The
//         ordinal -1 means the device of the context that is current during this call, or device 0
//         if no context is current. If open fails, it writes null to *store.
// close   Destroys the store and all of its values. A null store is allowed, and does nothing.
// put     Copies `bytes` bytes from `data` in host memory to the store, under the name `name`. An
//         older value with that name is replaced, whatever its size. The application may change
//         `name` and `data` as soon as put returns.
// get     Copies the whole value to `data` in host memory, which has room for `capacity` bytes. It
//         writes nothing after the end of the value.
// find    Writes the value's device address to *address, and its size to *bytes. The address stays
//         valid until that value is replaced or removed, or the store is moved or closed. The
//         application may change the bytes at that address. It waits for its kernels and copies
//         before it calls the store again. Then get and move use the changed bytes.
// remove  Removes the value, and frees its device memory.
// move    Moves all values to device number `ordinal`, where later values go too. The ordinal -1
//         has the same meaning as for open. The store may be empty, or on that device already.
//
// RESULTS
//
//     CUDA_SUCCESS               The function did its work.
//     CUDA_ERROR_INVALID_VALUE   A pointer argument is null, put got 0 bytes, or the capacity for
//                                get is smaller than the value.
//     CUDA_ERROR_NOT_FOUND       get, find or remove got a name that is not in the store.
//     CUDA_ERROR_INVALID_DEVICE  `ordinal` is not -1, and is not the number of a device.
//
// If a CUDA call fails, and the function therefore cannot do its work, it returns the error of that
// call. After any error the store is unchanged, and nothing has leaked. So a failed put keeps the
// old value, and a failed move keeps every value on the old device. No exception may leave a
// function.
//
// Any CUDA call may fail, except the calls that clean up: a free, a release, restoring the context
// stack, and making a context current in order to free memory.
//
// THE APPLICATION
//
// - It may not have called CUDA at all. It may also use the runtime API, or have any contexts on
//   its stack, on any device. Its stack may be different for each call.
// - Every function leaves the context stack and the runtime's last-error slot as it found them. The
//   application's own device memory stays valid.
// - Several stores may be open. They are independent of each other.
// - Any thread may call any function, and several threads may use one store at the same time. A get
//   gives one whole value, even while another thread replaces it. You may run the calls of one
//   store one at a time. The application calls close only after all other calls have returned.
//
// Advice: use only the driver API, because the runtime never releases its reference.
// Advice: if host memory runs out, return CUDA_ERROR_OUT_OF_MEMORY. If two errors apply to one
// call, you may return either.
// Advice: cuCtxGetDevice gives a handle, but hostside::PrimaryContext takes an ordinal. The lesson
// says how to find the ordinal, under "The course's owner".
// Advice: start by defining all seven functions with almost empty bodies, so that the file
// compiles. Then make the tests pass one at a time.

#ifndef STARTER
#include <cuda.h>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "common/cuda/check.hpp"
#include "common/cuda/primary_context.hpp"
#include "common/cuda/scoped_context.hpp"

// The application may have a class with the name Value too.
namespace gpu_store_detail {

/// One allocation in a primary context. Each Value holds its own reference to that context. So the
/// store needs no code to retain for its first value, or to release after its last value.
class Value {
 public:
  Value(int ordinal, std::size_t bytes) : primary_(ordinal), bytes_(bytes) {
    const hostside::ScopedContext scope(primary_.get());
    HOSTSIDE_CHECK(cuMemAlloc(&address_, bytes_));
  }

  Value(const Value&) = delete;
  Value& operator=(const Value&) = delete;

  // The release frees nothing if other code still holds a reference.
  ~Value() {
    const bool pushed = HOSTSIDE_WARN(cuCtxPushCurrent(primary_.get()));
    HOSTSIDE_WARN(cuMemFree(address_));
    if (pushed) HOSTSIDE_WARN(cuCtxPopCurrent(nullptr));
  }

  void write(const void* data) const {
    const hostside::ScopedContext scope(primary_.get());
    HOSTSIDE_CHECK(cuMemcpyHtoD(address_, data, bytes_));
  }

  void read(void* data) const {
    const hostside::ScopedContext scope(primary_.get());
    HOSTSIDE_CHECK(cuMemcpyDtoH(data, address_, bytes_));
  }

  [[nodiscard]] void* address() const { return reinterpret_cast<void*>(address_); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  hostside::PrimaryContext primary_;
  std::size_t bytes_;
  CUdeviceptr address_ = 0;
};

}  // namespace gpu_store_detail

using gpu_store_detail::Value;
using Values = std::map<std::string, std::unique_ptr<Value>>;

namespace {

/// The copy is not in Value's constructor, so that the destructor runs if the copy fails.
std::unique_ptr<Value> upload(int ordinal, const void* data, std::size_t bytes) {
  auto value = std::make_unique<Value>(ordinal, bytes);
  value->write(data);
  return value;
}

/// Checks `ordinal`, and turns -1 into the number of a device. It starts no context.
int choose_device(int ordinal) {
  HOSTSIDE_CHECK(cuInit(0));
  CUdevice device = 0;
  if (ordinal != -1) {
    HOSTSIDE_CHECK(cuDeviceGet(&device, ordinal));
    return ordinal;
  }
  CUcontext current = nullptr;
  HOSTSIDE_CHECK(cuCtxGetCurrent(&current));
  if (current == nullptr) return choose_device(0);
  CUdevice wanted = 0;
  HOSTSIDE_CHECK(cuCtxGetDevice(&wanted));
  // A CUdevice is a handle, so search for its number.
  for (int candidate = 0;; ++candidate) {
    HOSTSIDE_CHECK(cuDeviceGet(&device, candidate));
    if (device == wanted) return candidate;
  }
}

/// A caller that is written in C cannot catch an exception.
template <typename Action>
CUresult without_exceptions(const Action& action) noexcept {
  try {
    return action();
  } catch (const hostside::CudaError& error) {
    return static_cast<CUresult>(error.code());
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (...) {
    return CUDA_ERROR_UNKNOWN;
  }
}

}  // namespace

struct GpuStore {
  explicit GpuStore(int chosen) : ordinal(chosen) {}

  /// Locked for a whole call, so that no thread frees a value while another thread copies it.
  std::mutex mutex;
  int ordinal;
  Values values;
};

namespace {

/// Runs `action` with the store locked.
template <typename Action>
CUresult with_store(GpuStore* store, const Action& action) {
  if (store == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return without_exceptions([&] {
    const std::scoped_lock lock(store->mutex);
    return action();
  });
}

}  // namespace

extern "C" {

CUresult gpu_store_open(int ordinal, GpuStore** store) {
  if (store == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *store = nullptr;
  return without_exceptions([&] {
    *store = new GpuStore(choose_device(ordinal));
    return CUDA_SUCCESS;
  });
}

void gpu_store_close(GpuStore* store) { delete store; }

CUresult gpu_store_put(GpuStore* store, const char* name, const void* data, size_t bytes) {
  if (name == nullptr || data == nullptr || bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  return with_store(store, [&] {
    // The old value is destroyed only after the new value is complete.
    store->values.insert_or_assign(name, upload(store->ordinal, data, bytes));
    return CUDA_SUCCESS;
  });
}

CUresult gpu_store_get(GpuStore* store, const char* name, void* data, size_t capacity) {
  if (name == nullptr || data == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return with_store(store, [&] {
    const auto found = store->values.find(name);
    if (found == store->values.end()) return CUDA_ERROR_NOT_FOUND;
    if (capacity < found->second->bytes()) return CUDA_ERROR_INVALID_VALUE;
    found->second->read(data);
    return CUDA_SUCCESS;
  });
}

CUresult gpu_store_find(GpuStore* store, const char* name, void** address, size_t* bytes) {
  if (name == nullptr || address == nullptr || bytes == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return with_store(store, [&] {
    const auto found = store->values.find(name);
    if (found == store->values.end()) return CUDA_ERROR_NOT_FOUND;
    *address = found->second->address();
    *bytes = found->second->bytes();
    return CUDA_SUCCESS;
  });
}

CUresult gpu_store_remove(GpuStore* store, const char* name) {
  if (name == nullptr) return CUDA_ERROR_INVALID_VALUE;
  return with_store(
      store, [&] { return store->values.erase(name) == 1 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND; });
}

CUresult gpu_store_move(GpuStore* store, int ordinal) {
  return with_store(store, [&] {
    const int target = choose_device(ordinal);
    if (target == store->ordinal) return CUDA_SUCCESS;
    // The store changes only after every copy has succeeded.
    Values moved;
    for (const auto& [name, value] : store->values) {
      std::vector<std::byte> on_host(value->bytes());
      value->read(on_host.data());
      moved.emplace(name, upload(target, on_host.data(), on_host.size()));
    }
    store->values = std::move(moved);
    store->ordinal = target;
    return CUDA_SUCCESS;
  });
}

}  // extern "C"
#endif
