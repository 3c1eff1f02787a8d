#include "common/tools/timeline/lanes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

namespace hostside::cli {
namespace {

constexpr std::size_t most_thread_lanes = 9;
constexpr std::size_t most_stream_lanes = 10;

template <typename Map>
std::optional<typename Map::mapped_type> look_up(const Map& map, int key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Lanes::Lanes(const Trace& trace, const std::vector<Row>& rows) {
  find_tracks(trace);
  std::vector<int> threads;
  std::vector<int> tracks;
  bool is_of_an_exercise = false;
  for (const Row& row : rows) {
    if (row.kind == Row::Kind::function) is_of_an_exercise = true;
    if (row.kind != Row::Kind::step) continue;
    const Trace::Step& step = trace.steps[row.first];
    if (std::ranges::count(threads, step.thread) == 0) threads.push_back(step.thread);
    if (step.work == 0) continue;
    const int track = track_of_work_.at(step.work);
    if (std::ranges::count(tracks, track) == 0) tracks.push_back(track);
  }
  // As they appear, since which thread reached the driver first differs from run to run.
  std::ranges::stable_partition(threads, [](int thread) { return thread == 0; });
  add_threads(trace, threads);
  // A program's streams stand in the order of their making. An exercise's stand as they appear, so
  // that both sides name them alike. Branches come last.
  if (!is_of_an_exercise) std::ranges::sort(tracks, {}, [](int track) { return std::abs(track); });
  std::ranges::stable_partition(tracks, [](int track) { return track > 0; });
  add_tracks(trace, tracks);
}

/// A graph's node goes on where one that it follows left off, or else opens a branch.
void Lanes::find_tracks(const Trace& trace) {
  std::map<int, int> newest;  // by track
  int branches = 0;
  for (const auto& [id, work] : trace.work) {
    int track = work.stream;
    if (track != 0) branches = 0;
    for (const int earlier : work.after) {
      const int candidate = track_of_work_[earlier];
      if (track == 0 && newest[candidate] == earlier) track = candidate;
    }
    if (track == 0) track = -++branches;
    track_of_work_[id] = track;
    newest[track] = id;
  }
}

void Lanes::add_threads(const Trace& trace, const std::vector<int>& threads) {
  int others = 0;
  for (const int thread : threads) {
    const std::string role = look_up(trace.threads, thread).value_or("");
    if (lanes_.size() == most_thread_lanes) {
      lanes_.back() = {"more", "all further host threads"};
    } else if (thread == 0) {
      lanes_.push_back({"main", "the main thread"});
    } else if (role == "host-functions") {
      lanes_.push_back({"fn", "the driver's thread for host functions"});
    } else {
      lanes_.push_back({fmt::format("T{}", ++others), "a host thread"});
    }
    lane_of_thread_[thread] = lanes_.size() - 1;
  }
  host_count_ = lanes_.size();
}

void Lanes::add_tracks(const Trace& trace, const std::vector<int>& tracks) {
  for (const int track : tracks) {
    const std::size_t count = lanes_.size() - host_count_;
    const auto stream = look_up(trace.streams, track);
    if (count == most_stream_lanes) {
      lanes_.back() = {"more", "all further streams"};
    } else if (stream) {
      lanes_.push_back({fmt::format("S{}", count + 1), stream->kind, stream->context});
    } else {
      lanes_.push_back({fmt::format("G{}", -track), "graph branch"});
    }
    lane_of_track_[track] = lanes_.size() - 1;
  }
}

std::optional<std::size_t> Lanes::of_thread(int thread) const {
  return look_up(lane_of_thread_, thread);
}

std::optional<std::size_t> Lanes::of_work(int id) const {
  return look_up(lane_of_track_, track_of_work_.at(id));
}

}  // namespace hostside::cli
