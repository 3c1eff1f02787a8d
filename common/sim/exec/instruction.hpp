#pragma once

#include <array>
#include <cstdint>

#include "common/sim/exec/address_map.hpp"
#include "common/sim/exec/lanes.hpp"

namespace hostside::exec {

struct Instruction;
struct Warp;

/// Where an operand is: among the function's registers, or the module's constants.
struct Slot {
  std::uint32_t index : 31 = 0;
  std::uint32_t is_register : 1 = 0;

  bool operator==(const Slot&) const = default;
};

/// Every function's first registers.
inline constexpr Slot frame_slot{0, 1};  ///< The local address of the running call's frame.
inline constexpr Slot carry_slot{1, 1};
inline constexpr Slot discard_slot{2, 1};  ///< Takes results that nobody wants.
inline constexpr std::uint32_t reserved_slots = 3;

/// Computes `4 * quads` lanes, active or not, so it must be safe for any operands.
using LaneFunction = void (*)(std::uint64_t* out, const std::uint64_t* a, const std::uint64_t* b,
                              const std::uint64_t* c, const std::uint64_t* d, unsigned quads);
using Handler = void (*)(Warp& warp, const Instruction& instruction, LaneMask lanes);
/// Finishes a warp-wide operation for `lanes`, once all of `group` have come to it.
using Collective = void (*)(Warp& warp, const Instruction& instruction, LaneMask lanes,
                            LaneMask group);
/// What an atomic operation stores.
using Combine = std::uint64_t (*)(std::uint64_t old, std::uint64_t b, std::uint64_t c,
                                  bool in_global_memory);

enum class Rounding : std::uint8_t { nearest, zero, down, up };

struct MemoryOperand {
  Slot base;
  Space space = Space::generic;
  Semantics semantics = Semantics::plain;
  Scope scope = Scope::system;
  std::uint8_t purpose = 0;
  std::uint8_t elements = 1;
  std::uint8_t element_bytes = 0;
  bool polls = false;  ///< Whether a loop around it may be waiting for another thread.
  std::uint64_t offset = 0;
};

/// One step of a warp. A PTX statement decodes to one or a few.
struct Instruction {
  enum class Kind : std::uint8_t {
    compute,  ///< `out[0] = compute(in...)`.
    effect,   ///< Calls `run`, and goes on.
    branch,   ///< To `immediate`.
    control,  ///< Calls `run`, which may move, stop or end the lanes.
  };
  /// Where a control instruction may lead, for working out the order of the code.
  enum class Leads : std::uint8_t { onward, nowhere, through_table };

  Kind kind = Kind::effect;
  Leads leads = Leads::onward;
  Rounding rounding = Rounding::nearest;
  bool guard_negated = false;
  bool is_join = false;      ///< Lanes on another path may be waiting here.
  bool closes_loop = false;  ///< A backward branch within a loop.
  /// It, or an instruction after it and before the next barrier that stops the block.
  bool may_write_shared = true;
  bool stops_block = false;  ///< A barrier that no thread passes before all have come to it.
  Slot guard;                ///< Not a register if there is none.
  std::array<Slot, 4> in;
  std::array<Slot, 4> out{discard_slot, discard_slot, discard_slot, discard_slot};
  std::uint32_t immediate = 0;  ///< A target, a mode or an index into a table, as `run` needs.

  LaneFunction compute = nullptr;
  Handler run = nullptr;
  Collective collective = nullptr;
  Combine combine = nullptr;
  MemoryOperand memory;

  SiteId site = 0;
  std::uint32_t function = 0;
  std::array<std::uint32_t, 2> rank{};  ///< See decode/flow.hpp.
};

}  // namespace hostside::exec
