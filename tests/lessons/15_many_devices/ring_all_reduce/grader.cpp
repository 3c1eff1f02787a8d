#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>
#include <utility>

#include "tests/lessons/15_many_devices/ring_all_reduce/rank_arrays.hpp"

namespace hostside::grading::ring_all_reduce_grader {
namespace {

using exercises::ring_all_reduce::Calls;
using Devices = std::vector<int>;

constexpr Collective collectives[] = {Collective::all_gather, Collective::reduce_scatter,
                                      Collective::all_reduce};
constexpr std::size_t ample_scratch = 1000;

/// A Ring, which is always called with the same device current.
class CheckedRing {
 public:
  CheckedRing(const Calls& calls, const Devices& devices, std::size_t scratch_count = ample_scratch,
              int current = 0)
      : calls_(calls), current_(current) {
    call("Ring", [&] { ring_ = calls_.make(devices, scratch_count); });
  }

  void queue(Collective collective, const RankArrays& arrays) const {
    queue(collective, arrays.arrays(), arrays.count());
  }

  void queue(Collective collective, const std::vector<Array>& arrays, std::size_t count) const {
    call(name_of_function(collective), [&] { calls_.queue(ring_, collective, arrays, count); });
  }

  void queue_between_work(Collective collective, const RankArrays& arrays) const {
    arrays.queue_uploads();
    queue(collective, arrays);
    arrays.queue_downloads();
  }

  void destroy() const {
    call("Ring", [&] { calls_.drop(ring_); });
  }

  [[nodiscard]] void* get() const { return ring_; }

 private:
  void call(const char* function, const std::function<void()>& action) const {
    use_device(current_);
    begin_attempt();
    expect_no_error(error_of(action), function);
    expect_current_device(current_, function);
    expect_slot_empty(last_call({"cudaDeviceEnablePeerAccess"}, function), "for its caller");
  }

