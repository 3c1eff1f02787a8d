#include "common/sim/device/context.hpp"

#include <algorithm>

#include "common/sim/device/capture.hpp"
#include "common/sim/device/machine.hpp"
#include "common/sim/device/sharing.hpp"

namespace hostside::sim {

std::vector<TaskPtr> Context::pending_work() const {
  std::vector<TaskPtr> tasks;
  for (const auto& stream : streams) {
    if (stream->has_unawaited_work()) tasks.push_back(stream->last);
  }
  if (last_peer_copy && !last_peer_copy->awaited) tasks.push_back(last_peer_copy);
  return tasks;
}

void Context::forget_destroyed_streams() {
  std::erase_if(streams, [](const auto& stream) {
    return stream->destroyed && !stream->has_unawaited_work();
  });
}

void Context::forget_peer(CUdevice peer) {
  peers &= ~(std::uint64_t{1} << peer);
  peer_contexts.erase(peer);
}

std::string describe(const Context& context) {
  return (context.primary ? "device " : "a private context of device ") +
         std::to_string(context.device);
}

Context& find_context(CUcontext handle) { return *machine().contexts.get(handle); }

Context& usable(Context& context) {
  if (!context.active) {
    used_after_destruction(CUDA_ERROR_CONTEXT_IS_DESTROYED, "context", context.destroyed_by);
  }
  fail_if_faulted();
  return context;
}

Context& current_context() {
  const auto& stack = this_thread().context_stack;
  require(!stack.empty(), "no context is current on this thread", CUDA_ERROR_INVALID_CONTEXT);
  return usable(*stack.back());
}

Context& create_context(CUdevice device, unsigned flags) {
  auto context = std::make_shared<Context>();
  context->device = device;
  context->properties = &machine().device(device).properties;
  context->flags = flags;
  machine().contexts.add(context);
  return *context;
}

Context& primary_of(CUdevice ordinal) {
  Device& device = machine().device(ordinal);
  if (device.primary == nullptr) {
    device.primary = &create_context(ordinal, 0);
    device.primary->primary = true;
  }
  return *device.primary;
}

void activate(Context& context) {
  context.active = true;
  context.origin = this_thread().origin;
  context.legacy_stream = add_stream(context, CU_STREAM_DEFAULT);
  context.legacy_stream->handle = CU_STREAM_LEGACY;
  context.limits = {{CU_LIMIT_STACK_SIZE, 1024},
                    {CU_LIMIT_PRINTF_FIFO_SIZE, std::size_t{8} << 20},
                    {CU_LIMIT_MALLOC_HEAP_SIZE, std::size_t{8} << 20},
                    {CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, 2048},
                    {CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 64},
                    {CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0}};
}

void deactivate(Context& context) {
  Machine& state = machine();
  await(context.pending_work(), WaitCause::destroy_context);
  if (!context.active) return;

  for (const auto& allocation : state.memory.all()) {
    // Stream-ordered memory belongs to its pool.
    if (allocation->context != &context || allocation->stream_ordered) continue;
    stop_sharing(*allocation);
    free_now(*allocation);
  }
  const auto owned = [&](const auto& object) { return object.context == &context; };
  state.streams.remove_if(owned);
  state.events.remove_if(owned);
  state.functions.remove_if(owned);
  state.modules.remove_if(owned);
  state.executable_graphs.remove_if(owned);
  for (Library& library : state.libraries) library.modules.erase(&context);

  for (const auto& stream : context.streams) {
    if (stream->capture) abandon_capture(*stream);
  }
  context.streams.clear();
  context.per_thread_streams.clear();
  context.legacy_stream.reset();
  context.peers = 0;
  context.peer_contexts.clear();
  for (Context& other : state.contexts) {
    if (other.peer_contexts[context.device] == &context) other.forget_peer(context.device);
  }
  context.last_peer_copy.reset();
  context.cache_preference = CU_FUNC_CACHE_PREFER_NONE;
  context.limits_in_use.clear();
  context.heap_in_use = 0;
  context.active = false;
  context.destroyed_by = this_thread().origin;
}

void synchronise(Context& context, WaitCause cause) {
  await(context.pending_work(), cause);
  context.forget_destroyed_streams();
  fail_if_faulted();
}

}  // namespace hostside::sim
