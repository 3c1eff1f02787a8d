#include "common/sim/checks/tracer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/sim/checks/cost_tracer.hpp"
#include "common/sim/device/host_thread.hpp"
#include "common/sim/device/machine.hpp"
#include "common/sim/device/names.hpp"

namespace hostside::sim {
namespace {

thread_local int function_depth = 0;
thread_local bool entry_is_unwritten = false;

std::string bytes_field(TracedBytes bytes) { return fmt::format("{}:{}", bytes.begin, bytes.end); }

/// Only the first row of a copy or a fill is given.
std::string bytes_field(const Work& work, bool written) {
  const auto first_row = [](const Rows& rows, std::size_t width) {
    return bytes_field({rows.address, rows.address + width});
  };
  if (const auto* copy = std::get_if<CopyWork>(&work)) {
    return first_row(written ? copy->to : copy->from, copy->width);
  }
  const auto* fill = std::get_if<FillWork>(&work);
  return fill != nullptr && written ? first_row(fill->to, fill->width) : "";
}

std::string context_field(const Context& context) {
  return fmt::format("{}:{}:{}:{}", static_cast<const void*>(context.handle), context.device,
                     context.primary ? "primary" : "own", context.active ? "active" : "destroyed");
}

std::string context_stack_field() {
  std::string field;
  for (const Context* context : this_thread().context_stack) field += context_field(*context) + ' ';
  return field;
}

const char* stream_kind_field(const Stream& stream) {
  if (stream.is_legacy()) return "legacy";
  if (stream.handle == CU_STREAM_PER_THREAD) return "per-thread";
  return stream.is_blocking() ? "blocking" : "non-blocking";
}

const char* memory_field(MemoryKind kind) {
  constexpr std::array names{"pageable", "device", "pinned", "registered", "managed"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string shape_field(const exec::Dim3& size) {
  if (size.z > 1) return fmt::format("({}, {}, {})", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("({}, {})", size.x, size.y) : std::to_string(size.x);
}

std::string name_field(const Work& work) {
  const auto* kernel = std::get_if<KernelWork>(&work);
  return kernel != nullptr ? readable_name(kernel->launch->kernel->name) : noun_for(kind_of(work));
}

TracedWork traced_kind_of(const Work& work) {
  if (const auto* copy = std::get_if<CopyWork>(&work)) {
    const bool to_device = copy->to.kind == MemoryKind::device;
    if (to_device == (copy->from.kind == MemoryKind::device)) return TracedWork::other_copy;
    return to_device ? TracedWork::upload : TracedWork::download;
  }
  if (const auto* marker = std::get_if<MarkerWork>(&work)) {
    if (marker->records != nullptr) return TracedWork::event_record;
    return marker->awaits != nullptr ? TracedWork::event_wait : TracedWork::graph_edge;
  }
  switch (kind_of(work)) {
    case Operation::Kind::kernel: return TracedWork::kernel;
    case Operation::Kind::fill: return TracedWork::fill;
    case Operation::Kind::host_function: return TracedWork::host_function;
    case Operation::Kind::wait_value: return TracedWork::wait_value;
    case Operation::Kind::write_value: return TracedWork::write_value;
    case Operation::Kind::allocate: return TracedWork::allocate;
    default: return TracedWork::free;
  }
}

std::string detail_field(const Work& work) {
  if (const auto* kernel = std::get_if<KernelWork>(&work)) {
    return fmt::format("<<<{}, {}>>>", shape_field(kernel->launch->grid),
                       shape_field(kernel->launch->block));
  }
  if (const auto* copy = std::get_if<CopyWork>(&work)) {
    return fmt::format("{} B, {} to {}", copy->width * copy->height, memory_field(copy->from.kind),
                       memory_field(copy->to.kind));
  }
  const auto* fill = std::get_if<FillWork>(&work);
  return fill != nullptr ? fmt::format("{} B", fill->width * fill->height) : "";
}

}  // namespace

Tracer::Thread& Tracer::calling_thread(bool stands_in_for_main) {
  const HostThread& host = this_thread();
  const auto [entry, is_new] = threads_.try_emplace(host.serial);
  if (is_new) {
    entry->second.number = std::to_string(host.serial);
    const char* role = host.in_host_function ? "host-functions" : "other";
    if (stands_in_for_main || gettid() == getpid()) role = "main";
    file_.write("thread", {entry->second.number, role});
  }
  return entry->second;
}

void Tracer::on_function(int step) {
  if (function_depth == 0) entry_is_unwritten = true;
  function_depth += step;
}

void Tracer::write_entry(const Thread& thread) {
  if (std::exchange(entry_is_unwritten, false)) file_.write_cost("entry", {thread.number});
}

void Tracer::close_accesses(Thread& thread) {
  for (const auto& [key, access] : std::exchange(thread.accesses, {})) {
    file_.write_cost("touched", {std::to_string(access.number), bytes_field(access.bytes)});
  }
}

std::string Tracer::write_call() {
  Thread& thread = calling_thread();
  if (!std::exchange(thread.call_is_written, true)) {
    const Origin& origin = this_thread().origin;
    write_entry(thread);
    file_.write("call",
                {thread.number, file_.stack(origin.stack), std::string(origin.call), thread.order});
  }
  return thread.number;
}

void Tracer::on_call() {
  if (!is_on()) return;
  std::string order = CostTracer::begin_host_step();
  const std::scoped_lock lock(mutex_);
  Thread& thread = calling_thread();
  thread.order = std::move(order);
  thread.call_is_written = false;
  if (!thread.polling_calls.contains(this_thread().origin.stack)) write_call();
}

void Tracer::on_return(const CallEnding& ending) {
  if (!is_on()) return;
  const std::scoped_lock machine_lock(machine().mutex);
  const std::scoped_lock lock(mutex_);
  Thread& thread = calling_thread();
  if (!ending.not_ready) {
    thread.polling_calls.clear();
    close_accesses(thread);
  } else if (!thread.polling_calls.insert(this_thread().origin.stack).second) {
    return;
  }
  const CallEffect effect = ending.not_ready ? CallEffect::not_ready : this_thread().call_effect;
  file_.write("return", {write_call(), ending.error, ending.reason, ending.blocks ? "blocks" : "",
                         context_stack_field(), std::to_string(static_cast<int>(effect))});
}

void Tracer::write_stream_of(const Task& task) {
  if (task.from_graph || !streams_written_.insert(task.timeline).second) return;
  for (const auto& stream : task.context->streams) {
    if (stream->timeline.id != task.timeline) continue;
    file_.write("stream", {std::to_string(task.timeline), stream_kind_field(*stream),
                           context_field(*task.context)});
  }
}

void Tracer::on_queued(Task& task) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  write_stream_of(task);
  std::string after;
  for (const TaskPtr& earlier : task.after) after += std::to_string(earlier->id) + ' ';
  file_.write("work", {write_call(), file_.stack(task.origin.stack), std::to_string(task.id),
                       task.from_graph ? "0" : std::to_string(task.timeline), after,
                       std::to_string(static_cast<int>(traced_kind_of(task.work))),
                       name_field(task.work), detail_field(task.work),
                       bytes_field(task.work, false), bytes_field(task.work, true)});
}

void Tracer::on_finished(Task& task) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  file_.write("ran", {std::to_string(task.id)});
}

void Tracer::on_awaited(Task& task) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  file_.write("awaited", {write_call(), std::to_string(task.id)});
}

void Tracer::on_host_access(const Region& region, TracedBytes bytes, HostAccess access,
                            const Stamp& stamp) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  Thread& thread = calling_thread();
  const AccessKey key{stamp.site, region.host_address, access};
  // Raising a flag begins a new round of a conversation with a kernel, unless nothing came between.
  const bool is_repeat = thread.accesses.size() == 1 && thread.accesses.contains(key);
  if (is_for_flag(access) && is_write(access) && !is_repeat) close_accesses(thread);
  // So does a new call of the answer, unless it only polls.
  if (entry_is_unwritten && !is_for_flag(access)) close_accesses(thread);
  const auto [entry, is_new] = thread.accesses.try_emplace(key, Access{accesses_written_, bytes});
  // The range grows only where it has no gap, so that every byte in it was really used.
  TracedBytes& known = entry->second.bytes;
  if (bytes.begin <= known.end && known.begin <= bytes.end) {
    known = {std::min(known.begin, bytes.begin), std::max(known.end, bytes.end)};
  }
  if (!is_new) return;
  ++accesses_written_;
  write_entry(thread);
  file_.write("access",
              {thread.number, file_.stack(stamp.site), std::to_string(stamp.time),
               is_write(access) ? "write" : "read", stamp.strong ? "flag" : "", region.describe()});
}