  const Calls& calls_;
  int current_;
  void* ring_ = nullptr;
};

/// Without the two extra elements.
std::vector<float> inner(const std::vector<float>& values) {
  return {values.begin() + 1, values.end() - 1};
}

Mistake wrong_result(Collective collective, const RankArrays& arrays, std::size_t rank) {
  return {.rule = "wrong-result",
          .message = fmt::format("after {} with N = {} and count = {}, rank {} is wrong",
                                 name_of_function(collective), arrays.size(), arrays.count(), rank),
          .at = name_of_function(collective)};
}

void expect_results(Collective collective, const RankArrays& arrays) {
  const char* const function = name_of_function(collective);
  for (std::size_t rank = 0; rank < arrays.size(); ++rank) {
    const std::vector<float> result = arrays.result(collective, rank);
    expect(
        result.front() == arrays.input(rank).front() && result.back() == arrays.input(rank).back(),
        {.rule = "wrote-outside",
         .message = fmt::format("{} changed memory beside the array of rank {}", function, rank),
         .at = function});
    expect_values(inner(result), inner(arrays.calculated(collective, rank)),
                  wrong_result(collective, arrays, rank));
    expect(collective == Collective::reduce_scatter || inner(result) == inner(arrays.output(0)),
           {.rule = "ranks-differ",
            .message = fmt::format("ranks 0 and {} do not have exactly the same values", rank),
            .why = "A sum of floats depends on the order of the additions. If the ranks add in "
                   "different orders, their results differ in the last bits.",
            .at = function});
  }
}

void expect_right(const CheckedRing& ring, Collective collective, const Devices& devices,
                  std::size_t count) {
  const RankArrays arrays(devices, count);
  ring.queue_between_work(collective, arrays);
  expect_results(collective, arrays);
}

void expect_all_right(const CheckedRing& ring, const Devices& devices, std::size_t count) {
  for (const Collective collective : collectives) expect_right(ring, collective, devices, count);
}

void expect_like_the_solution(const Calls& answer, const Calls& reference, Collective collective) {
  for (const std::size_t ranks : {2, 3, 4}) {
    const Devices devices(ranks, 0);
    const RankArrays arrays(devices, ranks * random_between<std::size_t>(20, 40));
    CheckedRing(reference, devices).queue_between_work(collective, arrays);
    std::vector<std::vector<float>> model;
    model.reserve(ranks);
    for (std::size_t r = 0; r < ranks; ++r) model.push_back(inner(arrays.result(collective, r)));
    CheckedRing(answer, devices).queue_between_work(collective, arrays);
    for (std::size_t r = 0; r < ranks; ++r) {
      expect_like_reference(inner(arrays.result(collective, r)), model[r],
                            inner(arrays.calculated(collective, r)),
                            wrong_result(collective, arrays, r));
    }
    expect_results(collective, arrays);
  }
}

/// The copies from each device to the next. Rank r must be on device r.
using Links = std::vector<std::vector<sim::Operation>>;

Links copies_on_links(const CheckedRing& ring, Collective collective, const RankArrays& arrays) {
  const std::size_t earlier = answer_operations(sim::Operation::Kind::copy).size();
  ring.queue_between_work(collective, arrays);
  expect_results(collective, arrays);
  const auto copies = answer_operations(sim::Operation::Kind::copy);
  Links links(arrays.size());
  for (const sim::Operation& copy : std::span(copies).subspan(earlier)) {
    const int from = device_of(copy.source);
    const int to = device_of(copy.destination);
    if (from == to) continue;
    expect(std::cmp_equal(to, (from + 1) % arrays.size()),
           {.rule = "not-a-ring",
            .message = fmt::format("this copy goes from rank {} to rank {}", from, to),
            .why = "In a ring, each rank sends only to the next rank.",
            .at = copy});
    links[from].push_back(copy);
  }
  return links;
}

void expect_no_host_memory() {
  for (const sim::Call& call : answer_calls(
           {"cuMemAllocHost", "cuMemHostAlloc", "cuMemHostRegister", "cuMemAllocManaged"})) {
    reject({.rule = "host-memory-used",
            .message = "the library may use only device memory",
            .at = call});
  }
  for (const sim::Operation& copy : answer_operations(sim::Operation::Kind::copy)) {
    expect(copy.source_kind == sim::MemoryKind::device &&
               copy.destination_kind == sim::MemoryKind::device,
           {.rule = "host-memory-used",
            .message = "this copy goes to or from the host",
            .why = "CUDA can copy between any two devices, even if they have no peer access.",
            .at = copy});
  }
}

std::vector<sim::Call> allocations() {
  return answer_calls({"cuMemAlloc", "cuMemAllocPitch", "cuMemAllocAsync",
                       "cuMemAllocFromPoolAsync", "cuMemCreate"});
}

template <typename Error>
void expect_refused(const char* function, const char* error, const char* cause,
                    const std::function<void()>& action) {
  bool is_refused = false;
  error_of([&] { is_refused = thrown_by<Error>(action).has_value(); });
  expect(is_refused,
         {.rule = "bad-input-accepted",
          .message = fmt::format("{} did not throw {}, although {}", function, error, cause),
          .at = function});
}

void expect_bad_arrays_refused(const Calls& calls, std::size_t ranks) {
  constexpr std::size_t count = 30;
  const Devices devices(ranks, 0);
  const CheckedRing ring(calls, devices);
  const RankArrays arrays(devices, count);
  const auto expect_all_refuse = [&](const std::vector<Array>& bad, std::size_t given_count,
                                     const std::string& fault) {
    const std::string cause = fmt::format("{} (N = {}, count = {})", fault, ranks, given_count);
    for (const Collective collective : collectives) {
      expect_refused<std::invalid_argument>(
          name_of_function(collective), "std::invalid_argument", cause.c_str(),
          [&] { calls.queue(ring.get(), collective, bad, given_count); });
    }
  };
  arrays.queue_uploads();
  for (const std::size_t entries : {ranks + 1, ranks - 1}) {
    std::vector<Array> bad = arrays.arrays();
    bad.resize(entries, arrays.arrays().front());
    const std::string fault = fmt::format("`arrays` has {} entries", entries);
    expect_all_refuse(bad, count, fault);
    expect_all_refuse(bad, 0, fault);
  }
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::vector<Array> bad = arrays.arrays();
    bad[rank].data = nullptr;
    expect_all_refuse(bad, count, fmt::format("the array of rank {} is null", rank));
  }
  arrays.queue_downloads();
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    expect_values(inner(arrays.output(rank)), inner(arrays.input(rank)),
                  {.rule = "wrong-result",
                   .message = "a call that was refused changed an array",
                   .at = "Ring"});
  }
  expect_all_right(ring, devices, count);
}

}  // namespace

