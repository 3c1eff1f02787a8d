#include "common/tools/timeline/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/support/text.hpp"
#include "common/tools/timeline/captions.hpp"
#include "common/tools/timeline/html.hpp"
#include "common/tools/timeline/links.hpp"

namespace hostside::cli {
namespace {

/// The grid's first row is the heading, and its first column the captions. Each place has
/// two grid rows, the second for remarks. Each lane has two columns, so a grid line runs down it.
int grid_row_at(std::size_t place) { return 2 + 2 * static_cast<int>(place); }
int grid_middle(std::size_t lane) { return 3 + 2 * static_cast<int>(lane); }

std::string grid_area(int top, int left, int bottom, int right) {
  return attribute("style", fmt::format("grid-area:{}/{}/{}/{}", top, left, bottom, right));
}

std::string across_lane(std::size_t lane, int top, int bottom) {
  return grid_area(top, grid_middle(lane) - 1, bottom, grid_middle(lane) + 1);
}

class Drawing {
 public:
  Drawing(const AnnotatedTrace& run, const Rows& rows, std::string anchor)
      : run_(run), rows_(rows), anchor_(std::move(anchor)) {}

  std::string html() {
    std::string body = heading();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      body += row_html(row) + remarks_below(row) + '\n';
    }
    body += remarks_below(rows_.size());
    for (const Link& link : find_links(run_, rows_, lanes_)) body += link_html(link) + '\n';

    const std::size_t hosts = lanes_.host_count();
    const std::size_t streams = lanes_.all().size() - hosts;
    const auto columns = [](std::size_t lanes, const char* width) {
      return lanes == 0 ? "" : fmt::format(" repeat({},calc(var({})/2))", 2 * lanes, width);
    };
    return element(
        "div", "drawing", body,
        attribute("style",
                  fmt::format("--hosts:{};--streams:{};grid-template-columns:"
                              "minmax(0,1fr){}{}",
                              std::max<std::size_t>(hosts, 1), std::max<std::size_t>(streams, 1),
                              columns(hosts, "--host"), columns(streams, "--stream"))));
  }

 private:
  int grid_row(std::size_t row) const {
    if (row < rows_.size()) return grid_row_at(rows_[row].place);
    return grid_row_at(rows_.empty() ? 0 : rows_.back().place + 1);
  }

  /// The grid line below the last step.
  int last_line() const { return grid_row(rows_.size()) - 1; }

  std::string heading() {
    std::string html = element("div", "heading", "order ↓", grid_area(1, 1, 2, -1));
    for (std::size_t i = 0; i < lanes_.all().size(); ++i) {
      const Lanes::Lane& lane = lanes_.all()[i];
      const std::string side = i < lanes_.host_count() ? "host" : "stream";
      html += element("div", "lane " + side, captions_.of_lane(lane),
                      across_lane(i, 1, 2) + attribute("title", lane.kind));
      html += element("i", "rail " + side, "", across_lane(i, 2, last_line()));
    }
    return html + '\n';
  }

  std::string row_html(std::size_t index) {
    const Row& row = rows_[index];
    const int top = grid_row(index);
    std::string look = " fold";
    std::string id;
    std::string marks;
    if (row.kind == Row::Kind::function) look = " function";
    if (row.kind == Row::Kind::difference) {
      look = " difference";
      id = attribute("id", anchor_ + "-difference");
    }
    if (row.kind == Row::Kind::step) {
      const Trace::Step& step = run_.trace().steps[row.first];
      look = run_.author_of(step).kind == Author::Kind::user ? " yours" : " grader";
      if (run_.is_marked(row.first)) look += " red";
      marks = marks_of(step, look, top);
      if (step.blocks || step.work != 0 || !step.awaited.empty()) look += " deep";
    }
    return element("i", "stripe" + look, "", grid_area(top, 1, top + 1, -1)) +
           element("div", "caption" + look, captions_.of_row(row),
                   grid_area(top, 1, top + 1, 2) + id) +
           marks;
  }