void Tracer::on_annotation(Annotation kind, std::uint64_t range, const std::string& domain,
                           const std::string& name) {
  if (!is_on()) return;
  const std::string order = CostTracer::begin_host_step();
  const std::scoped_lock lock(mutex_);
  write_entry(calling_thread());
  file_.write("annotation",
              {calling_thread().number, file_.stack(this_thread().origin.stack),
               std::to_string(static_cast<int>(kind)), std::to_string(range), domain, name, order});
}

std::string Tracer::name_of(const Stamp& access) {
  if (access.task != host_task) return std::to_string(access.task);
  return fmt::format("{}:{}", file_.stack(access.site), access.time);
}

void Tracer::write_finding(std::uint64_t id, const Pair& pair) {
  file_.write("finding", {std::to_string(id), name_of(pair.one), name_of(pair.other),
                          pair.is_unordered ? "unordered" : "", bytes_field(pair.bytes),
                          pair.writes ? "write" : "read"});
}

void Tracer::on_finding(std::uint64_t id, const Stamp& one, const Stamp& other, TracedBytes bytes,
                        bool writes) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  write_finding(id, {one, other, one.task != other.task, bytes, writes});
}

void Tracer::on_comparison(std::uint32_t one, std::uint32_t other, bool could_overlap) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  calling_thread().compared = {{.task = one}, {.task = other}, could_overlap};
}

void Tracer::on_expectation(std::uint64_t id) {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  const Pair compared = std::exchange(calling_thread().compared, {});
  if (id != 0) write_finding(id, compared);
}

void Tracer::stand_in_for_main() {
  if (!is_on()) return;
  const std::scoped_lock lock(mutex_);
  calling_thread(true);
}

void Tracer::write_cost(std::string_view type, std::initializer_list<std::string> fields) {
  const std::scoped_lock lock(mutex_);
  file_.write_cost(type, fields);
}

void Tracer::write_flag(std::string_view type, StackId stack, std::uint64_t number,
                        const std::string& order) {
  const std::scoped_lock lock(mutex_);
  file_.write_cost(type,
                   {calling_thread().number, file_.stack(stack), std::to_string(number), order});
}

std::string Tracer::thread_in_call() {
  const std::scoped_lock lock(mutex_);
  return write_call();
}

Tracer& tracer() {
  static auto& only = *new Tracer;
  return only;
}

}  // namespace hostside::sim