GRADE(ring_all_reduce, "all_gather gives every rank every chunk", "all-gather") {
  expect_like_the_solution(answer(), reference(), Collective::all_gather);
}

GRADE(ring_all_reduce, "reduce_scatter gives each rank the sums of its chunk", "reduce-scatter") {
  expect_like_the_solution(answer(), reference(), Collective::reduce_scatter);
}

GRADE(ring_all_reduce, "all_reduce gives every rank the same sums", "two-halves") {
  expect_like_the_solution(answer(), reference(), Collective::all_reduce);
}

GRADE(ring_all_reduce, "works with one rank, and with uneven or empty chunks", "two-halves") {
  expect_all_right(CheckedRing(answer(), {0}), {0}, 7);
  const Devices devices(5, 0);
  const CheckedRing ring(answer(), devices);
  for (const std::size_t count : {0, 1, 3, 5, 1404}) expect_all_right(ring, devices, count);
  std::vector<Array> no_memory = RankArrays(devices, 0).arrays();
  for (Array& array : no_memory) array.data = nullptr;
  for (const Collective collective : collectives) ring.queue(collective, no_memory, 0);
}

GRADE(ring_all_reduce, "works with chunks that are longer than the scratch memory",
      "reduce-scatter") {
  const Devices devices(3, 0);
  expect_all_right(CheckedRing(answer(), devices, 30), devices, random_between(280, 320));
  expect_all_right(CheckedRing(answer(), devices, 1), devices, 8);
}

GRADE(ring_all_reduce, "works with long chunks and much scratch memory", "reduce-scatter") {
  // More elements than a grid of a fixed size usually has threads. The simulator is too slow for
  // the larger number.
  const std::size_t chunk = on_simulator() ? 140'000 : 5'000'000;
  const Devices devices(2, 0);
  expect_right(CheckedRing(answer(), devices, chunk), Collective::reduce_scatter, devices,
               2 * chunk);
}

GRADE(ring_all_reduce, "works on several devices, with and without peer access",
      "events-across-devices", "[sim]") {
  install_devices({0, 0, 1, 1, 1});
  for (const Devices& devices : {Devices{1, 0}, Devices{0, 1, 2, 3}, Devices{3, 3, 0, 2, 0}}) {
    const CheckedRing ring(answer(), devices, 16, devices.size() == 2 ? 1 : 4);
    expect_all_right(ring, devices, random_between(100, 130));
    ring.destroy();
  }
}

GRADE(ring_all_reduce, "does not make the host wait", "order-in-a-ring") {
  const Devices devices = on_simulator() ? Devices{0, 1, 0} : Devices{0, 0, 0};
  const CheckedRing ring(answer(), devices, 20);
  for (const Collective collective : collectives) {
    const RankArrays arrays(devices, 100);
    std::deque<StreamGate> gates;
    for (std::size_t rank = 0; rank < devices.size(); ++rank) {
      use_device(devices[rank]);
      gates.emplace_back(arrays.arrays()[rank].stream);
    }
    ring.queue_between_work(collective, arrays);
    for (const StreamGate& gate : gates) {
      gate.expect_nobody_waited(host_waited(name_of_function(collective),
                                            "Events can order the ranks while the host goes on."));
    }
    for (StreamGate& gate : gates) gate.open();
    expect_results(collective, arrays);
  }
}

