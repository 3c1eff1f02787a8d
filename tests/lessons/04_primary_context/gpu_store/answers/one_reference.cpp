// A store with one reference for all of its values. It uses no exceptions and no owners, sets the
// context and does not push it, lets readers share the lock, and copies directly between devices.

#include <cuda.h>

#include <algorithm>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

struct Entry {
  std::string name;
  CUdeviceptr address = 0;
  size_t bytes = 0;
};

struct GpuStore {
  std::shared_mutex mutex;
  CUdevice device = 0;
  CUcontext context = nullptr;
  std::vector<Entry> entries;
};

namespace {

template <typename Action>
CUresult in_context(CUcontext context, const Action& action) {
  CUcontext previous = nullptr;
  CUresult status = cuCtxGetCurrent(&previous);
  if (status == CUDA_SUCCESS) status = cuCtxSetCurrent(context);
  if (status != CUDA_SUCCESS) return status;
  status = action();
  cuCtxSetCurrent(previous);
  return status;
}

void free_in(CUcontext context, CUdeviceptr address) {
  in_context(context, [&] { return cuMemFree(address); });
}

void drop_all(const std::vector<Entry>& entries, CUcontext context, CUdevice device) {
  for (const Entry& entry : entries) free_in(context, entry.address);
  if (context != nullptr) cuDevicePrimaryCtxRelease(device);
}

void release_if_empty(GpuStore& store) {
  if (!store.entries.empty() || store.context == nullptr) return;
  cuDevicePrimaryCtxRelease(store.device);
  store.context = nullptr;
}

CUresult device_for(int ordinal, CUdevice& device) {
  if (ordinal != -1) return cuDeviceGet(&device, ordinal);
  const CUresult status = cuCtxGetDevice(&device);
  return status == CUDA_ERROR_INVALID_CONTEXT ? cuDeviceGet(&device, 0) : status;
}

auto entry_of(GpuStore& store, const char* name) {
  return std::ranges::find(store.entries, std::string(name), &Entry::name);
}

}  // namespace

extern "C" CUresult gpu_store_open(int ordinal, GpuStore** store) {
  if (store == nullptr) return CUDA_ERROR_INVALID_VALUE;
  *store = nullptr;
  CUdevice device = 0;
  CUresult status = cuInit(0);
  if (status == CUDA_SUCCESS) status = device_for(ordinal, device);
  if (status != CUDA_SUCCESS) return status;
  *store = new GpuStore;
  (*store)->device = device;
  return CUDA_SUCCESS;
}

extern "C" void gpu_store_close(GpuStore* store) {
  if (store != nullptr) drop_all(store->entries, store->context, store->device);
  delete store;
}

extern "C" CUresult gpu_store_put(GpuStore* store, const char* name, const void* data,
                                  size_t bytes) {
  if (!store || !name || !data || bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  const std::unique_lock lock(store->mutex);
  if (store->context == nullptr) {
    const CUresult retained = cuDevicePrimaryCtxRetain(&store->context, store->device);
    if (retained != CUDA_SUCCESS) return retained;
  }
  CUdeviceptr address = 0;
  const CUresult status = in_context(store->context, [&] {
    const CUresult allocated = cuMemAlloc(&address, bytes);
    return allocated == CUDA_SUCCESS ? cuMemcpyHtoD(address, data, bytes) : allocated;
  });
  if (status != CUDA_SUCCESS) {
    if (address != 0) free_in(store->context, address);
    release_if_empty(*store);
    return status;
  }
  if (const auto old = entry_of(*store, name); old != store->entries.end()) {
    free_in(store->context, old->address);
    store->entries.erase(old);
  }
  store->entries.push_back({name, address, bytes});
  return CUDA_SUCCESS;
}

extern "C" CUresult gpu_store_get(GpuStore* store, const char* name, void* data, size_t capacity) {
  if (!store || !name || !data) return CUDA_ERROR_INVALID_VALUE;
  const std::shared_lock lock(store->mutex);
  const auto entry = entry_of(*store, name);
  if (entry == store->entries.end()) return CUDA_ERROR_NOT_FOUND;
  if (capacity < entry->bytes) return CUDA_ERROR_INVALID_VALUE;
  return in_context(store->context,
                    [&] { return cuMemcpyDtoH(data, entry->address, entry->bytes); });
}

extern "C" CUresult gpu_store_find(GpuStore* store, const char* name, void** address,
                                   size_t* bytes) {
  if (!store || !name || !address || !bytes) return CUDA_ERROR_INVALID_VALUE;
  const std::shared_lock lock(store->mutex);
  const auto entry = entry_of(*store, name);
  if (entry == store->entries.end()) return CUDA_ERROR_NOT_FOUND;
  *address = reinterpret_cast<void*>(entry->address);
  *bytes = entry->bytes;
  return CUDA_SUCCESS;
}

extern "C" CUresult gpu_store_remove(GpuStore* store, const char* name) {
  if (!store || !name) return CUDA_ERROR_INVALID_VALUE;
  const std::unique_lock lock(store->mutex);
  const auto entry = entry_of(*store, name);
  if (entry == store->entries.end()) return CUDA_ERROR_NOT_FOUND;
  free_in(store->context, entry->address);
  store->entries.erase(entry);
  release_if_empty(*store);
  return CUDA_SUCCESS;
}

extern "C" CUresult gpu_store_move(GpuStore* store, int ordinal) {
  if (store == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const std::unique_lock lock(store->mutex);
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUresult status = device_for(ordinal, device);
  if (status == CUDA_SUCCESS && !store->entries.empty())
    status = cuDevicePrimaryCtxRetain(&context, device);
  std::vector<Entry> copies;
  for (const Entry& entry : store->entries) {
    if (status != CUDA_SUCCESS) break;
    status = in_context(context, [&] {
      CUdeviceptr address = 0;
      CUresult result = cuMemAlloc(&address, entry.bytes);
      if (result != CUDA_SUCCESS) return result;
      copies.push_back({entry.name, address, entry.bytes});
      return cuMemcpyPeer(address, context, entry.address, store->context, entry.bytes);
    });
  }
  if (status == CUDA_SUCCESS) {
    std::swap(store->entries, copies);
    std::swap(store->context, context);
    std::swap(store->device, device);
  }
  drop_all(copies, context, device);
  return status;
}
