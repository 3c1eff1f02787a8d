#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "common/sim/exec/program.hpp"

namespace hostside::exec {

inline constexpr unsigned warp_size = 32;
using LaneMask = std::uint32_t;

enum class AccessKind : std::uint8_t { read, write, update };

/// `volatile` counts as relaxed at system scope, as in the PTX memory model.
enum class Semantics : std::uint8_t { plain, relaxed, acquire, release, acquire_release };
enum class Scope : std::uint8_t { block, device, system };

/// Flags for what an access is for, as far as the code around it shows.
namespace purpose {
inline constexpr std::uint8_t read_only = 1;      ///< A load through the read-only cache.
inline constexpr std::uint8_t volatile_data = 2;  ///< A volatile load that decides no branch.
inline constexpr std::uint8_t peek = 4;        ///< A plain load that only decides whether to go on.
inline constexpr std::uint8_t recheck = 8;     ///< An atomic that tests the value which it finds.
inline constexpr std::uint8_t count = 16;      ///< An atomic that adds to the value.
inline constexpr std::uint8_t overwrite = 32;  ///< A volatile store, or an exchange used as one.
inline constexpr std::uint8_t overlapped = 64;  ///< A GPU need not wait for it on its own.
inline constexpr std::uint8_t mergeable = 128;  ///< An atomic that a warp can do once for all.
}  // namespace purpose

/// One memory instruction, for all the lanes of a warp that take part. Addresses are aligned to
/// `size`: a misaligned one has faulted before this is made.
struct Access {
  AccessKind kind = AccessKind::read;
  Semantics semantics = Semantics::plain;
  Scope scope = Scope::system;
  std::uint8_t purpose = 0;
  unsigned size = 0;  ///< Bytes for each lane, a whole vector included: 1, 2, 4, 8, 16 or 32.
  unsigned warp = 0;
  LaneMask lanes = 0;
  SiteId site = 0;
  LaneMask unchanged = 0;  ///< In shared memory: the lanes that stored what was there already.
  bool coalesced = false;  ///< All 32 lanes take part, and each one's bytes follow the last one's.
  alignas(16) std::array<std::uint64_t, warp_size> addresses;
};

/// Thrown through Block::run_turn, by the interpreter or its environment, to end the kernel.
struct Fault {
  enum class Kind : std::uint8_t {
    illegal_address,
    misaligned_address,
    trap,
    assertion,
    stack_overflow,
    grid_not_cooperative,
    unsupported,  ///< The simulator lacks the instruction; the message names it.
  };
  Kind kind = Kind::trap;
  std::string message;
  SiteId site = 0;
  unsigned thread = 0;        ///< Linear index in the block.
  std::uint64_t address = 0;  ///< If an access caused it.
};

/// A mistake that a GPU would run past. The kernel goes on, and the bad access does nothing.
struct Hazard {
  enum class Kind : std::uint8_t {
    shared_out_of_bounds,
    local_out_of_bounds,
    divergent_barrier,
    invalid_free,
    shared_unwritten,
    invalid_warp_mask,
    undefined_shuffle,
  };
  Kind kind = Kind::shared_out_of_bounds;
  std::string message;
  SiteId site = 0;
  unsigned thread = 0;
  std::optional<SiteId> consequence{};  ///< Where an undefined value made a difference.
};

/// Everything outside one block: the memory that it shares with others, and whoever watches it.
class Environment {
 public:
  virtual ~Environment() = default;

  /// Global and constant memory. Lane n's bytes are at `data + n * access.size`.
  virtual void load(const Access& access, std::byte* data) = 0;
  virtual void store(const Access& access, const std::byte* data) = 0;

  /// Atomically replaces each lane's value, zero-extended, with `next(lane, old)`, and leaves the
  /// old ones in `data`. `next` may be asked more than once for a lane.
  using NextValue = std::function<std::uint64_t(unsigned lane, std::uint64_t old)>;
  virtual void update(const Access& access, const NextValue& next, std::byte* data) = 0;

  /// Shared memory belongs to the block; this only tells of an access that was in bounds. The
  /// addresses are offsets below Block::shared_extent().
  virtual void on_shared_access(const Access& access) = 0;
  /// If not, it need not be told of plain reads between two barriers with no write between them.
  [[nodiscard]] virtual bool counts_shared_reads() const { return true; }
  virtual void on_fence(unsigned warp, LaneMask lanes, Scope scope) = 0;
  /// The whole block has met at a barrier.
  virtual void on_barrier() = 0;
  /// A warp has come to a barrier that expects a number of threads, and may not wait there.
  virtual void on_named_arrival(unsigned /*barrier*/, unsigned /*warp*/) {}
  /// Such a barrier has opened. There is a bit for each warp that waited.
  virtual void on_named_barrier(unsigned /*barrier*/, std::uint32_t /*warps*/) {}
  /// These lanes have met at a `__syncwarp`.
  virtual void on_warp_barrier(unsigned warp, LaneMask lanes) = 0;
  virtual void on_sleep(LaneMask /*lanes*/) {}
  virtual void on_hazard(const Hazard& hazard) = 0;

  /// A kernel's `malloc`, which gives 0 if there is no room; and its `free`, which gives false for
  /// any address that the first did not give, or that is free already.
  virtual std::uint64_t heap_allocate(std::uint64_t size) = 0;
  virtual bool heap_free(std::uint64_t address) = 0;

  virtual void print(std::string_view text) = 0;
  /// The time behind `%globaltimer` and `%clock64`.
  virtual std::uint64_t nanoseconds() = 0;
};

}  // namespace hostside::exec
