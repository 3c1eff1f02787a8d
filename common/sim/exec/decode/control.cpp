#include "common/sim/exec/run/control.hpp"

#include <utility>

#include "common/sim/exec/decode/opcodes.hpp"
#include "common/sim/exec/run/library.hpp"
#include "common/sim/exec/run/memory.hpp"

namespace hostside::exec {
namespace {

using Kind = Instruction::Kind;
using Leads = Instruction::Leads;

const ptx::Label& label_of(Decoder& d, std::uint32_t index, ptx::Label::Kind kind) {
  const ptx::Label& label = d.function().labels[index];
  if (label.kind != kind) d.malformed("has the wrong kind of label");
  return label;
}

const ptx::Label& label_operand(Decoder& d, std::size_t operand, ptx::Label::Kind kind) {
  if (d.operand(operand).kind != Operand::Kind::label) d.malformed("needs a label");
  return label_of(d, d.operand(operand).index, kind);
}

void decode_branch(Decoder& d) {
  d.take(".uni");
  const std::uint32_t target = label_operand(d, 0, ptx::Label::Kind::statement).statement;
  Instruction& branch = d.emit(nullptr, Kind::branch);
  branch.leads = Leads::nowhere;
  branch.immediate = target;
}

void decode_indexed_branch(Decoder& d) {
  d.take(".uni");
  require(d.take(".idx"));
  std::vector<std::uint32_t> table;
  for (const std::uint32_t target : label_operand(d, 1, ptx::Label::Kind::branch_targets).targets) {
    table.push_back(label_of(d, target, ptx::Label::Kind::statement).statement);
  }
  const Slot index = d.source(0, types::u32);
  auto& tables = d.context().code.branch_tables;
  Instruction& branch = d.emit(branch_through_table, Kind::control);
  branch.leads = Leads::through_table;
  branch.in[0] = index;
  branch.immediate = static_cast<std::uint32_t>(tables.size());
  tables.push_back(std::move(table));
}

/// Reads a list in parentheses if that is what comes at `next`.
std::vector<Parameter> take_parameters(Decoder& d, std::size_t& next) {
  std::vector<Parameter> parameters;
  if (next >= d.operand_count() || d.operand(next).kind != Operand::Kind::list) return parameters;
  for (const Operand& item : d.operand(next++).items) {
    if (item.kind != Operand::Kind::frame_variable ||
        d.function().variables[item.index].space != Space::param) {
      throw Unsupported{"a call whose arguments are not `.param` variables"};
    }
    const ptx::Variable& variable = d.function().variables[item.index];
    parameters.push_back({variable.offset, variable.size});
  }
  return parameters;
}

MemoryOperand place_of(const Parameter& parameter, Type type) {
  return {.base = frame_slot,
          .space = Space::param,
          .element_bytes = static_cast<std::uint8_t>(type.bytes()),
          .offset = parameter.offset};
}

/// The library's functions take pointers or sizes first, and may return a value.
void call_library(Decoder& d, const CallSite& call, Handler function, std::size_t pointers,
                  Type returned = types::b32) {
  if (call.arguments.size() < pointers) d.malformed("has too few arguments");
  std::array<Slot, 4> arguments;
  for (std::size_t i = 0; i < pointers; ++i) {
    Instruction& load = d.emit(load_handler(types::b64));
    load.memory = place_of(call.arguments[i], types::b64);
    arguments[i] = load.out[0] = d.scratch();
  }
  Instruction& instruction = d.emit(function);
  instruction.in = arguments;
  const Slot result = instruction.out[0] = d.scratch();
  if (call.results.empty()) return;
  Instruction& store = d.emit(store_handler(returned));
  store.memory = place_of(call.results[0], returned);
  store.in[0] = result;
}

bool call_if_in_library(Decoder& d, const CallSite& call, std::string_view name) {
  if (name == "vprintf") {
    d.uses().printing = true;
    call_library(d, call, print_formatted, 2);
  } else if (name == "malloc" || name == "free") {
    d.uses().heap = true;
    call_library(d, call, name == "malloc" ? take_from_heap : give_to_heap, 1, types::b64);
  } else if (name == "__assertfail") {
    call_library(d, call, fail_assertion, 1);
  } else {
    return false;
  }
  return true;
}

void decode_call(Decoder& d) {
  d.take(".uni");
  std::size_t next = 0;
  CallSite call;
  call.results = take_parameters(d, next);
  const Operand& callee = d.operand(next++);
  call.arguments = take_parameters(d, next);
  Slot address;
  if (callee.kind == Operand::Kind::function) {
    const ptx::Function& function = d.context().source.functions[callee.index];
    if (!function.has_body && call_if_in_library(d, call, function.name)) return;
    d.uses().callees.insert(callee.index);
    address = d.constant(function_address(callee.index));
  } else {
    d.uses().calls_through_pointer = true;
    address = d.source(callee, types::b64);
    d.operand(next);  // A prototype or a list of possible targets, which only a compiler needs.
  }
  std::vector<CallSite>& calls = d.context().code.calls;
  Instruction& instruction = d.emit(call_function, Kind::control);
  instruction.in[0] = address;
  instruction.immediate = static_cast<std::uint32_t>(calls.size());
  calls.push_back(std::move(call));
}

void decode_leave(Decoder& d) {
  d.take(".uni");
  const bool returns = d.opcode() == "ret" && !d.function().is_kernel;
  Instruction& leave = d.emit(returns ? return_from_function : end_threads, Kind::control);
  leave.leads = Leads::nowhere;
  leave.may_write_shared = returns;  // The caller is not known.
}

void decode_trap(Decoder& d) { d.emit(raise_trap, Kind::control).leads = Leads::nowhere; }

void decode_sleep(Decoder& d) {
  d.source(0, d.take_type());
  d.emit(note_sleep);
}

/// Kernels of one stream never overlap here, so there is nothing to start early or to wait for.
void decode_grid_dependency(Decoder& d) { d.take_one({".launch_dependents", ".wait"}); }

}  // namespace

OpcodeTable control_opcodes() {
  static constexpr Opcode table[] = {
      {"bra", decode_branch},      {"brx", decode_indexed_branch},
      {"call", decode_call},       {"ret", decode_leave},
      {"exit", decode_leave},      {"trap", decode_trap},
      {"nanosleep", decode_sleep}, {"griddepcontrol", decode_grid_dependency},
  };
  return table;
}

}  // namespace hostside::exec