  std::string marks_of(const Trace::Step& step, const std::string& look, int top) const {
    if (step.is_annotation()) {
      return element("i", "dot range", "",
                     across_lane(*lanes_.of_thread(step.thread), top, top + 1));
    }
    std::string html;
    if (step.kind != Trace::Step::Kind::rest_of_call || step.work == 0) {
      html = element("i", (step.is_access() ? "dot access" : "dot") + look, "",
                     across_lane(*lanes_.of_thread(step.thread), top, top + 1));
    }
    if (step.work == 0) return html;
    const Trace::Work& work = run_.trace().work.at(step.work);
    const std::string label = label_of_work(work);
    const std::string kind = work.kind == sim::TracedWork::kernel ? "kernel" : work.name;
    return html + element("div", "work " + replace_all(kind, " ", "-") + look,
                          element("span", "", markup_text(label)),
                          across_lane(*lanes_.of_work(step.work), top, top + 1) +
                              attribute("title", trim(label + ' ' + work.detail)));
  }

  std::string remarks_below(std::size_t row) const {
    std::string html;
    for (std::size_t i = 0; i < run_.remarks().size(); ++i) {
      const Remark& remark = run_.remarks()[i];
      const bool comes_last = remark.ends_run || remark.steps.empty();
      if (row != (comes_last ? rows_.size() : row_of_step(rows_, remark.steps.back()))) continue;
      html += element("div", "remark", remark_html(remark),
                      attribute("id", fmt::format("{}-{}", anchor_, i)));
    }
    if (html.empty()) return {};
    // Below the last step, they stand beside several rows of the other side and need no gap there.
    const int top = grid_row(row) + 1;
    return element("div", "remarks", html,
                   grid_area(top, 1, top + (row == rows_.size() ? 20 : 1), -1));
  }

  /// Whether a box is drawn there, so that an arrow has to stop short.
  bool has_box(const LanePoint& point) const {
    const Row& row = rows_[point.row];
    const int id = run_.trace().steps[row.first].work;
    return row.kind == Row::Kind::step && id != 0 && lanes_.of_work(id) == point.lane &&
           !run_.trace().work.at(id).is_marker();
  }

  std::string link_html(const Link& link) const {
    constexpr std::array names{"pending", "blocked", "in-call", "queues", "event",
                               "implied", "awaited", "race",    "range"};
    std::string classes = names.at(static_cast<std::size_t>(link.kind));
    const int top = grid_row(link.from.row);
    const bool is_level = link.from.row == link.to.row;
    const int bottom = is_level ? top + 1 : std::min(grid_row(link.to.row), last_line());
    if (is_level) classes += " level";
    if (link.from.lane == link.to.lane) {
      if (link.to.row == rows_.size()) {
        classes += " endless";
      } else if (link.ends_above) {
        classes += " ends-above";
      }
      return element("i", "bar " + classes, "", across_lane(link.from.lane, top, bottom));
    }
    const bool goes_left = link.to.lane < link.from.lane;
    if (goes_left) classes += " leftward";
    if (has_box(link.to)) classes += " to-box";
    const auto [left, right] = std::minmax(link.from.lane, link.to.lane);
    const char* curve = R"(<svg viewBox="0 0 9 9" preserveAspectRatio="none">)"
                        R"(<path d="M0 0C6 0 3 9 9 9"/></svg>)";
    return element("i", "arrow " + classes, is_level ? "" : curve,
                   grid_area(top, grid_middle(left), bottom, grid_middle(right)));
  }

  const AnnotatedTrace& run_;
  const Rows& rows_;
  std::string anchor_;
  Lanes lanes_{run_.trace(), rows_};
  Captions captions_{run_, lanes_, rows_};
};

}  // namespace

std::string draw(const AnnotatedTrace& run, const Rows& rows, const std::string& anchor) {
  return Drawing(run, rows, anchor).html();
}

std::size_t grid_height(std::size_t places) { return grid_row_at(places) + 1; }

}  // namespace hostside::cli
