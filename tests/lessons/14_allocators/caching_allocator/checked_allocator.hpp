#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "tests/lessons/14_allocators/block_checks.hpp"
#include "tests/lessons/14_allocators/caching_allocator/adapter.hpp"

namespace hostside::grading::caching_allocator_grader {

/// The answer's segments, and whose bytes are where. It follows the addresses that the answer
/// chooses, so it assumes no design. It needs the simulator.
class SegmentModel {
 public:
  static constexpr std::size_t unit_bytes = 256;

  struct Change {
    std::vector<std::size_t> added;  ///< The sizes of the new segments.
    std::size_t removed = 0;
    bool removed_one_in_use = false;
  };

  /// Compares the model with the answer's memory. New segments belong to `stream`.
  Change update(CUstream stream) {
    Change change;
    const auto memory = answer_resources(sim::Resource::Kind::device_memory);
    change.removed = std::erase_if(segments_, [&](const auto& segment) {
      const bool gone = std::ranges::count(memory, segment.first, &sim::Resource::handle) == 0;
      if (gone && !is_unused(segment.second)) change.removed_one_in_use = true;
      return gone;
    });
    for (const sim::Resource& segment : memory) {
      if (segments_.contains(segment.handle)) continue;
      segments_[segment.handle].assign(segment.bytes / unit_bytes, {stream, false});
      change.added.push_back(segment.bytes);
    }
    return change;
  }

  void take(CUdeviceptr address, std::size_t bytes, CUstream stream) {
    std::ranges::fill(units_of(address, bytes), Unit{stream, true});
  }

  void free(CUdeviceptr address, std::size_t bytes) {
    for (Unit& unit : units_of(address, bytes)) unit.in_use = false;
  }

  /// From step 3 on, the answer may have given any free bytes to another stream.
  void forget_owners() {
    for (auto& [address, units] : segments_) {
      for (Unit& unit : units) {
        if (!unit.in_use) unit.owner = nullptr;
      }
    }
  }

  /// Whether a free range has so many bytes, with only owners that `accepts`.
  bool has_range(std::size_t bytes, const std::function<bool(CUstream)>& accepts) const {
    for (const auto& [address, units] : segments_) {
      std::size_t run = 0;
      for (const Unit& unit : units) {
        run = !unit.in_use && accepts(unit.owner) ? run + unit_bytes : 0;
        if (run >= bytes) return true;
      }
    }
    return false;
  }

  /// The size of all segments that have no block in use.
  [[nodiscard]] std::size_t unused_bytes() const {
    std::size_t bytes = 0;
    for (const auto& [address, units] : segments_) {
      if (is_unused(units)) bytes += units.size() * unit_bytes;
    }
    return bytes;
  }

 private:
  struct Unit {
    CUstream owner;  ///< Null if the specification leaves it open.
    bool in_use;
  };

  static bool is_unused(const std::vector<Unit>& units) {
    return std::ranges::none_of(units, &Unit::in_use);
  }

  std::span<Unit> units_of(CUdeviceptr address, std::size_t bytes) {
    auto& [start, units] = *std::prev(segments_.upper_bound(address));
    return std::span(units).subspan((address - start) / unit_bytes, bytes / unit_bytes);
  }

  std::map<CUdeviceptr, std::vector<Unit>> segments_;
};

/// Calls the answer, and checks each call against the specification.
class CheckedAllocator {
 public:
  CheckedAllocator(const exercises::caching_allocator::Calls& calls, std::size_t segment_bytes,
                   std::size_t limit_bytes)
      : calls_(calls),
        segment_bytes_(segment_bytes),
        limit_bytes_(limit_bytes),
        self_(calls.create(segment_bytes, limit_bytes)) {
    expect_reserved(0, "at first");
  }

  /// Gives null if the answer reported a lack of memory. With `device_is_full`, CUDA has no memory
  /// until the answer frees some.
  void* try_allocate(std::size_t bytes, CUstream stream, bool device_is_full = false) {
    const std::size_t size = (bytes + 255) / 256 * 256;
    const Possible possible =
        on_simulator() ? possible_steps(size, stream, device_is_full) : Possible{};
    void* block = nullptr;
    std::optional<CudaError> error;
    const auto made = calls_during(
        [&] { error = thrown_by([&] { block = calls_.allocate(self_, bytes, stream); }); },
        device_is_full ? full_device() : nullptr);
    if (error && error->code() != cudaErrorMemoryAllocation) {
      expect_no_error(name_of(*error), "allocate");
    }
    if (!error) blocks_.add(block, size);
    if (can_check("which step each allocation uses")) {
      expect_step(possible, size, made, model_.update(stream), error.has_value());
      if (!possible.own_range && !possible.new_segment) model_.forget_owners();
      if (!error) model_.take(address_of(block), size, stream);
    }
    expect_counts("allocate");
    return block;
  }

  /// Allocates a block, and queues work that uses it.
  Use allocate(std::size_t bytes, CUstream stream) {
    void* const block = try_allocate(bytes, stream);
    if (block == nullptr) reject(gave_up(bytes));
    return use(block, stream);
  }

  Use use(void* block, CUstream stream) { return blocks_.use(block, stream); }

  void free(const Use& use) {
    void* const block = reinterpret_cast<void*>(use.address);
    expect_no_calls(calls_during([&] { calls_.free(self_, block); }), "to free a block");
    blocks_.remove(block);
    if (on_simulator()) model_.free(use.address, use.bytes);
    expect_counts("free");
  }

