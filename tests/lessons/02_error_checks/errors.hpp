#pragma once

/// @file
/// Errors that this lesson's graders provoke, and ways to read what an answer says about them.

#include <cctype>
#include <cstddef>
#include <string>
#include <string_view>

#include "common/grading/grading.hpp"

namespace hostside::grading {

/// No GPU has this much memory.
inline constexpr std::size_t too_many_bytes = std::size_t{1} << 46;

inline CUresult some_driver_error() {
  constexpr CUresult errors[] = {CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_NO_DEVICE,
                                 CUDA_ERROR_INVALID_DEVICE, CUDA_ERROR_NOT_SUPPORTED};
  return errors[random_between(0, 3)];
}

/// Errors that some programs let pass. To a check, each is a failure like any other.
inline constexpr CUresult easily_excused_errors[] = {CUDA_ERROR_NOT_READY, CUDA_ERROR_DEINITIALIZED,
                                                     CUDA_ERROR_NO_DEVICE, CUDA_ERROR_UNKNOWN};

/// A number that neither API has given a meaning.
inline int some_unknown_code() {
  const int code = random_between(970, 989);
  const char* name = nullptr;
  REQUIRE(cuGetErrorName(static_cast<CUresult>(code), &name) != CUDA_SUCCESS);
  return code;
}

/// Does what careless earlier code does, and gives the error that is now in the last-error slot.
inline cudaError_t leave_an_error_behind() {
  REQUIRE(cudaSetDevice(1000) == cudaErrorInvalidDevice);
  REQUIRE(cudaPeekAtLastError() == cudaErrorInvalidDevice);
  return cudaErrorInvalidDevice;
}

/// Rule `last-error-erased`.
inline void expect_slot_kept(cudaError_t earlier, const Where& at) {
  expect(
      cudaPeekAtLastError() == earlier,
      {.rule = "last-error-erased",
       .message = fmt::format(
           "removed other code's {} from the last-error slot, although its own call succeeded",
           name_of(earlier)),
       .why = "The slot may hold the only record of a failure that other code has not checked yet.",
       .at = at});
}

/// Whether `part` occurs in `text`, and not merely as the start or end of a longer number.
inline bool mentions(std::string_view text, std::string_view part) {
  const auto digit_at = [&](std::size_t i) {
    return i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
  };
  for (auto at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    if (!digit_at(at - 1) && !digit_at(at + part.size())) return true;
  }
  return false;
}

}  // namespace hostside::grading
