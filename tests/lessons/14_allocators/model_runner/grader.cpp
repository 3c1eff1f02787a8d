#include <algorithm>
#include <span>

#include "tests/lessons/14_allocators/block_checks.hpp"
#include "tests/lessons/14_allocators/model_runner/adapter.hpp"

namespace hostside::grading::model_runner_grader {
namespace {

using exercises::model_runner::Calls;

void copy_values(int* to, const int* from, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  const CUresult status =
      cuMemcpyDtoDAsync(address_of(to), address_of(from), count * sizeof(int), stream);
  if (status != CUDA_SUCCESS) throw CudaError(status, "a layer", "", 0);
}

/// The model is made of copies. It moves a request's first value to the end.
void first_layer(const int* from, int* to, std::size_t count, cudaStream_t stream) {
  for (std::size_t part = 0; part < 4; ++part) copy_values(to + part * count, from, count, stream);
}

void second_layer(const int* from, int* to, std::size_t count, cudaStream_t stream) {
  copy_values(to, from + 3 * count + 1, count - 1, stream);
  copy_values(to + count - 1, from, 1, stream);
}

struct Request {
  std::span<int> values;
  std::span<int> reply;
};

/// All pinned memory is made first, because that could disturb the work that is being watched.
std::vector<Request> make_requests(const std::vector<std::size_t>& lengths) {
  std::vector<Request> requests;
  requests.reserve(lengths.size());
  for (const std::size_t length : lengths) {
    requests.push_back({pinned_copy(random_values(length, -99'999, 99'999)),
                        pinned_copy(std::vector<int>(length))});
  }
  return requests;
}

struct Runner {
  void submit(const Request& request) const { calls.submit(self, request.values, request.reply); }

  std::vector<int> replies_to(const std::vector<Request>& requests) const {
    for (const Request& request : requests) submit(request);
    calls.wait(self);
    std::vector<int> replies;
    for (const Request& request : requests) {
      replies.insert(replies.end(), request.reply.begin(), request.reply.end());
      std::ranges::fill(request.reply, 0);
    }
    return replies;
  }