GRADE(ring_all_reduce, "lets a call follow another at once, in the same or other streams",
      "order-in-a-ring") {
  const Devices devices(3, 0);
  const CheckedRing ring(answer(), devices, 20);
  const RankArrays first(devices, 100);
  const RankArrays other_streams(devices, 70);
  RankArrays same_streams(devices, 130);
  same_streams.use_streams_of(first);
  RankArrays one_stream(devices, 50);
  one_stream.use_one_stream();
  const std::vector<const RankArrays*> calls{&first, &other_streams, &same_streams, &one_stream};
  for (const RankArrays* arrays : calls) ring.queue_between_work(Collective::all_reduce, *arrays);
  for (const RankArrays* arrays : calls) expect_results(Collective::all_reduce, *arrays);

  first.queue_uploads();
  ring.queue(Collective::reduce_scatter, first);
  ring.queue(Collective::all_gather, first);
  first.queue_downloads();
  expect_results(Collective::all_reduce, first);
}

GRADE(ring_all_reduce, "can be destroyed while its work is queued", "order-in-a-ring") {
  const Devices devices = on_simulator() ? Devices{0, 1, 1} : Devices{0, 0, 0};
  const RankArrays arrays(devices, 100);
  const CheckedRing ring(answer(), devices, 20);
  ring.queue_between_work(Collective::all_reduce, arrays);
  ring.destroy();
  expect_results(Collective::all_reduce, arrays);
  expect_no_leaks("after the Ring was destroyed");
}

GRADE(ring_all_reduce, "enables peer access on each link, and leaves it enabled",
      "enabling-peer-access", "[sim]") {
  install_devices({0, 0, 0, 1});
  const Devices devices{0, 1, 2};
  {
    const InjectedFailure refusal = refused_peer_access();
    expect_all_right(CheckedRing(answer(), devices), devices, 30);
  }
  // The second Ring finds the access enabled already.
  for (int round = 0; round < 2; ++round) CheckedRing(answer(), devices).destroy();
  for (const int device : devices) {
    for (const int peer : devices) {
      expect(device == peer || has_peer_access(device, peer),
             {.rule = "no-peer-access",
              .message = fmt::format("device {} has no peer access to device {}", device, peer),
              .why = "Without peer access, CUDA sends each copy through the host's memory. That "
                     "gives the right result, but it is slower.",
              .at = "Ring"});
    }
  }
}

GRADE(ring_all_reduce, "uses only its scratch memory", "reduce-scatter", "[sim]") {
  constexpr std::size_t scratch_count = 25;
  const Devices devices{1, 0, 1};
  const CheckedRing ring(answer(), devices, scratch_count);
  std::map<int, std::size_t> bytes_on;
  for (const sim::Resource& memory : answer_resources(sim::Resource::Kind::device_memory)) {
    const int device = device_of(memory.handle);
    const std::size_t limit = std::ranges::count(devices, device) * scratch_count * sizeof(float);
    bytes_on[device] += memory.bytes;
    expect(bytes_on[device] <= limit,
           {.rule = "too-much-memory",
            .message = fmt::format("the Ring has {} bytes on device {}, and the limit is {}",
                                   bytes_on[device], device, limit),
            .at = memory});
  }
  const std::size_t at_start = allocations().size();
  expect_all_right(ring, devices, 200);
  const std::vector<sim::Call> calls = allocations();
  expect(calls.size() == at_start,
         {.rule = "too-many-allocations",
          .message = "memory was allocated after the constructor",
          .why = "The arrays may fill almost all of the device. Send a long chunk through the "
                 "scratch memory in several slices.",
          .at = calls.empty() ? Where("Ring") : Where(calls.back())});
  expect_no_host_memory();
}

