#include <stdexcept>
#include <thread>

#include "common/cuda/check.hpp"
#include "common/grading/destructor_checks.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/recording/adapter.hpp"

namespace hostside::grading::recording_grader {
namespace {

using exercises::recording::Calls;

/// A chain of small kernels over one array.
struct Chain {
  static constexpr int length = 20;

  void queue() const {
    for (int i = 0; i < length; ++i) map.queue(state.data(), state.data(), state.size(), stream);
  }

  [[nodiscard]] void* record(const Calls& calls) const {
    void* recording = nullptr;
    int times = 0;
    const auto queue_work = [&] {
      ++times;
      queue();
    };
    expect_no_error([&] { recording = calls.make(stream, queue_work); }, "Recording");
    expect(times == 1, {.rule = "wrong-result",
                        .message = fmt::format("called queue_work {} times", times),
                        .at = "Recording"});
    return recording;
  }

  [[nodiscard]] std::vector<int> after(int replays) const {
    std::vector<int> result = values;
    for (int i = 0; i < replays * length; ++i) result = map(result);
    return result;
  }

  Affine map = random_affine();
  std::vector<int> values = random_ints(random_between(130, 250));
  DeviceArray<int> state{values};
  CUstream stream = new_stream();
};

Mistake wrong_result(int replays) {
  return {.rule = "wrong-result",
          .message = fmt::format("the work did not run exactly {} times", replays),
          .why = "Capturing runs nothing, and each replay runs everything once.",
          .at = "replay"};
}

/// Not a std::exception.
struct WorkError {};

/// A capture fails, as `failure` says. The caller must get `expected`, or any CudaError if that
/// is empty, and find everything as it was.
void expect_clean_failure(const Chain& chain, const Calls& calls, const std::string& failure,
                          const std::function<void()>& queue_work, const std::string& expected) {
  std::string error;
  try {
    error = error_of([&] { calls.make(chain.stream, queue_work); });
  } catch (const WorkError&) {
    error = "WorkError";
  }
  CUstreamCaptureStatus status{};
  must(cuStreamIsCapturing(chain.stream, &status));
  expect(status == CU_STREAM_CAPTURE_STATUS_NONE,
         {.rule = "capture-never-ended",
          .message = "the stream was still under this capture after " + failure,
          .why = "No work in the stream runs until the capture is ended. A capture that has failed "
                 "must also be ended.",
          .at = last_call({"cuStreamBeginCapture"}, "Recording")});
  expect(!error.empty(),
         {.rule = "error-swallowed",
          .message = "threw nothing when " + failure,
          .why = "If you do not throw, the caller believes that the work was captured.",
          .at = "Recording"});
  // error_of puts any other exception's text in quotes.
  expect(!expected.empty() || !error.starts_with('"'),
         {.rule = "error-swallowed",
          .message = fmt::format("threw {} and not a hostside::CudaError when {}", error, failure),
          .at = "Recording"});
  expect(expected.empty() || error == expected,
         {.rule = "first-error-lost",
          .message = fmt::format("threw {} and not {} when {}", error, expected, failure),
          .why = "Ending an invalidated capture also fails. That error says only that something "
                 "failed earlier. The caller needs the first error.",
          .at = last_call({"cuStreamEndCapture"}, "Recording")});
  expect_no_leaks("after " + failure);
}

}  // namespace

GRADE(recording, "runs nothing at first, and everything at each replay", "capture-and-replay") {
  on_each_device([&] {
    const Chain chain;
    const std::size_t earlier = operations_so_far();
    void* const recording = chain.record(answer());
    expect_nothing_escaped(earlier);
    expect_values(chain.state.download(), chain.values, wrong_result(0));

    Chain model{.map = chain.map, .values = chain.values};
    void* const model_recording = model.record(reference());
    for (int i = 0; i < 3; ++i) {
      answer().replay(recording, chain.stream);
      reference().replay(model_recording, model.stream);
    }
    expect_like_reference(chain.state.download(), model.state.download(), chain.after(3),
                          wrong_result(3));
    expect_kernels_from_graph();
    answer().drop(recording);
    expect_no_leaks("after the Recording was destroyed");
  });
}

GRADE(recording, "replays in any stream, with one launch and no wait", "capture-and-replay") {
  use_primary_context();
  const Chain chain;
  void* const recording = chain.record(answer());
  const std::size_t before = on_simulator() ? instantiations().size() : 0;
  int replays = 0;
  for (CUstream other : {new_stream(), CUstream{nullptr}}) {
    const std::size_t earlier =
        on_simulator() ? answer_operations(sim::Operation::Kind::kernel).size() : 0;
    StreamGate gate(other);
    answer().replay(recording, other);
    answer().replay(recording, other);
    replays += 2;
    gate.expect_nobody_waited(waited_for_the_device("replay"));

    if (can_check("that a replay only launches")) {
      const std::vector<sim::Call> after = instantiations();
      expect(after.size() == before, {.rule = "instantiated-again",
                                      .message = "a replay instantiated a graph",
                                      .why = "Instantiating is slow. A graph saves time only if it "
                                             "is instantiated once and launched often.",
                                      .at = after.empty() ? Where("replay") : Where(after.back())});
    }
    expect_graph_held(earlier, "replay");
    gate.open();
    expect_values(chain.state.download(), chain.after(replays), wrong_result(replays));
  }
}

GRADE(recording, "keeps working when another Recording is destroyed", "capture-and-replay") {
  use_primary_context();
  const Chain first;
  const Chain second;
  void* const kept = first.record(answer());
  answer().drop(second.record(answer()));
  expect_no_error([&] { answer().replay(kept, first.stream); }, "replay");
  expect_values(first.state.download(), first.after(1), wrong_result(1));
}

GRADE(recording, "ends the capture after every kind of failure", "a-capture-must-end") {
  use_primary_context();
  const Chain chain;
  const auto throws = [&] {
    chain.queue();
    throw std::range_error("no");
  };
  const auto spoils_and_throws = [&] { HOSTSIDE_CHECK(cudaStreamSynchronize(chain.stream)); };
  const auto spoils = [&] { cuStreamSynchronize(chain.stream); };
  expect_clean_failure(chain, answer(), "the work threw", throws, "\"no\"");
  expect_clean_failure(
      chain, answer(), "the work threw something that is not a std::exception",
      [] { throw WorkError{}; }, "WorkError");
  expect_clean_failure(chain, answer(), "the work invalidated the capture and threw",
                       spoils_and_throws, "cudaErrorStreamCaptureUnsupported");
  expect_clean_failure(chain, answer(), "the work invalidated the capture", spoils, "");

  answer().replay(chain.record(answer()), chain.stream);
  expect_values(chain.state.download(), chain.after(1), wrong_result(1));
}

GRADE(recording, "leaks nothing if the graph cannot be instantiated", "a-capture-must-end",
      "[sim]") {
  use_primary_context();
  const Chain chain;
  const InjectedFailure failure(instantiation_calls, 1, CUDA_ERROR_OUT_OF_MEMORY);
  expect_clean_failure(chain, answer(), "the instantiation failed", [&] { chain.queue(); }, "");
}

GRADE(recording, "runs nothing if the capture cannot begin", "a-capture-must-end", "[sim]") {
  use_primary_context();
  const Chain chain;
  const InjectedFailure failure({"cuStreamBeginCapture"}, 1, CUDA_ERROR_OUT_OF_MEMORY);
  expect_clean_failure(chain, answer(), "the capture could not begin", [&] { chain.queue(); }, "");
  expect_nothing_escaped();
}

GRADE(recording, "reports a failed replay, and does not throw from its destructor",
      "capture-and-replay", "[sim]") {
  use_primary_context();
  const Chain chain;
  void* const recording = chain.record(answer());
  expect_failures_reported([&] { answer().replay(recording, chain.stream); });
  expect_destructor_survives({"cuGraphExecDestroy"}, [&] { answer().drop(recording); });
}

GRADE(recording, "lets other threads allocate during the capture", "a-capture-must-end") {
  CUcontext context = use_primary_context();
  const Chain chain;
  CUresult allocated = CUDA_SUCCESS;
  const auto allocate = [&] {
    CUdeviceptr address = 0;
    cuCtxSetCurrent(context);
    allocated = cuMemAlloc(&address, 4);
  };
  const std::string error = error_of([&] {
    answer().make(chain.stream, [&] {
      chain.queue();
      std::thread(allocate).join();
    });
  });
  expect(
      allocated == CUDA_SUCCESS && error.empty(),
      {.rule = "capture-binds-other-threads",
       .message = "during this capture, another thread's allocation gave " + name_of(allocated),
       .why = "The mode of a capture decides which threads must not make calls such as cudaMalloc.",
       .at = last_call({"cuStreamBeginCapture"}, "Recording")});
}

}  // namespace hostside::grading::recording_grader