  /// The host must wait for `uses` before it gives any memory back.
  void release_unused(const std::vector<Use>& uses = {}) {
    expect_awaited_before("cuMemFree", uses, "release_unused",
                          [&] { calls_.release_unused(self_); });
    if (can_check("which segments are given back")) {
      expect_blocks_kept(model_.update(nullptr), "release_unused");
      expect(model_.unused_bytes() == 0, {.rule = "memory-not-released",
                                          .message = "kept a segment that has no block in use",
                                          .at = "release_unused"});
    }
    expect_counts("release_unused");
  }

  void destroy(const std::vector<Use>& uses = {}) const {
    expect_awaited_before("cuMemFree", uses, "the destructor", [&] { calls_.destroy(self_); });
    expect_no_leaks();
  }

  /// After a call that was made directly, and threw.
  void expect_unharmed(const char* at) {
    if (on_simulator()) {
      expect_blocks_kept(model_.update(nullptr), at);
      model_.forget_owners();
    }
    expect_counts(at);
  }

  void expect_reserved(std::size_t bytes, const std::string& when) const {
    const std::size_t reserved = calls_.reserved_bytes(self_);
    expect(reserved == bytes,
           {.rule = "wrong-reserved-bytes",
            .message = fmt::format("reserved_bytes() is {} {}, not {}", reserved, when, bytes),
            .at = "reserved_bytes"});
  }

  [[nodiscard]] void* self() const { return self_; }

 private:
  /// Which steps of the specification are possible for a request.
  struct Possible {
    bool own_range = false;
    bool perhaps_own_range = false;
    bool new_segment = false;
    bool any_range = false;
    bool after_release = false;
  };

  static Mistake gave_up(std::size_t bytes) {
    return {.rule = "gave-up-too-early",
            .message = fmt::format("reported a lack of memory for {} bytes, although a step of the "
                                   "specification could find them",
                                   bytes),
            .why =
                "Free neighbours can be one block together, even if they belong to different "
                "streams. Segments with no block in use can make room for a new segment.",
            .at = "allocate"};
  }

  [[nodiscard]] Possible possible_steps(std::size_t size, CUstream stream, bool is_full) const {
    const std::size_t after_growth = bytes_held() + std::max(size, segment_bytes_);
    const std::size_t unused = model_.unused_bytes();
    return {.own_range = model_.has_range(size, [&](CUstream owner) { return owner == stream; }),
            .perhaps_own_range = model_.has_range(
                size, [&](CUstream owner) { return owner == stream || owner == nullptr; }),
            .new_segment = after_growth <= limit_bytes_ && !is_full,
            .any_range = model_.has_range(size, [](CUstream) { return true; }),
            .after_release = after_growth - unused <= limit_bytes_ && (!is_full || unused > 0)};
  }

  void expect_step(const Possible& possible, std::size_t size, const std::vector<sim::Call>& made,
                   const SegmentModel::Change& change, bool threw) const {
    const auto require = [&](bool holds, const char* message) {
      expect(holds, {.rule = "wrong-step",
                     .message = fmt::format("for a block of {} bytes, {}", size, message),
                     .why = "allocate must use the first of its steps that is possible.",
                     .at = "allocate"});
    };
    expect_blocks_kept(change, "allocate");
    expect(!threw || !(possible.new_segment || possible.any_range || possible.after_release),
           gave_up(size));
    if (possible.own_range) {
      expect_no_calls(made, fmt::format("although the stream had {} free bytes in a row", size));
    } else if (possible.new_segment) {
      require(possible.perhaps_own_range || !change.added.empty(),
              "used another stream's bytes, although a new segment fits");
    }
    require(change.removed == 0 || !(possible.new_segment || possible.any_range),
            "gave a segment back, although an earlier step was possible");
    require(change.added.empty() || change.added == std::vector{std::max(size, segment_bytes_)},
            "did not take exactly one segment of the specified size");
  }

  static void expect_blocks_kept(const SegmentModel::Change& change, const char* at) {
    expect(!change.removed_one_in_use, {.rule = "freed-while-in-use",
                                        .message = "gave back a segment that has a block in use",
                                        .at = last_call({"cuMemFree"}, at)});
  }

  void expect_counts(const char* at) const {
    expect_slot_empty(at, "for its caller");
    std::size_t in_use = 0;
    for (const auto& [address, bytes] : blocks_.in_use()) in_use += bytes;
    const std::size_t used = calls_.used_bytes(self_);
    expect(used == in_use,
           {.rule = "wrong-used-bytes",
            .message = fmt::format("used_bytes() is {} after {}, not {}", used, at, in_use),
            .at = at});
    if (on_simulator()) expect_reserved(bytes_held(), fmt::format("after {}", at));
    expect(calls_.reserved_bytes(self_) <= limit_bytes_,
           {.rule = "over-the-limit",
            .message = "the segments have more bytes than limit_bytes",
            .at = at});
  }

  const exercises::caching_allocator::Calls& calls_;
  std::size_t segment_bytes_;
  std::size_t limit_bytes_;
  void* self_;
  Blocks blocks_{"allocate"};
  SegmentModel model_;
};

}  // namespace hostside::grading::caching_allocator_grader
