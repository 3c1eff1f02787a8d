#include "tests/lessons/14_allocators/block_cache/adapter.hpp"
#include "tests/lessons/14_allocators/block_checks.hpp"

namespace hostside::grading::block_cache_grader {
namespace {

using exercises::block_cache::Calls;

struct Cache {
  void* allocate(std::size_t bytes) {
    void* const block = calls.allocate(self, bytes);
    blocks.add(block, bytes);
    return block;
  }

  void free(void* block) {
    blocks.remove(block);
    expect_no_calls(calls_during([&] { calls.free(self, block); }), "to free a block");
  }

  const Calls& calls;
  void* self = calls.create();
  Blocks blocks{"allocate"};
  CUstream stream = new_stream();
};

}  // namespace

GRADE(block_cache, "uses a freed block again, with no CUDA call", "keep-what-you-free") {
  start_cuda();
  Cache cache{answer()};
  StreamGate gate(cache.stream);
  for (const std::size_t first : {1000, 2000, 8000}) {
    const std::size_t second = first / 1000 * 1024;  // in the same size class
    void* const old = cache.allocate(first);
    cache.blocks.use(old, cache.stream);
    cache.free(old);
    void* block = nullptr;
    const auto calls = calls_during([&] { block = cache.allocate(second); });
    expect(block == old,
           {.rule = "block-not-reused",
            .message = fmt::format("a block for {} bytes was freed, but the next request, for {} "
                                   "bytes, got another block",
                                   first, second),
            .why = "Work in one stream runs in order. So the next user may have the block at once.",
            .at = "allocate"});
    expect_no_calls(calls, "although an unused block had the right size");
    cache.blocks.use(block, cache.stream);
  }
  gate.expect_nobody_waited(host_waited("allocate", "The stream already orders the two users."));
}

GRADE(block_cache, "never gives one block to two users", "size-classes") {
  start_cuda();
  Cache cache{answer()};
  expect(cache.calls.allocate(cache.self, 0) == nullptr,
         {.rule = "invalid-block", .message = "did not return null for 0 bytes", .at = "allocate"});
  cache.free(nullptr);

  std::vector<Use> uses;
  for (int round = 0; round < 6; ++round) {
    while (uses.size() < 12) {
      void* const block = cache.allocate(random_between<std::size_t>(1, 2000));
      uses.push_back(cache.blocks.use(block, cache.stream));
    }
    while (uses.size() > 4) {
      const auto use = uses.begin() + random_between<std::ptrdiff_t>(0, std::ssize(uses) - 1);
      cache.free(reinterpret_cast<void*>(use->address));
      uses.erase(use);
    }
  }
  for (const Use& use : uses) expect_kept(use, "allocate");
}

GRADE(block_cache, "keeps many blocks, and chooses one of a suitable size", "size-classes") {
  start_cuda();
  Cache cache{answer()};
  void* const large = cache.allocate(16'384);
  cache.free(large);
  const std::vector<void*> small{cache.allocate(4096), cache.allocate(4096), cache.allocate(4096)};
  expect(std::ranges::count(small, large) == 0,
         {.rule = "block-too-large",
          .message = "gave a block of 16384 bytes to a request for 4096 bytes",
          .why = "Most of that block is wasted, and the next large request needs a new block.",
          .at = "allocate"});
  for (void* const block : small) cache.free(block);
  cache.allocate(8000);
  const auto calls = calls_during([&] {
    for (std::size_t i = 0; i < small.size(); ++i) cache.allocate(4096);
  });
  expect_no_calls(calls, "although an unused block had the right size");
}

GRADE(block_cache, "releases the unused blocks, and no others", "running-out-of-memory") {
  start_cuda();
  Cache cache{answer()};
  const Use kept = cache.blocks.use(cache.allocate(1024), cache.stream);
  void* const unused = cache.allocate(1024);
  cache.free(cache.allocate(8192));
  const Use last = cache.blocks.use(unused, cache.stream);
  cache.free(unused);
  expect_awaited_before("cuMemFree", {last}, "release_unused",
                        [&] { cache.calls.release_unused(cache.self); });
  if (can_check("how much memory the cache holds")) {
    expect(bytes_held() == 1024,
           {.rule = "memory-not-released",
            .message = fmt::format("the cache holds {} bytes, but 1024 are in use", bytes_held()),
            .at = "release_unused"});
  }
  expect_kept(kept, "release_unused");

  const Use later = cache.blocks.use(cache.allocate(1024), cache.stream);
  cache.free(cache.allocate(8192));
  expect_awaited_before("cuMemFree", {later}, "the destructor",
                        [&] { cache.calls.destroy(cache.self); });

  // Queued work may also use a cache that has no block in use.
  Cache other{answer()};
  void* const block = other.allocate(1024);
  const Use queued = other.blocks.use(block, other.stream);
  other.free(block);
  expect_awaited_before("cuMemFree", {queued}, "the destructor",
                        [&] { other.calls.destroy(other.self); });
  expect_no_leaks();
}

GRADE(block_cache, "finds memory in the cache when the device is full", "running-out-of-memory",
      "[sim]") {
  start_cuda();
  Cache cache{answer()};
  cache.free(cache.allocate(4096));
  const std::string error =
      error_of([&] { calls_during([&] { cache.allocate(5000); }, full_device()); });
  expect(error.empty(), {.rule = "cache-not-released",
                         .message = "threw " + error + ", although it held an unused block",
                         .why = "CUDA does not know that the cache's blocks are unused.",
                         .at = "allocate"});
  expect_slot_empty("allocate", "for its caller");
}

GRADE(block_cache, "reports a request that is too large, and still works",
      "running-out-of-memory") {
  start_cuda();
  Cache cache{answer()};
  const Use kept = cache.blocks.use(cache.allocate(300), cache.stream);
  cache.free(cache.allocate(300));
  expect_out_of_memory([&] { cache.calls.allocate(cache.self, more_than_any_device); },
                       more_than_any_device, "allocate");
  cache.blocks.use(cache.allocate(300), cache.stream);
  expect_kept(kept, "allocate");
  cache.calls.destroy(cache.self);
  expect_no_leaks();
}

GRADE(block_cache, "reports every other CUDA error", "running-out-of-memory", "[sim]") {
  start_cuda();
  Cache cache{answer()};
  with_each_call_failing([&](const InjectedFailure& failure) {
    expect_failure_reported(failure, error_of([&] { cache.allocate(700); }));
    expect_slot_empty("allocate", "for its caller");
  });
}

}  // namespace hostside::grading::block_cache_grader
