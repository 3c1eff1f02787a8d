#include <algorithm>

#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/fork_and_join/adapter.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"

namespace hostside::grading::fork_and_join_grader {
namespace {

using exercises::fork_and_join::Branches;
using exercises::fork_and_join::Calls;

constexpr std::size_t most_branches = 9;
constexpr std::size_t part = 35;

/// A kernel over the whole array, a branch for each of its first parts, and a kernel over it all.
struct Diamond {
  void queue(const Calls& calls, void* fork, std::size_t width) const {
    Branches branches;
    for (std::size_t i = 0; i < width; ++i) {
      branches.emplace_back([this, own = state.data() + i * part](cudaStream_t side) {
        inside.queue(own, own, part, side);
      });
    }
    outside.queue(state.data(), state.data(), state.size(), stream);
    calls.queue(fork, stream, branches);
    outside.queue(state.data(), state.data(), state.size(), stream);
  }

  [[nodiscard]] std::vector<int> after(std::initializer_list<std::size_t> widths) const {
    std::vector<int> result = values;
    for (const std::size_t width : widths) {
      result = outside(result);
      std::copy_n(inside(result).begin(), width * part, result.begin());
      result = outside(result);
    }
    return result;
  }

  Affine outside = random_affine();
  Affine inside = random_affine();
  std::vector<int> values = random_ints(most_branches * part);
  DeviceArray<int> state{values};
  CUstream stream = new_stream();
};

Mistake wrong_result() {
  return {.rule = "wrong-result",
          .message = "the branches did not each run once, between the earlier and the later work",
          .at = "queue"};
}

void expect_branches_overlap() {
  if (!can_check("that no branch waits for another")) return;
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  for (std::size_t later = 1; later < kernels.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      expect(simulator().could_overlap(kernels[earlier].id, kernels[later].id),
             {.rule = "branches-in-line",
              .message = fmt::format("branch {} can never overlap branch {}", later, earlier),
              .why = "An operation runs after all earlier work in its stream, and after all work "
                     "that the stream has waited for. A captured graph has exactly the same order.",
              .at = kernels[later]});
    }
  }
}

}  // namespace

GRADE(fork_and_join, "captures branches that can overlap", "branches-in-a-graph") {
  use_primary_context();
  const Diamond diamond;
  void* const fork = answer().make(most_branches);
  CUgraphExec graph = capture_answer(
      diamond.stream, [&] { diamond.queue(answer(), fork, most_branches); }, "queue");
  must(cuGraphLaunch(graph, diamond.stream));

  const Diamond model{diamond.outside, diamond.inside, diamond.values};
  model.queue(reference(), reference().make(most_branches), most_branches);
  expect_like_reference(diamond.state.download(), model.state.download(),
                        diamond.after({most_branches}), wrong_result());
  expect_branches_overlap();
}

GRADE(fork_and_join, "forks and joins with no capture, and does not wait", "branches-in-a-graph") {
  use_primary_context();
  const Diamond diamond;
  void* const fork = answer().make(most_branches);
  StreamGate gate(diamond.stream);
  expect_no_error([&] { diamond.queue(answer(), fork, 3); }, "queue");
  gate.expect_nobody_waited(waited_for_the_device("queue"));
  settle();
  gate.open();
  expect_values(diamond.state.download(), diamond.after({3}), wrong_result());
  expect_branches_overlap();
}

GRADE(fork_and_join, "can be used again, with any number of branches", "branches-in-a-graph") {
  on_each_device([&] {
    const Diamond diamond;
    void* const fork = answer().make(most_branches);
    const auto queue_all = [&] {
      for (const std::size_t width : {2, 0, 4, 1}) diamond.queue(answer(), fork, width);
    };
    must(cuGraphLaunch(capture_answer(diamond.stream, queue_all, "queue"), diamond.stream));
    expect_no_error([&] { diamond.queue(answer(), fork, 2); }, "queue");
    expect_values(diamond.state.download(), diamond.after({2, 0, 4, 1, 2}), wrong_result());
    answer().drop(fork);
    expect_no_leaks("after the Fork was destroyed");
  });
}

GRADE(fork_and_join, "reports a call that fails", "branches-in-a-graph", "[sim]") {
  use_primary_context();
  const Branches empty(2, [](cudaStream_t) {});
  expect_failures_reported([&] { answer().queue(answer().make(2), new_stream(), empty); });
}

}  // namespace hostside::grading::fork_and_join_grader
