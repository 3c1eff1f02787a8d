#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/stream_checks.hpp"
#include "tests/lessons/07_argument_lifetime/lifetime_checks.hpp"
#include "tests/lessons/07_argument_lifetime/staging_buffer/adapter.hpp"

namespace hostside::grading::staging_buffer_grader {
namespace {

using Calls = exercises::staging_buffer::Calls;
using Batch = std::vector<int>;
constexpr std::size_t size = 777;

Batch random_batch(std::size_t count = size) { return random_values(count, 1, 9999); }

struct Session {
  const Calls& calls;
  CUstream stream = new_stream();
  DeviceArray<int> totals = arriving_in(stream, Batch(size));
  std::shared_ptr<void> accumulator = calls.make(totals.data(), size, stream);

  void add(Batch batch) const { calls.add(accumulator.get(), batch); }
};

Batch totals_of(const Calls& calls, const std::vector<Batch>& batches, bool pinned) {
  Session session{calls};
  for (const Batch& batch : batches) {
    if (pinned) {
      calls.add(session.accumulator.get(), pinned_copy(batch));
    } else {
      session.add(batch);
    }
  }
  session.accumulator.reset();
  return read_in(session.stream, session.totals);
}

Batch sum_of(const std::vector<Batch>& batches) {
  Batch calculated(size);
  for (const Batch& batch : batches) {
    for (std::size_t i = 0; i < batch.size(); ++i) calculated[i] += batch[i];
  }
  return calculated;
}

Mistake wrong_totals(std::size_t batch_count) {
  return {.rule = "wrong-result",
          .message = fmt::format("the totals of {} batches are wrong", batch_count),
          .why = "A copy reads its pinned source when the stream reaches the copy.",
          .at = "add"};
}

std::vector<Batch> mixed_batches() {
  return {random_batch(), random_batch(300), random_batch(1), random_batch(), random_batch()};
}

void check(const Calls& answer, const Calls& reference, const std::vector<Batch>& batches,
           bool pinned) {
  const Batch actual = totals_of(answer, batches, pinned);
  expect_like_reference(actual, totals_of(reference, batches, pinned), sum_of(batches),
                        wrong_totals(batches.size()));
}

/// The answer's copies to the device, from the first to the latest. Needs the simulator.
std::vector<sim::Operation> uploads() {
  auto copies = answer_operations(sim::Operation::Kind::copy);
  std::erase_if(copies, [](const sim::Operation& copy) {
    return copy.source_kind == sim::MemoryKind::device ||
           (copy.destination_kind != sim::MemoryKind::device &&
            copy.destination_kind != sim::MemoryKind::managed);
  });
  return copies;
}

bool has_pinned_source(const sim::Operation& copy) {
  return copy.source_kind == sim::MemoryKind::pinned ||
         copy.source_kind == sim::MemoryKind::registered;
}

/// Adds a batch, and checks that the call waited for none of its own work. Needs the simulator.
void expect_batch_left_running(const Session& session) {
  const char* const why = "The caller could prepare the next batch in that time.";
  const std::size_t earlier = uploads().size();
  session.add(random_batch());
  expect_kernel_left_running("add", why);
  const auto all = uploads();
  for (const sim::Operation& copy : std::span(all).subspan(earlier)) {
    // Another test explains what is wrong with any other source.
    expect(!copy.awaited || !has_pinned_source(copy),
           {.rule = "host-waited",
            .message = fmt::format("add did not return until this {} had finished", copy.made_by),
            .why = why,
            .at = copy});
  }
}

}  // namespace

GRADE(staging_buffer, "keeps the source alive until the copy has run", "what-is-copied-and-when") {
  start_cuda();
  check(answer(), reference(), mixed_batches(), false);
  check(answer(), reference(), mixed_batches(), true);
}

GRADE(staging_buffer, "is correct for many batches", "a-staging-buffer") {
  start_cuda();
  std::vector<Batch> batches(70);
  for (Batch& batch : batches) batch = random_batch(200);
  check(answer(), reference(), batches, false);
}

GRADE(staging_buffer, "each Accumulator has its own buffers", "a-staging-buffer") {
  start_cuda();
  const Session one{answer()};
  const Session other{answer()};
  const auto for_one = mixed_batches();
  const auto for_other = mixed_batches();
  for (std::size_t i = 0; i < for_one.size(); ++i) {
    one.add(for_one[i]);
    other.add(for_other[i]);
  }
  expect_values(read_in(one.stream, one.totals), sum_of(for_one), wrong_totals(for_one.size()));
  expect_values(read_in(other.stream, other.totals), sum_of(for_other),
                wrong_totals(for_other.size()));
}

GRADE(staging_buffer, "the first batch waits for nothing", "a-staging-buffer") {
  start_cuda();
  Session{answer()}.add(random_batch());

  const Session session{answer()};
  const Batch batch = random_batch();
  StreamGate gate(session.stream);
  session.add(batch);
  gate.expect_nobody_waited(
      host_waited("add",
                  "The staging buffer is not busy before its first use. After the upload is "
                  "queued, the host does not need the buffer until the next batch."));
  gate.open();
  expect_values(
      read_in(session.stream, session.totals), batch,
      {.rule = "wrong-result",
       .message = "the totals are wrong for a batch that was added while the stream was busy",
       .why = "The caller may destroy its batch before the stream reaches the copy.",
       .at = "add"});
}

GRADE(staging_buffer, "waits neither for its own work nor for other streams", "a-staging-buffer") {
  start_cuda();
  // Loading the kernel may wait.
  Session{answer()}.add(random_batch());

  for (const CUstream held : other_streams()) {
    const Session session{answer()};
    StreamGate gate(held);
    for (int batch = 0; batch < 5; ++batch) {
      session.add(random_batch());
      gate.expect_nobody_waited(waited_for_stream(held, "add"));
    }
  }
  if (!can_check("that each batch is left running")) return;
  const Session session{answer()};
  for (int batch = 0; batch < 5; ++batch) expect_batch_left_running(session);
}

GRADE(staging_buffer, "reuses its pinned memory", "a-staging-buffer", "[sim]") {
  start_cuda();
  Session session{answer()};
  expect_no_allocation(
      [&] {
        for (const Batch& batch : mixed_batches()) session.add(batch);
      },
      {.rule = "allocates-for-each-batch",
       .message = "add allocated or pinned memory",
       .why = "Pinning is slow, and pinned memory is limited. Allocate all memory once, in the "
              "constructor, and reuse it."});
  for (const sim::Operation& copy : uploads()) {
    expect(has_pinned_source(copy),
           {.rule = "pageable-source",
            .message = fmt::format("this {} uploads from memory that is not pinned", copy.made_by),
            .why = "The driver then copies the data to its own staging buffer, and may wait for "
                   "the stream first. For a large batch, it does wait.",
            .at = copy});
  }
  session.accumulator.reset();
  expect_no_leaks();
}

GRADE(staging_buffer, "works on either device", "a-staging-buffer", "[sim]") {
  on_each_device([&] { check(answer(), reference(), mixed_batches(), false); });
}

}  // namespace hostside::grading::staging_buffer_grader
