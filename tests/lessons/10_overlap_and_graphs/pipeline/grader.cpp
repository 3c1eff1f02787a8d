#include <algorithm>
#include <cstdint>

#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/pipeline/adapter.hpp"

namespace hostside::grading::pipeline_grader {
namespace {

using exercises::pipeline::Calls;
using Kind = sim::Operation::Kind;

struct Run {
  explicit Run(std::size_t length) : count(length) {}

  std::vector<int> through(const Calls& calls, void* pipeline) {
    std::fill_n(output, count, 0);
    sizes.clear();
    const auto process = [&](int* chunk, std::size_t size, cudaStream_t stream) {
      const Affine own = map_of_chunk(sizes.size());
      sizes.push_back(size);
      if (on_each_chunk) on_each_chunk();
      if (size > 0) own.queue(chunk, chunk, size, stream);
    };
    expect_no_error([&] { calls.run(pipeline, input, output, count, process); }, "run");
    expect_work_awaited();
    return {output, output + count};
  }

  /// Each call of `process` does something else, so the order of the chunks shows in the output.
  [[nodiscard]] Affine map_of_chunk(std::size_t index) const {
    return {map.factor, map.offset + static_cast<unsigned>(index)};
  }

  [[nodiscard]] std::vector<int> expected(std::size_t chunk_size) const {
    std::vector<int> result(count);
    for (std::size_t i = 0; i < count; ++i)
      result[i] = map_of_chunk(i / chunk_size)({values[i]})[0];
    return result;
  }

