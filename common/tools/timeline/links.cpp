#include "common/tools/timeline/links.hpp"

#include <algorithm>
#include <set>

namespace hostside::cli {
namespace {

class LinkFinder {
 public:
  LinkFinder(const Trace& trace, const std::vector<Row>& rows, const Lanes& lanes)
      : trace_(trace), rows_(rows), lanes_(lanes) {}

  void add_pending_work() {
    std::map<std::size_t, std::size_t> newest;  // a link, by lane
    for (const auto& [id, work] : trace_.work) {
      const auto start = point_of_work(id);
      if (!start || work.is_marker()) continue;
      const LanePoint end{start->lane, row_of_step(rows_, work.awaited_in)};
      if (end.row == start->row) continue;
      const Link bar{Link::Kind::pending, *start, end, is_hidden(work.awaited_in)};
      if (newest.contains(end.lane) && links_[newest[end.lane]].to.row > start->row) {
        Link& joined = links_[newest[end.lane]];
        if (end.row > joined.to.row) joined = {bar.kind, joined.from, end, bar.ends_above};
      } else {
        newest[end.lane] = links_.size();
        links_.push_back(bar);
      }
    }
  }

  void add_step(std::size_t row) {
    const Trace::Step& step = trace_.steps[rows_[row].first];
    const LanePoint host{*lanes_.of_thread(step.thread), row};
    const LanePoint began{host.lane, row_of_step(rows_, step.first_step)};
    if (step.never_returned) {
      links_.push_back({Link::Kind::blocked, began, {host.lane, rows_.size()}});
    } else if (step.blocks) {
      links_.push_back({Link::Kind::blocked, began, host});
    } else if (step.kind == Trace::Step::Kind::call && began.row < row) {
      links_.push_back({Link::Kind::in_call, began, host});
    }
    if (step.work != 0) add_work(step, host);
    for (const int id : step.awaited) {
      auto from = point_of_work(id);
      if (!from) continue;
      // A wait for all that a stream holds starts where the stream's bar ends.
      if (!is_pending_after({from->lane, row})) from->row = row;
      links_.push_back({Link::Kind::awaited, *from, host});
    }
  }

  void add_race(const Remark& remark) {
    links_.push_back(
        {Link::Kind::race, point_of_step(remark.steps.front()), point_of_step(remark.steps[1])});
  }

  void add_range(const Trace::Range& range) {
    const std::size_t first = row_of_step(rows_, range.start);
    const std::size_t last = row_of_step(rows_, range.end);
    const auto lane = lanes_.of_thread(trace_.steps[range.start].thread);
    if (!lane || first == last || is_hidden(range.start)) return;
    links_.push_back({Link::Kind::range, {*lane, first}, {*lane, last}});
  }

  std::vector<Link> take() { return std::move(links_); }

 private:
  bool is_hidden(std::size_t step) const {
    const std::size_t row = row_of_step(rows_, step);
    return row == rows_.size() || rows_[row].first > step;
  }

  std::optional<LanePoint> point_of_work(int id) const {
    const auto lane = lanes_.of_work(id);
    if (!lane || is_hidden(trace_.work.at(id).step)) return std::nullopt;
    return LanePoint{*lane, row_of_step(rows_, trace_.work.at(id).step)};
  }

  LanePoint point_of_step(std::size_t index) const {
    const Trace::Step& step = trace_.steps[index];
    if (step.work != 0) return *point_of_work(step.work);
    return {*lanes_.of_thread(step.thread), row_of_step(rows_, index)};
  }

  bool is_pending_after(const LanePoint& point) const {
    return std::ranges::any_of(links_, [&](const Link& link) {
      return link.kind == Link::Kind::pending && link.from.lane == point.lane &&
             link.from.row <= point.row && link.to.row > point.row;
    });
  }

  /// Whether something else that `work` follows already follows `earlier`.
  bool follows_anyway(const Trace::Work& work, int earlier) const {
    std::set<int> seen;
    for (std::vector<int> left = work.after; !left.empty();) {
      const int id = left.back();
      left.pop_back();
      if (id <= earlier || !seen.insert(id).second) continue;
      const std::vector<int>& after = trace_.work.at(id).after;
      if (std::ranges::count(after, earlier) > 0) return true;
      left.insert(left.end(), after.begin(), after.end());
    }
    return false;
  }

  void add_work(const Trace::Step& step, const LanePoint& host) {
    const Trace::Work& work = trace_.work.at(step.work);
    const LanePoint here = *point_of_work(step.work);
    // A call may wait before it queues its work. A graph's nodes are queued with the graph.
    if (step.kind == Trace::Step::Kind::call || (work.stream != 0 && !work.is_marker())) {
      links_.push_back({Link::Kind::queues, host, here});
    }
    for (const int earlier : work.after) {
      const auto from = point_of_work(earlier);
      if (!from || from->lane == here.lane) continue;
      if (work.kind == sim::TracedWork::event_wait && work.stream != 0 &&
          earlier == work.after.back()) {
        links_.push_back({Link::Kind::event, *from, here});
      } else if (trace_.work.at(earlier).awaited_in >= work.step &&
                 !follows_anyway(work, earlier)) {
        links_.push_back({Link::Kind::implied, *from, here});
      }
    }
  }

  const Trace& trace_;
  const std::vector<Row>& rows_;
  const Lanes& lanes_;
  std::vector<Link> links_;
};

}  // namespace

std::size_t row_of_step(const std::vector<Row>& rows, std::size_t step) {
  return std::ranges::upper_bound(rows, step, {}, &Row::end) - rows.begin();
}

std::vector<Link> find_links(const AnnotatedTrace& run, const std::vector<Row>& rows,
                             const Lanes& lanes) {
  LinkFinder finder(run.trace(), rows, lanes);
  finder.add_pending_work();
  for (const auto& [id, range] : run.trace().ranges) finder.add_range(range);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].kind == Row::Kind::step) finder.add_step(row);
  }
  for (const Remark& remark : run.remarks()) {
    if (remark.is_race) finder.add_race(remark);
  }
  return finder.take();
}

}  // namespace hostside::cli
