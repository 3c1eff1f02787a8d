#include "tests/lessons/14_allocators/block_checks.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "common/grading/modules.hpp"

namespace hostside::grading {
namespace {

bool share_bytes(CUdeviceptr one, std::size_t one_bytes, CUdeviceptr other,
                 std::size_t other_bytes) {
  return one < other + other_bytes && other < one + one_bytes;
}

bool is_in_one_allocation(CUdeviceptr address, std::size_t bytes) {
  return std::ranges::any_of(
      answer_resources(sim::Resource::Kind::device_memory), [&](const sim::Resource& memory) {
        return memory.handle <= address && address + bytes <= memory.handle + memory.bytes;
      });
}

bool are_awaited(const std::vector<Use>& uses) {
  const std::vector<sim::Operation> operations = simulator().operations();
  return std::ranges::all_of(uses, [&](const Use& use) {
    return std::ranges::find(operations, use.operation, &sim::Operation::id)->awaited;
  });
}

}  // namespace

Use queue_use(CUdeviceptr address, std::size_t bytes, CUstream stream) {
  static unsigned count = 0;
  const auto mark = static_cast<unsigned char>(1 + count++ % 250);
  must(cuMemsetD8Async(address, mark, bytes, stream));
  return {address, bytes, stream, mark, on_simulator() ? simulator().operations().back().id : 0};
}

Use queue_other_work(CUstream stream) {
  static std::map<CUstream, CUdeviceptr> places;
  if (!places.contains(stream)) places[stream] = DeviceArray<int>(1).address();
  return queue_use(places[stream], sizeof(int), stream);
}

void expect_kept(const Use& use, const char* at) {
  std::vector<unsigned char> bytes(use.bytes);
  must(cuCtxSynchronize());
  must(cuMemcpyDtoH(bytes.data(), use.address, use.bytes));
  expect(bytes == std::vector<unsigned char>(use.bytes, use.mark),
         {.rule = "contents-lost",
          .message = "memory that is in use no longer holds what its owner wrote last",
          .at = at});
}

void expect_independent(const Use& earlier, CUstream stream, const std::string& message,
                        const char* at) {
  if (!can_check("that streams do not wait for each other without need")) return;
  expect(simulator().could_overlap(earlier.operation, queue_other_work(stream).operation),
         {.rule = "needless-order",
          .message = message,
          .why = "An event represents all the work that is in its stream when it is recorded. A "
                 "stream that waits for more than it needs loses its overlap.",
          .at = last_call({"cuStreamWaitEvent"}, at)});
}

void Blocks::add(void* block, std::size_t bytes) {
  const CUdeviceptr address = address_of(block);
  const auto require = [&](bool holds, const char* problem) {
    expect(holds, {.rule = "invalid-block",
                   .message = fmt::format("the block for {} bytes {}", bytes, problem),
                   .at = at_});
  };
  require(block != nullptr, "is null");
  require(address % 256 == 0, "has an address that is not a multiple of 256");
  require(!on_simulator() || is_in_one_allocation(address, bytes),
          "does not lie inside one allocation that still exists");
  const bool overlaps = std::ranges::any_of(in_use_, [&](const auto& other) {
    return share_bytes(address, bytes, other.first, other.second);
  });
  expect(!overlaps,
         {.rule = "blocks-overlap",
          .message = fmt::format("the block for {} bytes overlaps a block that is in use", bytes),
          .at = at_});
  in_use_[address] = bytes;
}

Use Blocks::use(void* block, CUstream stream) {
  const CUdeviceptr address = address_of(block);
  const std::size_t bytes = in_use_.at(address);
  // Asked before the block is used, so that the verdict comes before the simulator sees a race.
  std::optional<Use> now;
  for (const Use& earlier : uses_) {
    if (earlier.stream == stream || !share_bytes(address, bytes, earlier.address, earlier.bytes)) {
      continue;
    }
    if (!can_check("that new work on a block runs after its earlier uses")) break;
    if (!now) now = queue_other_work(stream);
    if (!simulator().could_overlap(earlier.operation, now->operation)) continue;
    reject({.rule = "lost-dependency",
            .message = fmt::format("returned a block of {} bytes that work in another stream may "
                                   "still be using",
                                   bytes),
            .why = "The host frees a block when its last use is queued, not when that use has "
                   "run. Another stream must wait for every earlier use of every byte.",
            .at = at_});
  }
  return uses_.emplace_back(queue_use(address, bytes, stream));
}

std::vector<sim::Call> calls_during(const std::function<void()>& action,
                                    const sim::Inspector::CallHook& decide) {
  if (!on_simulator()) {
    action();
    return {};
  }
  std::vector<sim::Call> calls;
  simulator().set_call_hook([&](const sim::Call& call) {
    if (!is_from_answer(call.stack)) return CUDA_SUCCESS;
    calls.push_back(call);
    return decide ? decide(call) : CUDA_SUCCESS;
  });
  const auto remove_hook = [](sim::Inspector* inspector) { inspector->set_call_hook(nullptr); };
  const std::unique_ptr<sim::Inspector, decltype(remove_hook)> guard(&simulator(), remove_hook);
  action();
  return calls;
}

void expect_no_calls(const std::vector<sim::Call>& calls, const std::string& when) {
  if (!can_check("that the fast path makes no CUDA call") || calls.empty()) return;
  reject({.rule = "needless-call",
          .message = fmt::format("called {} {}", calls.front().made_by, when),
          .why = "An allocator is fast only if the common case stays in its own host code.",
          .at = calls.front()});
}

sim::Inspector::CallHook full_device() {
  return [has_freed = std::make_shared<bool>(false)](const sim::Call& call) {
    if (call.name == "cuMemFree") *has_freed = true;
    return call.name == "cuMemAlloc" && !*has_freed ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
  };
}

void expect_awaited_before(const std::string& release, const std::vector<Use>& uses,
                           const char* function, const std::function<void()>& action) {
  std::optional<sim::Call> too_early;
  calls_during(action, [&](const sim::Call& call) {
    if (call.name == release && !too_early && !are_awaited(uses)) too_early = call;
    return CUDA_SUCCESS;
  });
  if (!can_check("that the host waits before it gives memory back") || !too_early) return;
  reject({.rule = "free-before-wait",
          .message = fmt::format("{} called {} before the host had waited for the work that uses "
                                 "the memory",
                                 function, too_early->made_by),
          .why = "Queued work may still use a block that the host has freed. CUDA does not promise "
                 "that this call waits for that work.",
          .at = *too_early});
}

void expect_out_of_memory(const std::function<void()>& action, std::size_t bytes, const char* at) {
  begin_attempt();
  const auto error = thrown_by(action);
  expect(error && error->code() == cudaErrorMemoryAllocation,
         {.rule = "error-ignored",
          .message = fmt::format("did not throw an out-of-memory error for {} bytes", bytes),
          .at = at});
  expect_slot_empty(at, "for its caller");
}

void expect_failure_reported(const InjectedFailure& failure, const std::string& error) {
  if (!failure.happened()) {
    expect_no_error(error, Where());
    return;
  }
  expect(error.ends_with("Unknown") || error.ends_with("UNKNOWN"),
         {.rule = "error-ignored",
          .message = fmt::format("{} failed, but its error did not reach the caller",
                                 failure.call().made_by),
          .at = failure.call()});
}

std::size_t bytes_held() {
  std::size_t bytes = 0;
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
    bytes += memory.bytes;
  }
  return bytes;
}

}  // namespace hostside::grading
