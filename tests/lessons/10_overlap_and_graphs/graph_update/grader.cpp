#include "common/cuda/event.hpp"
#include "tests/lessons/08_streams/failure_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_checks.hpp"
#include "tests/lessons/10_overlap_and_graphs/graph_update/adapter.hpp"

namespace hostside::grading::graph_update_grader {
namespace {

using exercises::graph_update::Calls;
using exercises::graph_update::Work;

/// A step's kernels, in order. Their number is its shape.
using Maps = std::vector<Affine>;

Maps random_step(std::size_t kernels) {
  Maps maps(kernels);
  for (Affine& map : maps) map = random_affine();
  return maps;
}

/// A Stepper, and beside it the same steps on the host.
class Simulation {
 public:
  explicit Simulation(const Calls& calls, Maps step = random_step(3),
                      const std::vector<int>& values = random_ints(random_between(130, 250)))
      : calls_(calls),
        step_(std::move(step)),
        expected_(values),
        first_(values),
        second_(std::vector<int>(values.size())) {
    expect_no_error([&] { stepper_ = calls.make(first_.data(), second_.data(), stream_, work()); },
                    "Stepper");
  }

  /// With `split`, each map runs as two kernels side by side, one for each half of the state.
  void set_step(Maps step, bool split = false) {
    split_ = split;
    step_ = std::move(step);
    const std::string error = error_of([&] { calls_.set_step(stepper_, work()); });
    expect(error.empty(), {.rule = "step-refused",
                           .message = "set_step threw " + error,
                           .why = "An update can change values, but not the shape. If CUDA refuses "
                                  "the update, you can still instantiate the new graph.",
                           .at = last_call({"cuGraphExecUpdate"}, "set_step")});
  }

  void advance(int steps) {
    for (int i = 0; i < steps; ++i) {
      expect_no_error([&] { calls_.advance(stepper_); }, "advance");
      for (const Affine& map : step_) expected_ = map(expected_);
    }
  }

  [[nodiscard]] std::vector<int> state() const {
    return (calls_.current(stepper_) == first_.data() ? first_ : second_).download();
  }

  [[nodiscard]] const std::vector<int>& expected() const { return expected_; }
  [[nodiscard]] CUstream stream() const { return stream_; }
  [[nodiscard]] int step_calls() const { return step_calls_; }
  void drop() { calls_.drop(stepper_); }

 private:
  [[nodiscard]] Work work() {
    return [this, maps = step_, split = split_](const int* from, int* to, cudaStream_t stream) {
      ++step_calls_;
      for (const Affine& map : maps) {
        if (split) {
          queue_halves(map, from, to, stream);
        } else {
          map.queue(from, to, expected_.size(), stream);
        }
        from = to;
      }
    };
  }

  void queue_halves(const Affine& map, const int* from, int* to, cudaStream_t stream) {
    const std::size_t half = expected_.size() / 2;
    mark_.record(stream);
    must(cuStreamWaitEvent(side_, mark_.get(), 0));
    map.queue(from, to, half, stream);
    map.queue(from + half, to + half, expected_.size() - half, side_);
    mark_.record(side_);
    must(cuStreamWaitEvent(stream, mark_.get(), 0));
  }

