#include "common/sim/checks/pool_findings.hpp"

#include <fmt/format.h>

#include <utility>

namespace hostside::sim {
namespace {

Finding overrun_of(const PoolRegion& region, const PoolAccess& access, Note place) {
  place.text +=
      fmt::format(" {} {} bytes at offset {} of {}", access.writes ? "wrote" : "read", access.size,
                  static_cast<std::ptrdiff_t>(access.address - region.begin), region.describe());
  return {
      .rule = Rule::out_of_bounds,
      .notes = {std::move(place),
                here(region.life->registered_by.note("the region was registered"))},
      .why =
          "A GPU does not notice an overrun inside a pool. The access goes to unused bytes, or to "
          "the next region. Check each index, and the size that you requested from the pool."};
}

Finding use_of_ended(const PoolRegion& region, const PoolAccess& access, Note place) {
  place.text += fmt::format(" {} {} that had gone back to its pool",
                            access.writes ? "wrote to" : "read", region.describe());
  const Origin& end = region.life->ended_by;
  return {.rule = Rule::use_after_free,
          .notes = {std::move(place), here(end.note(fmt::format("{} gave it back", end.call)))},
          .why =
              "The pool may give those bytes to another user. Give a region back only after the "
              "last work that uses it has been queued."};
}

/// The live region that is closest to the address, if that is close enough to be an overrun.
const PoolRegion* overrun_region(const DeclaredPool& pool, std::uintptr_t address) {
  const PoolRegion* closest = nullptr;
  std::size_t least_distance = 4096;
  for (const PoolRegion& region : pool.regions) {
    std::size_t distance = region.holds(address) ? 0 : address - region.end();
    if (address < region.begin) distance = region.begin - address;
    if (!region.is_live || distance >= least_distance) continue;
    closest = &region;
    least_distance = distance;
  }
  return closest;
}

}  // namespace

Finding describe_pool_miss(const DeclaredPool& pool, const PoolAccess& access, Note place) {
  const PoolRegion* before = pool.region_before(access.address);
  if (before != nullptr && !before->is_live && before->holds(access.address)) {
    return use_of_ended(*before, access, std::move(place));
  }
  if (const PoolRegion* region = overrun_region(pool, access.address)) {
    return overrun_of(*region, access, std::move(place));
  }
  place.text += fmt::format(" {} {} bytes at offset {} of a pool, where no region is registered",
                            access.writes ? "wrote" : "read", access.size,
                            static_cast<std::ptrdiff_t>(access.address - pool.begin));
  return {.rule = Rule::out_of_bounds,
          .notes = {std::move(place), here(pool.registered_by.note("the pool was registered"))},
          .why =
              "Work may use only those bytes of a pool that were in a region when the work was "
              "queued. Register each region with nvtxMemRegionsRegister."};
}

Finding describe_reused_region(const PoolRegion& old, const PoolRegion& now,
                               const PoolAccess& access, Note place) {
  Finding finding = use_of_ended(old, access, std::move(place));
  finding.notes.push_back(here(now.life->registered_by.note("its bytes were allocated again")));
  finding.why =
      "A graph keeps the addresses that it was made with. Keep their regions for as long as you "
      "launch it, or give its nodes the new addresses.";
  return finding;
}

Finding describe_run_into_neighbour(const PoolRegion& own, const PoolRegion& neighbour,
                                    const PoolAccess& access, Note place) {
  Finding finding = overrun_of(own, access, std::move(place));
  finding.notes.push_back(here(neighbour.life->registered_by.note(
      "those bytes belong to " + neighbour.describe() + ", which was registered")));
  return finding;
}

}  // namespace hostside::sim
