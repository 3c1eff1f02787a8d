#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "tests/lessons/11_persistent_kernels/tagged_words/adapter.hpp"

namespace hostside::grading::tagged_words_grader {
namespace {

using Calls = exercises::tagged_words::Calls;
using Word = std::uint64_t;
constexpr unsigned threads = 64;
constexpr unsigned quit = ~0U;

Word word_of(unsigned task, int value) { return Word{task} << 32 | static_cast<unsigned>(value); }
std::vector<int> random_row() { return random_values(threads, -9999, 9999); }

/// For a test that plays one side by hand. Its stream is null, which is the default stream.
struct Mailbox {
  Word* words = mapped_array<Word>(2 * threads + 1);

  [[nodiscard]] std::atomic_ref<Word> input(unsigned i) const { return std::atomic_ref(words[i]); }
  [[nodiscard]] std::atomic_ref<Word> output(unsigned i) const {
    return std::atomic_ref(words[threads + i]);
  }
};

/// The words that the tests hold back in turn: both ends, and one between.
std::vector<unsigned> late_words() {
  return {0, threads - 1, random_values(1, 1U, threads - 2)[0]};
}

Mistake never_done(unsigned task, const char* at) {
  return {
      .rule = "task-never-done",
      .message = fmt::format(
          "task {} got no reply, and neither the host nor the kernel makes progress", task),
      .why =
          "Follow one word and its task number from the host to the kernel, and back to the host.",
      .at = at};
}

void expect_values(const std::vector<int>& actual, const std::vector<int>& expected) {
  for (unsigned i = 0; i < threads; ++i) {
    expect(actual[i] == expected[i],
           {.rule = "wrong-result",
            .message = fmt::format("output[{}] is {}, not {}", i, actual[i], expected[i]),
            .why = "The kernel reverses the words. ask() must return their values in the order of "
                   "the mailbox's output.",
            .at = "ask"});
  }
}

void* start(const Calls& calls) {
  use_primary_context();
  void* reverser = nullptr;
  complete([&] { reverser = calls.start(); }, never_starts("Reverser"));
  return reverser;
}

std::vector<int> run(const Calls& calls, void* reverser, const std::vector<int>& input,
                     unsigned task) {
  std::vector<int> output(threads);
  complete([&] { calls.run(reverser, input.data(), output.data()); }, never_done(task, "serve"));
  return output;
}

}  // namespace

GRADE(tagged_words, "packs a task and a value", "a-faster-doorbell") {
  for (const unsigned task : {7U, quit}) {
    for (const int value : {5, -5}) {
      const Word word = answer().pack(task, value);
      expect(word == word_of(task, value),
             {.rule = "wrong-word",
              .message = fmt::format("pack({}, {}) gave {:#018x}, not {:#018x}", task, value, word,
                                     word_of(task, value)),
              .why = "Convert the task to 64 bits before you shift it. Do not convert the value to "
                     "64 bits as a signed number: that fills the upper half with its sign bit.",
              .at = "pack"});
    }
  }
}

GRADE(tagged_words, "the host waits for every word", "a-faster-doorbell") {
  use_primary_context();
  const Mailbox box;
  // The stream must look busy, as it would with a kernel in it.
  start_runtime();
  auto* const end_of_test = mapped_array<std::uint32_t>(1);
  must(cuStreamWaitValue32(nullptr, reinterpret_cast<CUdeviceptr>(end_of_test), 1,
                           CU_STREAM_WAIT_VALUE_EQ));
  for (unsigned i = 0; i < threads; ++i) box.output(i) = word_of(1, 10'000);
  for (unsigned task = 1; const unsigned late : late_words()) {
    ++task;
    const std::vector<int> input = random_row();
    const std::vector<int> reply = random_row();
    std::vector<int> output(threads);
    for (unsigned i = 0; i < threads; ++i) {
      if (i != late) box.output(i) = word_of(task, reply[i]);
    }
    Attempt asking([&] { answer().ask(box.words, task, input.data(), output.data()); });
    // First let it post, so that a slow start does not pass for waiting.
    const auto has_posted = [&] {
      return box.input(0) == word_of(task, input[0]) &&
             box.input(threads - 1) == word_of(task, input.back());
    };
    const bool returned_early = asking.returns(has_posted) || asking.returns_early();
    if (late == 0) warn_unless_it_queries(asking, "ask");
    const auto stale_value =
        static_cast<int>(box.output(late).exchange(word_of(task, reply[late])));
    expect_return(asking, never_done(task, "ask"));
    expect(!returned_early && (output[late] != stale_value || stale_value == reply[late]),
           {.rule = "word-not-awaited",
            .message = fmt::format("did not wait while output[{}] had the last task's word", late),
            .why = "With no fence, words arrive in any order. Seeing one new word tells you "
                   "nothing about the other words.",
            .at = "ask"});
    expect_values(output, reply);
  }
  std::atomic_ref(*end_of_test).store(1);
  must(cuCtxSynchronize());
}

GRADE(tagged_words, "the kernel waits for every word", "a-faster-doorbell") {
  use_primary_context();
  const Mailbox box;
  answer().launch(box.words);
  for (unsigned task = 0; const unsigned late : late_words()) {
    task += task + 1;  // A new task need not have the next number.
    const std::vector<int> values = random_row();
    for (unsigned i = 0; i < threads; ++i) {
      if (i != late) box.input(i) = word_of(task, values[i]);
    }
    if (const auto kernel = live_kernel()) {
      let_it_poll(*kernel, 1000);
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    box.input(late) = word_of(task, values[late]);
    complete(
        [&] {
          for (unsigned i = 0; i < threads; ++i) {
            while (box.output(threads - 1 - i) != box.input(i)) query_and_yield();
          }
        },
        {.rule = "word-not-awaited",
         .message = fmt::format("input[{}] arrived after the other words, and the kernel never "
                                "stored it in the output",
                                late),
         .why = "With no fence, words arrive in any order. Seeing one new word tells you nothing "
                "about the other words.",
         .at = "serve"});
  }
  for (unsigned i = 0; i < threads; ++i) box.input(i) = word_of(quit, 0);
  complete([] { cuCtxSynchronize(); }, never_stops("serve"));
}

GRADE(tagged_words, "stores whole words, sleeps, and never fences", "a-faster-doorbell", "[sim]") {
  constexpr unsigned tasks = 2;
  void* const reverser = start(answer());
  for (unsigned task = 1; task <= tasks; ++task) run(answer(), reverser, random_row(), task);
  const sim::Operation kernel = answer_kernels().at(0);
  const sim::KernelActivity busy = simulator().activity(kernel.id);
  expect(
      busy.global_writes >= tasks * threads,
      {.rule = "kernel-not-used", .message = "the kernel did not write the outputs", .at = "ask"});
  expect(
      busy.global_writes == tasks * threads,
      {.rule = "word-in-pieces",
       .message = fmt::format("made {} stores for {} words", busy.global_writes, tasks * threads),
       .why = "Only one store of all 64 bits keeps a value and its task together.",
       .at = "serve"});
  expect(busy.fences == 0,
         {.rule = "needless-fence",
          .message = "the kernel uses a fence",
          .why = "A fence orders two accesses, and that takes time. Here the flag and its data are "
                 "one access, so there is nothing to order.",
          .at = "serve"});
  expect(let_it_poll(kernel, 100 * threads),
         {.rule = "left-early",
          .message = "the kernel ended before it was told to quit",
          .at = "serve"});
  expect(simulator().activity(kernel.id).sleeps > busy.sleeps,
         {.rule = "no-back-off",
          .message = "the idle kernel read its words 100 times and never slept",
          .why = "Each read of mapped memory crosses the bus, and copies need that bus too.",
          .at = "serve"});
  complete([&] { answer().stop(reverser); }, never_stops("serve"));
}

GRADE(tagged_words, "replies to several tasks in a row", "a-faster-doorbell") {
  void* const reverser = start(answer());
  for (unsigned task = 1; task <= 6; ++task) {
    const std::vector<int> input = random_row();
    expect_values(run(answer(), reverser, input, task), {input.rbegin(), input.rend()});
  }
  complete([&] { answer().stop(reverser); }, never_stops("serve"));
  expect_launches_at_most(1);
  expect_no_leaks();
}

GRADE(tagged_words, "keeps running while tasks come, and ends at its deadline when none comes",
      "waiting-in-the-kernel", "[sim]") {
  void* const reverser = start(answer());
  const sim::Operation kernel = answer_kernels().at(0);
  const std::vector<int> input = random_row();
  std::vector<int> output(threads);
  expect_busy_kernel_stays(kernel, threads, "serve",
                           [&](unsigned) { answer().run(reverser, input.data(), output.data()); });
  expect_deadline(kernel, threads, "serve");
  complete([&] { answer().stop(reverser); }, never_stops("serve"));
}

}  // namespace hostside::grading::tagged_words_grader
