#include "common/sim/exec/decode/integer_lanes.hpp"
#include "common/sim/exec/decode/opcodes.hpp"
#include "common/sim/exec/run/barrier.hpp"
#include "common/sim/exec/run/collective.hpp"

namespace hostside::exec {
namespace {

/// The mask of members is the last of `in`.
void emit_collective(Decoder& d, Collective finish, unsigned mode, const std::array<Slot, 4>& in) {
  Instruction& instruction = d.emit(join_collective, Instruction::Kind::control);
  instruction.collective = finish;
  instruction.immediate = mode;
  instruction.in = in;
  if (finish == finish_warp_barrier) return;
  const auto [value, predicate] = d.destination_pair();
  instruction.out[0] = value;
  instruction.out[1] = predicate;
}

/// Every one of these has needed `.sync` since threads came to be scheduled independently.
Type take_synchronised_type(Decoder& d) {
  require(d.take(".sync"));
  return d.take_type();
}

void decode_shuffle(Decoder& d) {
  const Type type = take_synchronised_type(d);
  const unsigned mode = d.take_one({".up", ".down", ".bfly", ".idx"});
  emit_collective(d, finish_shuffle, mode,
                  {d.source(1, type), d.source(2, type), d.source(3, type), d.source(4, type)});
}

void decode_vote(Decoder& d) {
  take_synchronised_type(d);
  const unsigned mode = d.take_one({".all", ".any", ".uni", ".ballot"});
  emit_collective(d, finish_vote, mode,
                  {d.source(1, types::pred), {}, {}, d.source(2, types::b32)});
}

void decode_gathering(Decoder& d) {
  const Type type = take_synchronised_type(d);
  const bool matches = d.opcode() == "match";
  require(type.is_integer() && (matches || type.bits == 32));
  const unsigned mode = matches ? d.take_one({".any", ".all"})
                                : d.take_one({".add", ".min", ".max", ".and", ".or", ".xor"});
  emit_collective(d, matches ? finish_match : finish_reduce, mode,
                  {widen(d, d.source(1, type), type), {}, {}, d.source(2, types::b32)});
}

void decode_active_mask(Decoder& d) {
  d.take_type();
  d.emit(read_active_mask).out[0] = d.destination();
}

std::uint32_t take_barrier_mode(Decoder& d) {
  using namespace barrier_mode;
  require(!d.take(".cluster"));
  d.take(".cta");
  const std::uint32_t alignment = d.opcode() == "bar" || d.take(".aligned") ? aligned : 0;
  if (d.take(".arrive")) return alignment | arrive_only;
  if (d.take(".sync")) return alignment;
  require(d.take(".red"));
  d.take_type();
  return alignment |
         std::array{count_votes, all_votes, any_vote}[d.take_one({".popc", ".and", ".or"})];
}

void decode_barrier(Decoder& d) {
  if (d.take(".warp")) {
    require(d.take(".sync"));
    emit_collective(d, finish_warp_barrier, 0, {Slot{}, {}, {}, d.source(0, types::b32)});
    return;
  }
  const std::uint32_t mode = take_barrier_mode(d);
  const bool votes = (mode & barrier_mode::votes) != 0;
  std::size_t next = votes ? 1 : 0;
  std::array<Slot, 4> in;
  in[0] = d.source(next++, types::u32);
  if (d.operand_count() > (votes ? 3 : 1)) in[1] = d.source(next++, types::u32);
  if (votes) in[2] = d.source(next, types::pred);
  Instruction& instruction = d.emit(arrive_at_barrier, Instruction::Kind::control);
  instruction.immediate = mode;
  instruction.in = in;
  instruction.stops_block =
      in[1] == Slot{} && (mode & barrier_mode::arrive_only) == 0 && !instruction.guard.is_register;
  if (votes) instruction.out[0] = d.destination();
}

}  // namespace

OpcodeTable warp_opcodes() {
  static constexpr Opcode table[] = {
      {"shfl", decode_shuffle},           {"vote", decode_vote},   {"match", decode_gathering},
      {"redux", decode_gathering},        {"bar", decode_barrier}, {"barrier", decode_barrier},
      {"activemask", decode_active_mask},
  };
  return table;
}

}  // namespace hostside::exec