  const Calls& calls;
  void* self = calls.create(first_layer, second_layer);
};

std::vector<int> calculate(const std::vector<Request>& requests) {
  std::vector<int> replies;
  for (const Request& request : requests) {
    replies.insert(replies.end(), request.values.begin() + 1, request.values.end());
    replies.push_back(request.values.front());
  }
  return replies;
}

Mistake wrong_reply() {
  return {.rule = "wrong-result", .message = "a reply is wrong", .at = "submit"};
}

void expect_right_replies(const Runner& runner, const std::vector<std::size_t>& lengths) {
  const std::vector<Request> requests = make_requests(lengths);
  expect_values(runner.replies_to(requests), calculate(requests), wrong_reply());
}

/// The operations of one request.
struct Stages {
  std::vector<sim::Operation> uploads;
  std::vector<sim::Operation> layers;
  std::vector<sim::Operation> downloads;
};

Stages watch_submit(const Runner& runner, const Request& request) {
  const std::size_t earlier_calls = answer_calls().size();
  const std::size_t earlier_launches = answer_calls({"cuGraphLaunch"}).size();
  const std::size_t earlier_operations = answer_operations().size();
  const auto made = calls_during([&] { runner.submit(request); });

  const std::vector<sim::Call> calls = answer_calls();
  for (const sim::Call& call : std::span(calls).subspan(earlier_calls)) {
    expect(!call.blocks, {.rule = "host-waited",
                          .message = "made the host wait for a request with a known length",
                          .why = "While the host waits, it cannot queue the next request.",
                          .at = call});
  }
  for (const sim::Call& call : made) {
    expect(
        std::ranges::count(allocation_calls, call.name) == 0 && call.name != "cuStreamBeginCapture",
        {.rule = "needless-call",
         .message = fmt::format("called {} for a request with a known length", call.made_by),
         .why = "Allocating and capturing are slow. The runner must keep what it has prepared.",
         .at = call});
  }

  Stages stages;
  const std::vector<sim::Operation> operations = answer_operations();
  for (const sim::Operation& operation : std::span(operations).subspan(earlier_operations)) {
    if (operation.kind != sim::Operation::Kind::copy) continue;
    if (operation.source_kind == sim::MemoryKind::pinned) {
      stages.uploads.push_back(operation);
    } else if (operation.destination_kind == sim::MemoryKind::pinned) {
      stages.downloads.push_back(operation);
    } else if (operation.from_graph) {
      stages.layers.push_back(operation);
    }
  }
  expect(answer_calls({"cuGraphLaunch"}).size() == earlier_launches + 1 && !stages.layers.empty(),
         {.rule = "not-from-graph",
          .message = "did not run the layers of a request with one graph launch",
          .at = "submit"});
  return stages;
}

void expect_overlap(const std::vector<sim::Operation>& copies, const Stages& other,
                    const char* message) {
  for (const sim::Operation& copy : copies) {
    const bool could = std::ranges::any_of(other.layers, [&](const sim::Operation& layer) {
      return simulator().could_overlap(copy.id, layer.id);
    });
    expect(could, {.rule = "no-overlap",
                   .message = message,
                   .why = "A stream that waits for an event waits for all the work that was queued "
                          "before that event.",
                   .at = copy});
  }
}

}  // namespace

GRADE(model_runner, "answers many requests of one length", "hunt-replies-for-the-wrong-customer") {
  start_cuda();
  const std::vector<Request> requests =
      make_requests(std::vector<std::size_t>(6, random_between(200, 900)));
  const std::vector<int> model = Runner{reference()}.replies_to(requests);
  const Runner runner{answer()};
  expect_like_reference(runner.replies_to(requests), model, calculate(requests), wrong_reply());
  runner.calls.destroy(runner.self);
  expect_no_leaks();
}

GRADE(model_runner, "answers requests of different lengths",
      "hunt-replies-for-the-wrong-customer") {
  start_cuda();
  const std::size_t small = random_between(130, 250);
  const std::size_t large = 4 * small;
  expect_right_replies({answer()}, {large, small, large, small, large, large, small});
  expect_right_replies({answer()}, {1, small, 2, large, small + 1, 1, large, small, 64, 65, small});
}

GRADE(model_runner, "still works after it has released memory",
      "hunt-replies-for-the-wrong-customer") {
  start_cuda();
  const Runner runner{answer()};
  const std::size_t length = random_between(200, 900);
  expect_right_replies(runner, {length, 50});
  const std::size_t before = on_simulator() ? bytes_held() : 0;
  runner.calls.release_memory(runner.self);
  if (can_check("that memory is released")) {
    expect(bytes_held() < before, {.rule = "memory-not-released",
                                   .message = "gave no memory back to CUDA",
                                   .at = "release_memory"});
  }
  expect_right_replies(runner, {length, 50, length});
}

GRADE(model_runner, "continues when the device is nearly full",
      "hunt-replies-for-the-wrong-customer", "[sim]") {
  start_cuda();
  const Runner runner{answer()};
  expect_right_replies(runner, {100});
  const std::vector<Request> large = make_requests({3000});
  const std::string error =
      error_of([&] { calls_during([&] { runner.submit(large.front()); }, full_device()); });
  expect_no_error(error, "submit");
  expect_slot_empty("submit", "for its caller");
  expect_right_replies(runner, {100, 3000});
}

GRADE(model_runner, "stays fast", "hunt-replies-for-the-wrong-customer", "[sim]") {
  start_cuda();
  const Runner runner{answer()};
  const std::vector<Request> requests = make_requests(std::vector<std::size_t>(10, 300));
  for (const Request& request : std::span(requests).first(4)) runner.submit(request);
  Stages previous = watch_submit(runner, requests[4]);
  for (const Request& request : std::span(requests).subspan(5)) {
    Stages current = watch_submit(runner, request);
    expect_overlap(current.uploads, previous,
                   "this upload can never overlap the layers of the previous request");
    expect_overlap(previous.downloads, current,
                   "this download can never overlap the layers of the next request");
    previous = std::move(current);
  }
  runner.calls.wait(runner.self);
}

GRADE(model_runner, "reports each failure, and leaks nothing",
      "hunt-replies-for-the-wrong-customer", "[sim]") {
  start_cuda();
  const std::vector<Request> requests = make_requests({20, 20});
  with_each_call_failing(
      [&](const InjectedFailure& failure) {
        void* runner = nullptr;
        const std::string error = error_of([&] {
          runner = answer().create(first_layer, second_layer);
          for (const Request& request : requests) {
            answer().submit(runner, request.values, request.reply);
          }
          answer().wait(runner);
        });
        expect_failure_reported(failure, error);
        if (!failure.happened()) return;
        answer().destroy(runner);
        expect_no_leaks("after a call failed");
      },
      {"cudaStreamEndCapture", "cuStreamEndCapture"});
}

}  // namespace hostside::grading::model_runner_grader
