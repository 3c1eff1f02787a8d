#include "common/sim/checks/atomic_races.hpp"

#include <utility>

#include "common/sim/checks/flag_findings.hpp"

namespace hostside::sim {
namespace {

bool is_peek_at(const Stamp& read, const Stamp& write) {
  return read.is_for(exec::purpose::peek) && write.is_for(exec::purpose::recheck) &&
         read.task == write.task && (!write.block_only || read.block == write.block);
}

/// `first` is a kernel's, and is the one to change.
Finding about_pair(const Order& order, Rule rule, const Stamp& first, const std::string& first_deed,
                   const Stamp& second, const std::string& second_deed, const char* why) {
  return {.rule = rule,
          .notes = {note_of_deed(order, first, first_deed),
                    here(note_of_deed(order, second, second_deed)),
                    note_of_launch(order.record(first.task))},
          .why = why};
}

Finding describe_narrow_scope(const Order& order, RacingAccess one, RacingAccess other,
                              const std::string& memory) {
  const auto narrowness = [](const Stamp& stamp) {
    return 2 * stamp.block_only + stamp.device_only;
  };
  if (narrowness(one.stamp) < narrowness(other.stamp)) std::swap(one, other);
  return about_pair(
      order, Rule::global_race, one.stamp,
      "uses " + memory + " with an operation that is atomic only within its " +
          (one.stamp.block_only ? "block" : "device"),
      other.stamp, other.verb() + std::string(" the same bytes"),
      scope_between(one.stamp, other.stamp) == exec::Scope::device
          ? "The scope of an atomic must include every thread that uses the value. Between blocks, "
            "use the functions without _block, such as atomicAdd, or use cuda::thread_scope_device."
          : "The scope of an atomic must include every thread that uses the value. The host and "
            "other devices need system scope, as in atomicAdd_system. On some machines, even that "
            "is not atomic in pinned memory. It is safest to give each side a value of its own.");
}

}  // namespace

std::optional<Finding> describe_atomic_race(const Order& order, RacingAccess one,
                                            RacingAccess other, const Region* region) {
  const std::string memory = region != nullptr ? region->describe() : "shared memory";
  // The same pair gives the same finding, whichever ran first.
  if (!other.writes || other.stamp.late_reset) std::swap(one, other);
  if (is_peek_at(one.stamp, other.stamp)) {
    return about_pair(
        order, Rule::unordered_peek, one.stamp, "looks at " + memory + " with a plain read",
        other.stamp, "changes it with an atomic",
        "The atomic checks the value again, so an old value usually costs only time. It is still a "
        "data race, and the compiler may keep the value in a register. Read through a volatile "
        "pointer, or with a relaxed load of a cuda::atomic_ref.");
  }
  if (!one.stamp.strong || !other.stamp.strong) return std::nullopt;
  switch (atomic_race(one.stamp, other.stamp, one.writes && other.writes)) {
    case AtomicRace::narrow_scope: return describe_narrow_scope(order, one, other, memory);
    case AtomicRace::lockstep:
      return about_pair(
          order, region != nullptr ? Rule::global_race : Rule::shared_race, one.stamp,
          "reads " + memory +
              " that another lane of its warp writes, with no __syncwarp() between them",
          other.stamp, "writes it",
          "The lanes of a warp may run at different times, even with volatile. Put a __syncwarp() "
          "between each step's reads and its writes, and another after the writes. Or pass the "
          "values with shuffles.");
    case AtomicRace::late_reset:
      return about_pair(order, Rule::global_race, one.stamp,
                        "resets a counter in " + memory + " after it has set a flag for the host",
                        other.stamp, "counts for the next round",
                        "The next round can start as soon as the host has seen the flag. A later "
                        "reset erases the first counts of that round. Reset the counter first, "
                        "then run a fence, and then set the flag.");
    default: return std::nullopt;
  }
}

Finding describe_changed_read_only(const Order& order, const Stamp& read, const Stamp& write,
                                   const Region& region) {
  return about_pair(order, Rule::read_only_data_changed, read,
                    "reads " + region.describe() +
                        " through the read-only cache, though it has changed since the launch",
                    write, "writes it",
                    "__ldg, and a pointer that is both const and __restrict__, promise that the "
                    "data does not change while the kernel runs. No fence or barrier refreshes "
                    "that cache. Use a plain load, through a pointer without __restrict__.");
}

}  // namespace hostside::sim