GRADE(ring_all_reduce, "sends each chunk along each link at most once in each half", "why-a-ring",
      "[sim]") {
  install_devices({0, 1, 2, 3});
  const Devices devices{0, 1, 2, 3};
  constexpr std::size_t chunk = 50;
  const CheckedRing ring(answer(), devices, 20);
  expect_all_right(ring, devices, 4 * chunk);
  expect_no_host_memory();
  for (const Collective collective : collectives) {
    const std::size_t limit =
        (collective == Collective::all_reduce ? 6 : 3) * chunk * sizeof(float);
    for (const auto& link : copies_on_links(ring, collective, RankArrays(devices, 4 * chunk))) {
      std::size_t bytes = 0;
      for (const sim::Operation& copy : link) bytes += copy.bytes;
      expect(bytes <= limit,
             {.rule = "too-much-traffic",
              .message = fmt::format("{} sends {} bytes along one link, and the limit is {}",
                                     name_of_function(collective), bytes, limit),
              .why = "In each step, a rank sends one chunk, and not its whole array.",
              .at = link.empty() ? Where("Ring") : Where(link.back())});
    }
  }
}

GRADE(ring_all_reduce, "lets all the links work at once", "order-in-a-ring", "[sim]") {
  install_devices({0, 1, 2, 3});
  const Devices devices{0, 1, 2, 3};
  const CheckedRing ring(answer(), devices, 20);
  for (const Collective collective : collectives) {
    const Links links = copies_on_links(ring, collective, RankArrays(devices, 120));
    for (std::size_t one = 0; one < links.size(); ++one) {
      for (const sim::Operation& copy : links[one]) {
        const auto overlaps = [&](const sim::Operation& other) {
          return simulator().could_overlap(copy.id, other.id);
        };
        for (std::size_t other = 0; other < links.size(); ++other) {
          expect(one == other || std::ranges::any_of(links[other], overlaps),
                 {.rule = "links-cannot-overlap",
                  .message = fmt::format("in {}, this copy from rank {} can never overlap a copy "
                                         "from rank {}",
                                         name_of_function(collective), one, other),
                  .why = "A rank needs only the previous step of the previous rank. A wait uses "
                         "the latest record of its event, which may be from the current step.",
                  .at = copy});
        }
      }
    }
  }
}

GRADE(ring_all_reduce, "refuses bad input", "project-a-ring-all-reduce") {
  using std::invalid_argument;
  const char* const invalid = "std::invalid_argument";
  use_device(0);
  expect_refused<invalid_argument>("Ring", invalid, "there is no device",
                                   [] { answer().make({}, 10); });
  for (const std::size_t ranks : {1, 3}) {
    Devices devices(ranks, on_simulator() ? 1 : 0);
    expect_refused<invalid_argument>("Ring", invalid, "scratch_count is 0",
                                     [&] { answer().make(devices, 0); });
    devices.back() = 99;
    expect_refused<CudaError>("Ring", "hostside::CudaError", "there is no device 99",
                              [&] { answer().make(devices, 10); });
    expect_current_device(0, "Ring");
  }
  expect_no_leaks("after the constructor threw");
  cudaGetLastError();

  for (const std::size_t ranks : {3, 1}) expect_bad_arrays_refused(answer(), ranks);
}

GRADE(ring_all_reduce, "reports each CUDA call that fails", "project-a-ring-all-reduce", "[sim]") {
  install_devices({0, 1, 2});
  const Devices devices{0, 1};
  const RankArrays arrays(devices, 8);
  arrays.queue_uploads();
  void* ring = nullptr;
  expect_each_failure_thrown(
      2, "Ring",
      [&] {
        ring = answer().make(devices, 4);
        answer().queue(ring, Collective::all_reduce, arrays.arrays(), arrays.count());
      },
      [&] { answer().drop(std::exchange(ring, nullptr)); });
}

}  // namespace hostside::grading::ring_all_reduce_grader
