#include "common/sim/exec/run/memory.hpp"
#include "common/sim/exec/run/shared_words.hpp"

#include "common/sim/exec/decode/integer_lanes.hpp"
#include "common/sim/exec/decode/opcodes.hpp"

namespace hostside::exec {
namespace {

/// The simulator has no clusters, so a cluster is treated as the larger scope.
std::optional<Scope> take_scope(Decoder& d) {
  if (d.take(".cta")) return Scope::block;
  if (d.take_any({".gpu", ".gl", ".cluster"})) return Scope::device;
  return d.take(".sys") ? std::optional(Scope::system) : std::nullopt;
}

/// These say what to keep in a cache, and change no result.
void take_cache_hints(Decoder& d) {
  while (d.take_any({".ca",
                     ".cg",
                     ".cs",
                     ".lu",
                     ".cv",
                     ".wb",
                     ".wt",
                     ".L1",
                     ".L2",
                     ".L1::evict_normal",
                     ".L1::evict_unchanged",
                     ".L1::evict_first",
                     ".L1::evict_last",
                     ".L1::no_allocate",
                     ".L2::evict_normal",
                     ".L2::evict_first",
                     ".L2::evict_last",
                     ".L2::64B",
                     ".L2::128B",
                     ".L2::256B"})) {
  }
}

void decode_load(Decoder& d) {
  const Type type = d.take_type();
  const MemoryOperand memory = decode_memory_operand(d, 1, type);
  const std::span<const Operand> elements = d.elements(0, memory.elements);
  Instruction& load = d.emit(load_handler(type));
  load.memory = memory;
  load.may_write_shared = false;
  load.memory.polls = memory.semantics != Semantics::plain;
  for (std::size_t i = 0; i < elements.size(); ++i) load.out[i] = d.destination(elements[i]);
  speed_up_shared_load(load, type);
}

void decode_store(Decoder& d) {
  const Type type = d.take_type();
  const MemoryOperand memory = decode_memory_operand(d, 0, type);
  if (memory.space == Space::constant) d.malformed("cannot write to constant memory");
  const std::span<const Operand> elements = d.elements(1, memory.elements);
  std::array<Slot, 4> values;
  for (std::size_t i = 0; i < elements.size(); ++i) values[i] = d.source(elements[i], type);
  Instruction& store = d.emit(store_handler(type));
  store.memory = memory;
  store.may_write_shared = memory.space == Space::shared || memory.space == Space::generic;
  store.in = values;
}

void decode_prefetch(Decoder& d) {
  d.take_space();
  take_cache_hints(d);
  d.operand(0);
}

void decode_fence(Decoder& d) {
  d.take_any({".sc", ".acq_rel", ".acquire", ".release"});
  const std::optional<Scope> scope = take_scope(d);
  require(scope.has_value());
  d.emit(fence).memory.scope = *scope;
}

/// Outside a load or a store, `.param` always means a kernel's parameters.
Space take_window(Decoder& d) {
  const std::optional<Space> space = d.take_space();
  require(space.has_value());
  return space == Space::param ? Space::kernel_param : *space;
}

void decode_convert_address(Decoder& d) {
  const std::uint64_t origin = origin_of(take_window(d));
  const std::uint64_t shift = d.take(".to") ? 0 - origin : origin;
  require(d.take_type().bits == 64);
  d.result(d.compute(add_lanes(64), d.source(1, types::b64), d.constant(shift)));
}

void decode_test_space(Decoder& d) {
  const Space space = take_window(d);
  const Slot address = d.source(1, types::b64);
  Instruction& test = d.emit(test_space);
  test.memory.space = space;
  test.in[0] = address;
  test.out[0] = d.destination();
}

}  // namespace

MemoryOperand decode_memory_operand(Decoder& d, std::size_t operand, Type element) {
  require(element != types::pred);
  const std::optional<Space> space = d.take_space();
  const std::optional<unsigned> vector = d.take_any({".v2", ".v4"});
  const bool is_atomic = d.opcode() == "atom" || d.opcode() == "red";
  const Scope scope = take_scope(d).value_or(is_atomic ? Scope::device : Scope::system);
  // In the order of Semantics.
  const auto ordering = d.take_any({".weak", ".relaxed", ".acquire", ".release", ".acq_rel"});
  const bool is_volatile = d.take(".volatile");
  const bool is_read_only = d.take(".nc");
  d.take(".mmio");
  take_cache_hints(d);

  const Operand& address = d.operand(operand);
  if (address.kind != Operand::Kind::address) d.malformed("needs an address in brackets");
  require(address.items.size() == 1 && address.component.empty());
  MemoryOperand memory = d.locate(address.items[0]);
  if (memory.space == Space::generic && space) {
    const bool in_kernel = d.function().is_kernel;
    memory.space = space == Space::param && in_kernel ? Space::kernel_param : *space;
  }
  memory.offset += address.value;
  memory.semantics = is_volatile || is_atomic ? Semantics::relaxed : Semantics::plain;
  if (ordering) memory.semantics = static_cast<Semantics>(*ordering);
  memory.scope = scope;
  if (is_read_only) memory.purpose = purpose::read_only;
  if (is_volatile)
    memory.purpose = d.opcode() == "st" ? purpose::overwrite : purpose::volatile_data;
  memory.elements = vector ? 2 << *vector : 1;
  memory.element_bytes = static_cast<std::uint8_t>(element.bytes());
  return memory;
}

OpcodeTable memory_opcodes() {
  static constexpr Opcode table[] = {
      {"ld", decode_load},
      {"ldu", decode_load},
      {"st", decode_store},
      {"prefetch", decode_prefetch},
      {"prefetchu", decode_prefetch},
      {"membar", decode_fence},
      {"fence", decode_fence},
      {"cvta", decode_convert_address},
      {"isspacep", decode_test_space},
  };
  return table;
}

}  // namespace hostside::exec
