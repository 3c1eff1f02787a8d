#include "common/sim/device/origin.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <numeric>
#include <vector>

namespace hostside::sim {
namespace {

struct FramesLess {
  using is_transparent = void;
  bool operator()(std::span<const std::uintptr_t> left,
                  std::span<const std::uintptr_t> right) const {
    return std::ranges::lexicographical_compare(left, right);
  }
};

struct StackTable {
  std::mutex mutex;
  std::map<CallStack, StackId, FramesLess> ids{{{}, 0}};
  std::vector<const CallStack*> stacks{&ids.begin()->first};
};

StackTable& stack_table() {
  // Never destroyed, like all of the simulator: programs call CUDA from static destructors.
  static auto& table = *new StackTable;
  return table;
}

}  // namespace

StackId intern_stack(std::span<const std::uintptr_t> frames) {
  // A loop over pinned memory asks for the same few stacks millions of times.
  thread_local std::array<const std::pair<const CallStack, StackId>*, 61> recent{};
  auto& known =
      recent[std::accumulate(frames.begin(), frames.end(), std::uintptr_t{0}) % recent.size()];
  if (known != nullptr && std::ranges::equal(known->first, frames)) return known->second;

  StackTable& table = stack_table();
  const std::scoped_lock lock(table.mutex);
  auto entry = table.ids.find(frames);
  if (entry == table.ids.end()) {
    entry = table.ids.emplace(CallStack(frames.begin(), frames.end()), table.stacks.size()).first;
    table.stacks.push_back(&entry->first);
  }
  known = &*entry;
  return entry->second;
}

StackId current_stack() {
  std::array<void*, 40> frames{};
  const auto depth = static_cast<std::size_t>(backtrace(frames.data(), frames.size()));
  std::array<std::uintptr_t, frames.size()> addresses{};
  std::ranges::transform(frames, addresses.begin(),
                         [](void* frame) { return reinterpret_cast<std::uintptr_t>(frame); });
  return intern_stack(std::span(addresses).first(depth));
}

CallStack stack_of(StackId id) {
  StackTable& table = stack_table();
  const std::scoped_lock lock(table.mutex);
  return id < table.stacks.size() ? *table.stacks[id] : CallStack{};
}

}  // namespace hostside::sim
