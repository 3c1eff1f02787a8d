// Stream-ordered allocation, and its pools. A pool here counts its spare memory, but holds none.

#include <algorithm>
#include <map>

#include "common/sim/api/driver/driver.hpp"
#include "common/sim/device/graph_memory.hpp"

namespace {

struct Pool {
  CUmemoryPool handle = nullptr;
  CUdevice device = 0;
  /// @name The attributes that a program can set, by their type.
  /// @{
  std::map<CUmemPool_attribute, cuuint64_t> policies = {
      {CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES, 1},
      {CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC, 1},
      {CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, 1}};
  std::map<CUmemPool_attribute, cuuint64_t> peaks = {{CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH, 0},
                                                     {CU_MEMPOOL_ATTR_USED_MEM_HIGH, 0}};
  /// @}
};

struct Pools {
  HandleTable<CUmemoryPool, Pool> table{"memory pool", CUDA_ERROR_INVALID_VALUE};
  std::map<CUdevice, CUmemoryPool> defaults;
  std::map<CUdevice, CUmemoryPool> chosen;
};

Pools& pools() {
  static auto& only = *new Pools;
  return only;
}

CUmemoryPool create_pool(CUdevice device) {
  machine().device(device);
  return pools().table.add(std::make_shared<Pool>(Pool{.device = device}));
}

CUmemoryPool default_pool(CUdevice device) {
  if (!pools().defaults.contains(device)) pools().defaults.emplace(device, create_pool(device));
  return pools().defaults[device];
}

CUmemoryPool chosen_pool(CUdevice device) {
  return pools().chosen.contains(device) ? pools().chosen[device] : default_pool(device);
}

/// Two calls give this code for a bad device, and not the usual one.
CUdevice known(CUdevice device) {
  require_at_most("the device's number", static_cast<unsigned>(device),
                  machine().visible.size() - 1);
  return device;
}

cuuint64_t bytes_used(const Pool& pool) { return machine().memory.bytes_in_use(pool.handle); }

PoolReserve& reserve_of(const Pool& pool) { return machine().pool_reserves[pool.handle]; }

cuuint64_t present_value(const Pool& pool, CUmemPool_attribute peak) {
  return peak == CU_MEMPOOL_ATTR_USED_MEM_HIGH ? bytes_used(pool) : reserve_of(pool).bytes;
}

/// For the calls about a pool itself, none of which a capture allows.
Pool& pool_outside_capture(CUmemoryPool handle) {
  Pool& pool = *pools().table.get(handle);
  forbid_unsafe_call_during_capture();
  return pool;
}

void allocate_in_stream(CUdeviceptr* address, std::size_t size, Pool& pool, Stream& stream) {
  output(address) = 0;
  if (!stream.capture) forbid_unsafe_call_during_capture();
  forbid_legacy_stream_during_capture(stream);
  if (size == 0) return;
  if (pool.device != stream.context->device) unsupported("allocating from another device's pool");
  if (stream.capture) require_valid(*stream.capture);
  const auto allocation = allocate({.size = size,
                                    .context = stream.context,
                                    .stream_ordered = true,
                                    .pool = stream.capture ? nullptr : pool.handle});
  *address = allocation->device_address;
  tell_expense(Expense::allocate_in_stream, size);
  if (bytes_used(pool) > reserve_of(pool).bytes) tell_expense(Expense::grow_pool, bytes_used(pool));
  reserve_of(pool).bytes = std::max<std::size_t>(reserve_of(pool).bytes, bytes_used(pool));
  for (auto& [attribute, peak] : pool.peaks) peak = std::max(peak, present_value(pool, attribute));
  submit(stream, AllocateWork{*address, stream.capture ? give_to_graph(allocation) : nullptr});
}

}  // namespace

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t size, CUstream handle) {
  return driver_call(__func__, [&] {
    const auto stream = find_stream(handle);
    allocate_in_stream(address, size, *pools().table.get(chosen_pool(stream->context->device)),
                       *stream);
  });
}
HOSTSIDE_PER_THREAD_TWIN(cuMemAllocAsync, _ptsz)

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, std::size_t size, CUmemoryPool pool,
                                 CUstream stream) {
  return driver_call(__func__, [&] {
    allocate_in_stream(address, size, *pools().table.get(pool), *find_stream(stream));
  });
}
HOSTSIDE_PER_THREAD_TWIN(cuMemAllocFromPoolAsync, _ptsz)

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return driver_call(__func__, [&] { output(pool) = default_pool(device); });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return driver_call(__func__, [&] { output(pool) = chosen_pool(known(device)); });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return driver_call(__func__, [&] {
    require(pool_outside_capture(pool).device == known(device), "the pool is of another device");
    pools().chosen[device] = pool;
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return driver_call(__func__, [&] {
    CUmemoryPool& result = output(pool);
    require(properties != nullptr && properties->allocType != CU_MEM_ALLOCATION_TYPE_INVALID,
            "the properties are null, or name no type of allocation");
    if (properties->allocType != CU_MEM_ALLOCATION_TYPE_PINNED || properties->maxSize != 0 ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) {
      unsupported("a pool with a size limit, or of anything but device memory");
    }
    forbid_unsafe_call_during_capture();
    result = create_pool(properties->location.id);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return driver_call(__func__, [&] {
    const CUdevice device = pool_outside_capture(pool).device;
    require(pool != default_pool(device), "a device's default pool cannot be destroyed");
    if (pool == chosen_pool(device)) pools().chosen.erase(device);
    machine().pool_reserves.erase(pool);
    pools().table.remove(pool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, std::size_t bytes_to_keep) {
  return driver_call(__func__,
                     [&] { trim_pool(pool_outside_capture(pool).handle, bytes_to_keep); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return driver_call(__func__, [&] {
    Pool& pool = pool_outside_capture(handle);
    auto* const bytes = static_cast<cuuint64_t*>(value);
    if (pool.policies.contains(attribute)) {
      output(static_cast<int*>(value)) = static_cast<int>(pool.policies[attribute]);
    } else if (pool.peaks.contains(attribute)) {
      output(bytes) = pool.peaks[attribute];
    } else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      output(bytes) = reserve_of(pool).release_threshold;
    } else if (attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT) {
      output(bytes) = reserve_of(pool).bytes;
    } else {
      require(attribute == CU_MEMPOOL_ATTR_USED_MEM_CURRENT, "there is no such attribute");
      output(bytes) = bytes_used(pool);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return driver_call(__func__, [&] {
    Pool& pool = pool_outside_capture(handle);
    require(value != nullptr, "the value is null");
    if (pool.policies.contains(attribute)) {
      pool.policies[attribute] = *static_cast<int*>(value);
    } else if (pool.peaks.contains(attribute)) {
      require(*static_cast<cuuint64_t*>(value) == 0, "a peak can only be reset, with 0");
      pool.peaks[attribute] = present_value(pool, attribute);
    } else {
      require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, "that attribute cannot be set");
      reserve_of(pool).release_threshold = *static_cast<cuuint64_t*>(value);
    }
  });
}
