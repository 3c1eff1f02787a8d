#pragma once

#include <vector>
#include "common/sim/clocks.hpp"

namespace hostside::cli {

/// A letter key is its lower-case character. These are the others.
namespace key {
inline constexpr char enter = '\n';
inline constexpr char escape = '\x1b';
inline constexpr char up = 'k';
inline constexpr char down = 'j';
inline constexpr char page_up = 'b';
inline constexpr char page_down = ' ';
/// Ctrl-D, or the terminal has gone.
inline constexpr char end_of_input = '\x04';
}  // namespace key

/// Reads keys as they are pressed, unechoed. The terminal gets its settings back when this object
/// goes, at Ctrl-Z, and if a signal ends the program.
class Keyboard {
 public:
  Keyboard();
  Keyboard(const Keyboard&) = delete;
  Keyboard& operator=(const Keyboard&) = delete;
  ~Keyboard();

  /// Takes the terminal if the shell has put us in the foreground since. True if it did so now.
  static bool take_terminal();
  static bool has_terminal();

  static std::vector<char> read_keys(std::chrono::milliseconds patience);

  /// Ctrl-Z only asks, so that the caller can first end its children, which would run on.
  static bool asked_to_suspend();
  /// Returns when the shell resumes us.
  static void suspend();
};

}  // namespace hostside::cli
