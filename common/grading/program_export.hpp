#pragma once

/// @file
/// The adapter of an exercise that is a whole program: it gives the grader the answer's `main`.

// C++ does not let a program take the address of its `main`, so the assembler does that. The symbol
// is weak, so the address is null if there is no `main` yet.
asm(R"(
  .weak main
  .hidden main
  .pushsection .data
  .balign 8
hostside_main_address:
  .quad main
  .popsection
)");
extern "C" __attribute__((visibility("hidden"))) const void* hostside_main_address;

extern "C" __attribute__((visibility("default"))) const void* hostside_answer() {
  return hostside_main_address;
}
