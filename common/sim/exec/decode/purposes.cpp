#include "common/sim/exec/decode/purposes.hpp"

#include <vector>

#include "common/sim/exec/run/control.hpp"

namespace hostside::exec {
namespace {

/// Flags for what may become of a value, or of one that is computed from it.
namespace fate {
constexpr unsigned decides = 1;  ///< It decides which instructions run.
constexpr unsigned kept = 2;     ///< It is stored, or is an address.
constexpr unsigned unknown = decides | kept;
}  // namespace fate

bool uses_memory(const Instruction& instruction) { return instruction.memory.element_bytes != 0; }

unsigned fate_of_operands(const Instruction& instruction, unsigned of_result) {
  if (!uses_memory(instruction)) return of_result;
  // A value is not followed through a call, a local variable or a plain shared one.
  const bool is_plain = instruction.memory.semantics == Semantics::plain;
  return is_plain && instruction.memory.space != Space::global ? fate::unknown : fate::kept;
}

void set_purpose(Instruction& instruction, unsigned of_result, bool recheck_may_follow) {
  std::uint8_t& is_for = instruction.memory.purpose;
  const bool decides = (of_result & fate::decides) != 0;
  if (instruction.combine != nullptr) {
    if (of_result != 0) is_for &= ~purpose::overwrite;
    if (decides) is_for |= purpose::recheck;
  } else if (instruction.memory.semantics != Semantics::plain) {
    if (decides) is_for &= ~purpose::volatile_data;
  } else {
    is_for &= ~purpose::peek;
    if (of_result == fate::decides && recheck_may_follow) is_for |= purpose::peek;
  }
}

}  // namespace

void find_purposes(std::span<Instruction> instructions, std::uint32_t first_scratch,
                   std::uint32_t register_count) {
  std::vector<unsigned> fates(register_count);
  bool changed = true;
  const auto add = [&](Slot slot, unsigned more) {
    if (!slot.is_register || (more & ~fates[slot.index]) == 0) return;
    fates[slot.index] |= more;
    changed = changed || slot.index < first_scratch;
  };
  // Backwards, so that only loops need another pass.
  while (changed) {
    changed = false;
    bool recheck_may_follow = false;
    for (std::size_t index = instructions.size(); index-- > 0;) {
      Instruction& instruction = instructions[index];
      unsigned of_result = 0;
      for (const Slot slot : instruction.out) {
        of_result |= fates[slot.index];
        if (slot.index >= first_scratch) fates[slot.index] = 0;
      }
      if (uses_memory(instruction)) set_purpose(instruction, of_result, recheck_may_follow);
      recheck_may_follow = recheck_may_follow || instruction.run == call_function ||
                           (instruction.memory.purpose & purpose::recheck) != 0;
      for (const Slot slot : instruction.in) add(slot, fate_of_operands(instruction, of_result));
      add(instruction.memory.base, fate::kept);
      add(instruction.guard, fate::decides);
    }
  }
}

}  // namespace hostside::exec
