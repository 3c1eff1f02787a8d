#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/sim/inspect.hpp"

namespace hostside::sim {

/// Equal call stacks share one number, so that every object and access can afford to keep its own.
using StackId = std::uint32_t;

StackId intern_stack(std::span<const std::uintptr_t> frames);
StackId current_stack();
CallStack stack_of(StackId id);

/// The call in the program that made something.
struct Origin {
  std::string_view call;
  StackId stack = 0;
  bool by_runtime = false;

  [[nodiscard]] Note note(std::string text) const { return {std::move(text), stack_of(stack), {}}; }
};

}  // namespace hostside::sim
