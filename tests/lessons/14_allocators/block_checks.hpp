#pragma once

/// @file
/// What the graders of allocators share. They use blocks with memsets, so they need no kernel.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "common/grading/thrown.hpp"

namespace hostside::grading {

/// No device has 16 TiB.
inline constexpr std::size_t more_than_any_device = std::size_t{1} << 44;

inline CUdeviceptr address_of(const void* block) { return reinterpret_cast<CUdeviceptr>(block); }

/// A memset of the grader's.
struct Use {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;
  CUstream stream = nullptr;
  unsigned char mark = 0;
  std::uint32_t operation = 0;  ///< Only on the simulator.
};

/// Each use writes another value.
Use queue_use(CUdeviceptr address, std::size_t bytes, CUstream stream);

/// Work that touches none of the answer's memory, and shows what its stream has waited for.
Use queue_other_work(CUstream stream);

/// Rule `contents-lost`. It first waits for the device.
void expect_kept(const Use& use, const char* at);

/// Rule `needless-order`: work that is queued in `stream` now could overlap `earlier`.
void expect_independent(const Use& earlier, CUstream stream, const std::string& message,
                        const char* at);

/// The blocks that an allocator has given out, and all the work that has used them.
class Blocks {
 public:
  /// `at` is the answer's function that returns blocks.
  explicit Blocks(const char* at) : at_(at) {}

  /// Rules `invalid-block` and `blocks-overlap`.
  void add(void* block, std::size_t bytes);
  void remove(void* block) { in_use_.erase(address_of(block)); }

  /// Fills a block that is in use. Rule `lost-dependency`, unless that work would run after every
  /// earlier use of its bytes.
  Use use(void* block, CUstream stream);

  /// Their sizes, by address.
  [[nodiscard]] const std::map<CUdeviceptr, std::size_t>& in_use() const { return in_use_; }

 private:
  const char* at_;
  std::map<CUdeviceptr, std::size_t> in_use_;
  std::vector<Use> uses_;
};

/// Runs `action`, and gives the calls that the answer made, with those that the runtime made for
/// it. `decide` may make them fail. On a GPU it gives no call.
std::vector<sim::Call> calls_during(const std::function<void()>& action,
                                    const sim::Inspector::CallHook& decide = nullptr);

/// Rule `needless-call`. `when` completes "made a CUDA call ...".
void expect_no_calls(const std::vector<sim::Call>& calls, const std::string& when);

/// A hook for a device on which other programs have taken all the memory. Each allocation fails
/// until the answer has freed something.
sim::Inspector::CallHook full_device();

/// Rule `free-before-wait`: in `action`, the host waits for `uses` before the first call named
/// `release`. `function` is the answer's function that `action` calls.
void expect_awaited_before(const std::string& release, const std::vector<Use>& uses,
                           const char* function, const std::function<void()>& action);

/// Rule `error-ignored`: `action` throws a CudaError for a lack of memory.
void expect_out_of_memory(const std::function<void()>& action, std::size_t bytes, const char* at);

/// Rule `error-ignored`: if a call was made to fail, the answer threw. `error` is from error_of().
void expect_failure_reported(const InjectedFailure& failure, const std::string& error);

/// Rule `bad-input-accepted`. `input` completes "did not throw ... for".
template <typename Error>
void expect_refused(const std::function<void()>& action, const char* error,
                    const std::string& input, const char* at) {
  expect(thrown_by<Error>(action).has_value(),
         {.rule = "bad-input-accepted",
          .message = fmt::format("did not throw {} for {}", error, input),
          .at = at});
}

/// The device memory that the answer holds. It needs the simulator.
std::size_t bytes_held();

}  // namespace hostside::grading
