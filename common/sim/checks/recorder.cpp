#include "common/sim/checks/recorder.hpp"

#include <bit>

#include "common/sim/device/context.hpp"

namespace hostside::sim {
namespace {

void add_details(Operation& operation, const Work& work) {
  const auto set_destination = [&](const Rows& rows, std::size_t bytes) {
    operation.destination = rows.address;
    operation.destination_kind = rows.kind;
    operation.bytes = bytes;
  };
  if (const auto* kernel = std::get_if<KernelWork>(&work)) {
    const exec::Launch& launch = *kernel->launch;
    operation.grid = {launch.grid.x, launch.grid.y, launch.grid.z};
    operation.block = {launch.block.x, launch.block.y, launch.block.z};
    operation.static_shared_bytes = launch.kernel->static_shared_bytes;
    operation.dynamic_shared_bytes = launch.dynamic_shared_bytes;
    operation.cooperative = kernel->cooperative;
  } else if (const auto* copy = std::get_if<CopyWork>(&work)) {
    set_destination(copy->to, copy->width * copy->height);
    operation.source = copy->from.address;
    operation.source_kind = copy->from.kind;
  } else if (const auto* fill = std::get_if<FillWork>(&work)) {
    set_destination(fill->to, fill->width * fill->height);
  } else if (const auto* wait = std::get_if<WaitValueWork>(&work)) {
    operation.source = wait->address;
  } else if (const auto* write = std::get_if<WriteValueWork>(&work)) {
    operation.destination = write->address;
  } else if (const auto* allocate = std::get_if<AllocateWork>(&work)) {
    operation.destination = allocate->address;
  } else if (const auto* free = std::get_if<FreeWork>(&work)) {
    operation.destination = free->address;
  }
}

}  // namespace

class Recorder::Counter final : public BlockObserver {
 public:
  Counter(std::mutex& mutex, KernelActivity& activity) : mutex_(mutex), activity_(activity) {}

  void before_write(const GlobalAccess& access) override {
    const bool atomic = access.access.kind == exec::AccessKind::update;
    count(atomic ? activity_.global_atomics : activity_.global_writes, access.lanes);
  }

  void after_read(const GlobalAccess& access) override {
    if (access.access.kind != exec::AccessKind::read) return;
    count(access.allocation.constant ? activity_.constant_reads : activity_.global_reads,
          access.lanes);
    if (access.allocation.is_host_visible()) count(activity_.host_reads, access.lanes);
  }

  [[nodiscard]] bool counts_shared_reads() const override { return true; }
  void on_shared_access(const exec::Access& access) override {
    const bool reads = access.kind == exec::AccessKind::read;
    count(reads ? activity_.shared_reads : activity_.shared_writes, access.lanes);
  }

  void on_sleep(exec::LaneMask lanes) override { count(activity_.sleeps, lanes); }
  void on_fence(unsigned, exec::LaneMask /*lanes*/, exec::Scope) override {
    count(activity_.fences, 1);
  }

 private:
  void count(std::uint64_t& total, exec::LaneMask lanes) {
    const std::scoped_lock lock(mutex_);
    total += static_cast<unsigned>(std::popcount(lanes));
  }

  std::mutex& mutex_;
  KernelActivity& activity_;
};

void Recorder::on_queued(Task& task) {
  if (!recording_) return;
  Operation operation{.id = task.id,
                      .kind = kind_of(task.work),
                      .made_by = std::string(task.origin.call),
                      .stream = task.stream,
                      .context = task.context->handle,
                      .from_graph = task.from_graph};
  add_details(operation, task.work);
  const std::scoped_lock lock(mutex_);
  entries_[task.id] = {operation, task.origin.stack};
}

void Recorder::on_finished(Task& task) {
  const std::scoped_lock lock(mutex_);
  if (entries_.contains(task.id)) entries_[task.id].operation.finished = true;
}

std::unique_ptr<BlockObserver> Recorder::watch_block(Task& task, std::uint64_t /*block*/,
                                                     std::size_t /*shared_extent*/) {
  const std::scoped_lock lock(mutex_);
  if (!entries_.contains(task.id)) return nullptr;
  return std::make_unique<Counter>(mutex_, entries_[task.id].activity);
}

std::vector<Operation> Recorder::operations() {
  const std::scoped_lock lock(mutex_);
  std::vector<Operation> all;
  all.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) {
    all.emplace_back(entry.operation).stack = stack_of(entry.stack);
  }
  return all;
}

KernelActivity Recorder::activity(std::uint32_t task) {
  const std::scoped_lock lock(mutex_);
  return entries_.at(task).activity;
}

}  // namespace hostside::sim
