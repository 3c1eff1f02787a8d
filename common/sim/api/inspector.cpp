// The simulator's side of common/sim/inspect.hpp and common/sim/trace.hpp.

#include <mutex>
#include <stdexcept>
#include <utility>

#include "common/sim/api/call_log.hpp"
#include "common/sim/api/call_warnings.hpp"
#include "common/sim/checks/checkers.hpp"
#include "common/sim/checks/host_accesses.hpp"
#include "common/sim/checks/thread_watcher.hpp"
#include "common/sim/device/findings.hpp"
#include "common/sim/device/host_turns.hpp"
#include "common/sim/device/machine.hpp"
#include "common/sim/device/thread_roles.hpp"
#include "common/sim/inspect.hpp"

namespace hostside::sim {
namespace {

Resource::Kind resource_kind_of(const Region& memory) {
  if (memory.role == Region::Role::opened) return Resource::Kind::opened_memory;
  switch (memory.kind) {
    case MemoryKind::pinned: return Resource::Kind::pinned_memory;
    case MemoryKind::registered: return Resource::Kind::registered_memory;
    case MemoryKind::managed: return Resource::Kind::managed_memory;
    default: return Resource::Kind::device_memory;
  }
}

std::vector<Resource> live_resources(const Machine& state) {
  using Kind = Resource::Kind;
  std::vector<Resource> all;
  const auto add = [&](Kind kind, const void* handle, const Origin& origin, const Context* context,
                       std::size_t bytes = 0) {
    all.push_back({kind, reinterpret_cast<std::uintptr_t>(handle), bytes,
                   context != nullptr ? context->handle : nullptr, std::string(origin.call),
                   stack_of(origin.stack)});
  };
  const auto add_owned = [&](Kind kind, const auto& table) {
    for (const auto& object : table) add(kind, object.handle, object.origin, object.context);
  };

  // What the runtime takes for itself, it keeps until the process ends: that is no leak.
  for (const Context& context : state.contexts) {
    if (context.active && !context.primary)
      add(Kind::context, context.handle, context.origin, &context);
  }
  for (const Device& device : state.installed) {
    for (const Origin& hold : device.primary_holds) {
      if (!hold.by_runtime) add(Kind::primary_retain, device.primary->handle, hold, device.primary);
    }
  }
  for (const auto& memory : state.memory.all()) {
    if (!memory->variable.empty() || memory->free_queued || memory->awaits_first_launch) continue;
    const auto address = memory->is_host_visible() ? memory->host_address : memory->device_address;
    add(resource_kind_of(*memory), reinterpret_cast<const void*>(address), memory->origin,
        memory->context, memory->size);
  }
  const VirtualMemory& virtual_memory = state.memory.virtual_memory;
  const auto add_virtual = [&](Kind kind, std::uintptr_t handle, const Origin& origin,
                               std::size_t bytes) {
    add(kind, reinterpret_cast<const void*>(handle), origin, nullptr, bytes);
  };
  for (const auto& mapping : virtual_memory.mappings_in(0, SIZE_MAX))
    add_virtual(Kind::mapping, mapping->device_address, mapping->origin, mapping->size);
  for (const auto& [value, handle] : state.memory_handles.all()) {
    for (const Origin& hold : handle.holds)
      add_virtual(Kind::memory_handle, value, hold, handle.memory->size);
  }
  for (const Region& range : virtual_memory.ranges())
    add_virtual(Kind::address_range, range.device_address, range.origin, range.size);
  for (const Module& module : state.modules) {
    if (!module.of_library) add(Kind::module, module.handle, module.origin, module.context);
  }
  for (const Library& library : state.libraries) {
    if (!library.of_runtime) add(Kind::module, library.handle, library.origin, nullptr);
  }
  for (const Graph& graph : state.graphs) add(Kind::graph, graph.handle, graph.origin, nullptr);
  add_owned(Kind::stream, state.streams);
  add_owned(Kind::event, state.events);
  add_owned(Kind::executable_graph, state.executable_graphs);
  return all;
}

class MachineInspector final : public Inspector {
 public:
  void set_device_count(int count) override {
    unstarted_machine().installed.resize(static_cast<std::size_t>(count));
  }
  void set_attribute(int device, CUdevice_attribute attribute, int value) override {
    properties_of(device).attributes.at(attribute) = value;
  }
  void set_device_name(int device, const std::string& name) override {
    properties_of(device).name = name;
  }
  void set_memory_size(int device, std::size_t bytes) override {
    properties_of(device).memory_bytes = bytes;
  }
  void set_driver_version(int version) override { unstarted_machine().driver_version = version; }

