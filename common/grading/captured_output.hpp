#pragma once

#include <string>

namespace hostside::grading {

/// While it lives, keeps what is written to one file descriptor, such as STDERR_FILENO.
class CapturedOutput {
 public:
  explicit CapturedOutput(int descriptor);
  CapturedOutput(const CapturedOutput&) = delete;
  CapturedOutput& operator=(const CapturedOutput&) = delete;
  ~CapturedOutput();

  /// All that has been written so far.
  [[nodiscard]] std::string text() const;
  /// The same, without what still waits in this process's own buffers.
  [[nodiscard]] std::string flushed_text() const;

 private:
  int descriptor_;
  int original_;
  int file_;
};

}  // namespace hostside::grading