  std::size_t count;
  Affine map = random_affine();
  std::vector<int> values = random_ints(count);
  int* input = pinned_copy(values).data();
  int* output = pinned_copy(values).data();
  std::vector<std::size_t> sizes;
  std::function<void()> on_each_chunk;
};

std::size_t some_chunk_size() { return random_between(130, 250); }

void expect_chunks(const Run& run, std::size_t chunk_size) {
  std::vector<std::size_t> sizes(run.count / chunk_size, chunk_size);
  if (run.count % chunk_size != 0) sizes.push_back(run.count % chunk_size);
  expect_values(
      run.sizes, sizes,
      {.rule = "wrong-chunks",
       .message = fmt::format("for {} ints in chunks of {}, process got the wrong sizes", run.count,
                              chunk_size),
       .why = "Every element must be processed once. The last chunk has the elements that remain.",
       .at = "run"});
}

/// The copy whose source or destination, as `end` chooses, contains `host`.
sim::Operation copy_of(const int* host, std::uintptr_t sim::Operation::* end) {
  const auto address = reinterpret_cast<std::uintptr_t>(host);
  for (const sim::Operation& copy : answer_operations(Kind::copy)) {
    if (address - copy.*end < copy.bytes) return copy;
  }
  reject({.rule = "chunk-not-copied",
          .message = "a chunk was not copied directly from input and directly to output",
          .why = "A copy can overlap a kernel only if its host memory is pinned. Both arrays are "
                 "already pinned, so they need no staging buffer.",
          .at = "run"});
}

struct Stage {
  const char* name;
  std::size_t chunk;
  sim::Operation operation;
};

void expect_overlap(const Stage& earlier, const Stage& later, const char* rule, const char* why) {
  expect(simulator().could_overlap(earlier.operation.id, later.operation.id),
         {.rule = rule,
          .message = fmt::format("the {} of chunk {} can never overlap the {} of chunk {}",
                                 later.name, later.chunk, earlier.name, earlier.chunk),
          .why = why,
          .at = later.operation,
          .related = {{earlier.operation, fmt::format("that {} is queued here", earlier.name)}}});
}

}  // namespace

GRADE(pipeline, "processes every element, for arrays of any length", "three-engines-one-pipeline") {
  on_each_device([&] {
    for (const std::size_t chunk : {some_chunk_size(), std::size_t{1}}) {
      void* const pipeline = answer().make(chunk);
      void* const model = reference().make(chunk);
      for (const std::size_t count :
           {10 * chunk + chunk / 4, 4 * chunk, std::size_t{1}, std::size_t{0}, 2 * chunk + 1}) {
        Run run(count);
        const std::vector<int> result = run.through(answer(), pipeline);
        expect_chunks(run, chunk);
        expect_like_reference(result, run.through(reference(), model), run.expected(chunk),
                              {.rule = "wrong-result",
                               .message = "the output is wrong",
                               .why = "`process` must get the chunks in order. Each chunk must "
                                      "then be copied to its own place in the output.",
                               .at = "run"});
      }
    }
  });
}

GRADE(pipeline, "lets an upload, a kernel and a download overlap", "three-engines-one-pipeline",
      "[sim]") {
  constexpr std::size_t chunks = 13;
  use_primary_context();
  const std::size_t chunk = some_chunk_size();
  Run run(chunks * chunk);
  run.through(answer(), answer().make(chunk));
  expect_chunks(run, chunk);

  std::vector<Stage> uploads;
  std::vector<Stage> kernels;
  std::vector<Stage> downloads;
  const std::vector<sim::Operation> launches = answer_operations(Kind::kernel);
  for (std::size_t i = 0; i < chunks; ++i) {
    uploads.push_back({"upload", i, copy_of(run.input + i * chunk, &sim::Operation::source)});
    kernels.push_back({"kernel", i, launches.at(i)});
    downloads.push_back(
        {"download", i, copy_of(run.output + i * chunk, &sim::Operation::destination)});
  }

  const char* const in_line =
      "Two operations can overlap only if nothing orders them. A shared stream orders them. So "
      "does an event, and so does a wait on the host between the two calls.";
  const char* const too_shallow =
      "The three stages work on three different chunks. If chunk 2 must wait for the buffer or the "
      "stream of chunk 0, one engine is idle.";
  const char* const drains =
      "The first chunks overlap, but this later chunk waits for too much. A chunk should wait only "
      "until its own buffer is free.";
  for (std::size_t i = 0; i + 2 < chunks; ++i) {
    const char* const rule = i == 0 ? "stages-cannot-overlap" : "pipeline-drains";
    expect_overlap(kernels[i + 1], uploads[i + 2], rule, i == 0 ? in_line : drains);
    expect_overlap(downloads[i], kernels[i + 1], rule, i == 0 ? in_line : drains);
    expect_overlap(downloads[i], uploads[i + 2], i == 0 ? "pipeline-too-shallow" : rule,
                   i == 0 ? too_shallow : drains);
  }
}

GRADE(pipeline, "holds at most four chunks of device memory", "three-engines-one-pipeline",
      "[sim]") {
  use_primary_context();
  const std::size_t chunk = some_chunk_size();
  Run run(9 * chunk);
  std::vector<sim::Resource> held;
  std::size_t most_bytes = 0;
  run.on_each_chunk = [&] {
    const auto buffers = answer_resources(sim::Resource::Kind::device_memory);
    std::size_t bytes = 0;
    for (const sim::Resource& buffer : buffers) bytes += buffer.bytes;
    if (bytes > most_bytes) held = buffers;
    most_bytes = std::max(most_bytes, bytes);
  };
  void* const pipeline = answer().make(chunk);
  run.through(answer(), pipeline);
  expect(most_bytes <= 4 * chunk * sizeof(int),
         {.rule = "too-much-memory",
          .message = fmt::format("held {} bytes of device memory, and four chunks take {}",
                                 most_bytes, 4 * chunk * sizeof(int)),
          .why = "The array may be larger than the device's memory, so the buffers must be reused.",
          .at = held.empty() ? Where("Pipeline") : Where(held.back())});
  answer().drop(pipeline);
  expect_no_leaks("after the Pipeline was destroyed");
}

GRADE(pipeline, "reports a call that fails", "three-engines-one-pipeline", "[sim]") {
  use_primary_context();
  const Run run(20);
  const auto nothing = [](int*, std::size_t, cudaStream_t) {};
  expect_failures_reported(
      [&] { answer().run(answer().make(8), run.input, run.output, run.count, nothing); });
}

}  // namespace hostside::grading::pipeline_grader