  void set_finding_handler(std::function<void(const Finding&)> handler) override {
    if (handler && tracer().is_on()) {
      handler = [handle = std::move(handler)](const Finding& finding) {
        tracer().on_finding(finding.id);
        handle(finding);
      };
    }
    sim::set_finding_handler(std::move(handler));
  }

  void start_recording() override {
    call_log().start();
    checkers().recorder.start();
    checkers().races.keep_queue_order();
  }

  std::vector<Call> calls() override { return call_log().calls(); }

  std::vector<Operation> operations() override {
    std::vector<Operation> all = checkers().recorder.operations();
    for (Operation& operation : all) {
      operation.awaited = checkers().races.host_has_awaited(operation.id);
    }
    return all;
  }

  KernelActivity activity(std::uint32_t operation) override {
    return checkers().recorder.activity(operation);
  }

  bool could_overlap(std::uint32_t first, std::uint32_t second) override {
    const bool could = checkers().races.could_overlap(first, second);
    tracer().on_comparison(first, second, could);
    return could;
  }

  std::vector<Resource> resources() override {
    // What a forked child sees is its parent's.
    const Machine::State state = machine().state;
    if (state == Machine::State::fresh || state == Machine::State::forked) return {};
    const std::scoped_lock lock(machine().mutex);
    return live_resources(machine());
  }

  void set_call_hook(CallHook hook) override { call_log().set_hook(std::move(hook)); }

  void set_pinned_load_hook(LoadHook hook) override { pinned_load_hook = hook; }

  std::optional<Call> call_waiting_for(std::uint32_t operation) override {
    const std::scoped_lock lock(machine().mutex);
    for (const Waiter& waiter : machine().engine.waiters()) {
      if (!depends_on(waiter, operation)) continue;
      Call call =
          CallRecord{.name = waiter.origin.call, .origin = waiter.origin, .blocks = true}.to_call();
      call.wait_cause = waiter.cause;
      return call;
    }
    return std::nullopt;
  }

  bool nothing_can_move() override { return sim::nothing_can_move(machine()); }

  bool holds_a_thread_back() override { return host_turns().someone_waits(); }

  void set_thread_role(ThreadRole role) override {
    sim::set_thread_role(role);
    if (role == ThreadRole::program) return;
    checkers().races.with_order([](Order& order) { order.threads.caller_only_helps(); });
  }

  void explain_doubtful_calls() override { sim::explain_doubtful_calls(); }

  void report_threads_left_behind() override { sim::report_threads_left_behind(); }

  void settle() override {
    if (machine().state != Machine::State::running) return;
    const std::scoped_lock lock(machine().mutex);
    machine().engine.settle();
    checkers().races.close_host_reads();
  }

  std::optional<Finding> describe_waits() override {
    if (machine().state != Machine::State::running) return std::nullopt;
    const std::scoped_lock lock(machine().mutex);
    machine().engine.pause();
    checkers().races.close_host_reads();
    return sim::describe_waits(machine().engine, false);
  }

  AddressKind classify(const void* address) override {
    return machine().memory.classify(reinterpret_cast<std::uintptr_t>(address));
  }

 private:
  static Machine& unstarted_machine() {
    if (machine().state != Machine::State::fresh) {
      throw std::logic_error("the simulated machine can be changed only before cuInit");
    }
    return machine();
  }

  static Properties& properties_of(int device) {
    return unstarted_machine().installed.at(static_cast<std::size_t>(device)).properties;
  }
};

}  // namespace
}  // namespace hostside::sim

extern "C" hostside::sim::Inspector* hostside_inspector() {
  static hostside::sim::MachineInspector inspector;
  return &inspector;
}

extern "C" std::uint64_t hostside_trace_expectation(bool holds) {
  const std::uint64_t id = holds ? 0 : hostside::sim::next_finding_id();
  hostside::sim::tracer().on_expectation(id);
  return id;
}

extern "C" void hostside_trace_as_main_thread() { hostside::sim::tracer().stand_in_for_main(); }