  const Calls& calls_;
  Maps step_;
  std::vector<int> expected_;
  DeviceArray<int> first_;
  DeviceArray<int> second_;
  CUstream stream_ = new_stream();
  CUstream side_ = new_stream();
  Event mark_;
  bool split_ = false;
  void* stepper_ = nullptr;
  int step_calls_ = 0;
};

Mistake stale_pointers(int steps) {
  return {.rule = "stale-pointers",
          .message = fmt::format("the state is wrong after step {}", steps),
          .why =
              "A graph stores the addresses that its kernels were given during the capture. "
              "Swapping your own pointers later does not change the graph.",
          .at = last_call({"cuGraphLaunch"}, "advance")};
}

void expect_new_step_in_force(const Simulation& simulation, const std::string& kind) {
  expect_values(simulation.state(), simulation.expected(),
                {.rule = "stale-step",
                 .message = "the state is wrong after set_step was given " + kind,
                 .why = "Every executable graph that will be launched again needs the new step, "
                        "with its own order of the buffers. A refused update changes nothing.",
                 .at = "set_step"});
}

/// Advances by one step, which must cost one graph launch and no work on any graph.
void expect_only_a_launch(Simulation& simulation) {
  const auto graph_work = [] {
    return answer_calls({"cuStreamBeginCapture", "cuGraphExecUpdate",
                         "cuGraphExecKernelNodeSetParams", "cuGraphInstantiateWithFlags",
                         "cuGraphInstantiateWithParams"});
  };
  const auto launches = [] { return answer_calls({"cuGraphLaunch"}).size(); };
  const bool sees_calls = can_check("which CUDA calls advance makes");
  const std::size_t work_before = sees_calls ? graph_work().size() : 0;
  const std::size_t launches_before = sees_calls ? launches() : 0;
  const int step_calls_before = simulation.step_calls();
  simulation.advance(1);

  expect(simulation.step_calls() == step_calls_before,
         {.rule = "step-called-in-advance",
          .message = "advance called the step",
          .why = "A capture makes one call for each kernel, so it costs much of the time that the "
                 "graph saves. set_step already knows both orders of the buffers.",
          .at = "advance"});
  if (!sees_calls) return;
  if (const auto work = graph_work(); work.size() > work_before) {
    reject({.rule = "graph-changed-in-advance",
            .message = "advance called " + work.back().made_by,
            .why = "advance is called much more often than set_step. So the executable graph must "
                   "be ready before advance is called.",
            .at = work.back()});
  }
  const std::size_t made = launches() - launches_before;
  expect(made == 1, {.rule = "not-one-launch",
                     .message = fmt::format("advance made {} graph launches, not one", made),
                     .why = "One graph holds the whole step, however many kernels it has.",
                     .at = "advance"});
}

void expect_few_instantiations(std::size_t earlier) {
  if (!can_check("how often a graph is instantiated")) return;
  const std::vector<sim::Call> calls = instantiations();
  expect(calls.size() - earlier <= 2,
         {.rule = "instantiated-again",
          .message =
              fmt::format("instantiated {} times for steps of one shape", calls.size() - earlier),
          .why = "Updating the values in an executable graph is much faster than instantiating.",
          .at = calls.empty() ? Where("Stepper") : Where(calls.back())});
}

}  // namespace

GRADE(graph_update, "uses the right buffers after each swap", "changing-a-graph") {
  on_each_device([&] {
    const Maps step = random_step(3);
    const std::vector<int> values = random_ints(random_between(130, 250));
    Simulation simulation(answer(), step, values);
    Simulation model(reference(), step, values);
    for (int steps = 1; steps <= 5; ++steps) {
      simulation.advance(1);
      model.advance(1);
      expect_like_reference(simulation.state(), model.state(), model.expected(),
                            stale_pointers(steps));
    }
    expect_kernels_from_graph();
  });
}

GRADE(graph_update, "advances with one graph launch and nothing else", "changing-a-graph") {
  use_primary_context();
  Simulation simulation(answer());
  for (int steps = 0; steps < 3; ++steps) expect_only_a_launch(simulation);
  for (const std::size_t kernels : {3, 2}) {
    simulation.set_step(random_step(kernels));
    for (int steps = 0; steps < 3; ++steps) expect_only_a_launch(simulation);
  }
}

GRADE(graph_update, "updates again after a change of shape", "changing-a-graph", "[sim]") {
  use_primary_context();
  Simulation simulation(answer());
  simulation.advance(1);
  const std::size_t earlier = instantiations().size();
  for (int change = 0; change < 3; ++change) {
    simulation.set_step(random_step(2));
    simulation.advance(3);
  }
  expect_few_instantiations(earlier);
}

GRADE(graph_update, "accepts new values without instantiating again", "changing-a-graph") {
  use_primary_context();
  Simulation simulation(answer());
  // An odd number, so that the changes come with the buffers either way round.
  simulation.advance(3);
  for (int change = 0; change < 3; ++change) {
    simulation.set_step(random_step(3));
    simulation.advance(3);
    expect_new_step_in_force(simulation, "new values");
  }
  expect_kernels_from_graph();
  expect_few_instantiations(0);
  simulation.drop();
  expect_no_leaks("after the Stepper was destroyed");
}

GRADE(graph_update, "accepts a step of another shape", "changing-a-graph") {
  use_primary_context();
  Simulation simulation(answer());
  simulation.advance(3);
  // The split step has as many kernels as the one before it, but other edges.
  for (const auto& [maps, split] : {std::pair{5, false}, {2, false}, {1, true}, {1, false}}) {
    simulation.set_step(random_step(maps), split);
    simulation.advance(3);
    expect_new_step_in_force(simulation, "another shape");
    const cudaError_t left = cudaGetLastError();
    expect(left == cudaSuccess,
           {.rule = "stale-last-error",
            .message = "left " + name_of(left) + " in the last-error slot",
            .why = "A runtime call that fails also sets the slot. If you handle the failure but do "
                   "not clear the slot, the check after the next launch reports it.",
            .at = last_call({"cuGraphExecUpdate"}, "set_step")});
  }
  simulation.drop();
  expect_no_leaks("after the Stepper was destroyed");
}

GRADE(graph_update, "queues its steps and does not wait", "changing-a-graph") {
  use_primary_context();
  Simulation simulation(answer());
  StreamGate gate(simulation.stream());
  simulation.advance(4);
  gate.expect_nobody_waited(waited_for_the_device("advance"));
  expect_graph_held(0, "advance");
  gate.open();
  expect_values(simulation.state(), simulation.expected(), stale_pointers(4));
}

GRADE(graph_update, "works with two Steppers, and uses the latest step", "changing-a-graph") {
  use_primary_context();
  Simulation first(answer());
  Simulation second(answer());
  for (const std::size_t kernels : {3, 2, 2}) second.set_step(random_step(kernels));
  for (int steps = 1; steps <= 3; ++steps) {
    first.advance(1);
    second.advance(1);
  }
  Mistake mixed = stale_pointers(3);
  mixed.message += ", with two Steppers in use";
  expect_values(first.state(), first.expected(), mixed);
  expect_new_step_in_force(second, "three steps in a row");
}

GRADE(graph_update, "reports a launch that fails", "changing-a-graph", "[sim]") {
  use_primary_context();
  const DeviceArray<int> first(1);
  const DeviceArray<int> second(1);
  const Work nothing = [](const int*, int*, cudaStream_t) {};
  expect_failures_reported(
      [&] { answer().advance(answer().make(first.data(), second.data(), new_stream(), nothing)); });
}

}  // namespace hostside::grading::graph_update_grader
