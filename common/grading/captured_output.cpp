#include "common/grading/captured_output.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "common/grading/report.hpp"

namespace hostside::grading {
namespace {

constexpr off_t capture_limit = 1 << 20;

}  // namespace

CapturedOutput::CapturedOutput(int descriptor)
    : descriptor_(descriptor),
      original_(dup(descriptor)),
      file_(memfd_create("captured", MFD_ALLOW_SEALING)) {
  std::fflush(nullptr);
  // Sealed at a fixed size, so that an answer that prints for ever cannot fill the memory.
  if (original_ < 0 || file_ < 0 || ftruncate(file_, capture_limit) != 0 ||
      fcntl(file_, F_ADD_SEALS, F_SEAL_GROW) != 0 || dup2(file_, descriptor_) < 0) {
    give_up("could not capture the answer's output");
  }
}

CapturedOutput::~CapturedOutput() {
  std::fflush(nullptr);
  dup2(original_, descriptor_);
  close(original_);
  close(file_);
}

std::string CapturedOutput::text() const {
  std::fflush(nullptr);
  return flushed_text();
}

std::string CapturedOutput::flushed_text() const {
  std::string text(static_cast<std::size_t>(lseek(file_, 0, SEEK_CUR)), '\0');
  if (pread(file_, text.data(), text.size(), 0) < 0) give_up("could not read the captured output");
  return text;
}

}  // namespace hostside::grading
