#include <fmt/format.h>

#include <algorithm>

#include "common/support/watchdog.hpp"
#include "common/tools/timeline/html.hpp"
#include "common/tools/timeline/trace.hpp"
#include "tests/cli/end_to_end/fixture_course.hpp"
#include "tests/cli/end_to_end/timeline_page.hpp"

namespace hostside::cli {
namespace {

/// Shared, so that the program is compiled once.
const FixtureCourse& story_course() {
  static const FixtureCourse course;
  return course;
}

TimelinePage drawn_story(const std::string& name, int status) {
  const Run result =
      story_course().run({"run", "programs/stories.cpp", "--timeline", "out.html", "--", name});
  CHECK(result.status == status);
  CHECK(result.out.empty());
  return TimelinePage{story_course().read("out.html")}.after("<main>");
}

/// Matches a row that gives the number and the text of the line with this label.
auto row_at(const std::string& label) {
  const Strings lines = split_lines(story_course().read("programs/stories.cpp"));
  const std::string comment = "// [" + label + "]";
  const auto line =
      std::ranges::find_if(lines, [&](const auto& text) { return text.ends_with(comment); });
  return ContainsSubstring(
      fmt::format(" {} {}", line - lines.begin() + 1, markup_text(trim(*line))));
}

}  // namespace

TEST_CASE("a timeline has a lane for each stream, and an arrow for each wait") {
  const TimelinePage page = drawn_story("ordered", 0);
  CHECK(page.lanes() == Strings{"main the main thread", "S1 legacy", "S2 blocking", "S3 blocking"});
  CHECK(page.red_rows().empty());
  CHECK(page.arrows("event") == 1);
  // The legacy stream follows both, but one arrow says it all.
  CHECK(page.arrows("implied") == 1);
  CHECK(page.arrows("awaited") > 0);
  CHECK(page.rows_with("cudaDeviceSynchronize host waits") == 1);
}

TEST_CASE("a timeline shows a call that waits, and only then queues its work") {
  const TimelinePage page = drawn_story("pageable", 0);
  CHECK(page.rows_with("copy 4194304 B, pageable to device") == 1);
  CHECK(page.arrows("queues") == 2);
}

TEST_CASE("a timeline shows two streams' unordered pair in red, with the finding") {
  const TimelinePage page = drawn_story("unordered", 3);
  REQUIRE(page.red_rows().size() == 2);
  CHECK_THAT(page.red_rows()[0], row_at("one"));
  CHECK_THAT(page.red_rows()[1], row_at("other"));
  CHECK(page.arrows("race") == 1);
  CHECK(page.arrows("event") == 0);
  CHECK(page.rows_with("the event has no record") == 1);
  CHECK_THAT(page.remark(), ContainsSubstring("does not wait for a memset that writes it"));
}

TEST_CASE("a timeline folds a loop, but for the one round that went wrong") {
  const TimelinePage page = drawn_story("late-race", 3);
  REQUIRE(page.red_rows().size() == 2);
  CHECK_THAT(page.red_rows()[0], row_at("copy"));
  CHECK_THAT(page.red_rows()[0], ContainsSubstring("8 B, pinned to device"));
  CHECK_THAT(page.red_rows()[1], row_at("write"));
  CHECK(page.rows_with("the 3 rows above, 498 more times") == 1);
  CHECK(page.rows().size() < 40);
}

TEST_CASE("a timeline marks the first write that spoils a copy") {
  const int slots = GENERATE(1, 2);
  const TimelinePage page = drawn_story(slots == 1 ? "one-slot" : "two-slots", 3);
  const Strings red = page.red_rows();
  REQUIRE(red.size() == 2);
  CHECK_THAT(red[0], row_at("upload"));
  CHECK_THAT(red[1], row_at("refill"));
  CHECK(page.before("stripe yours red").rows_with("cudaMemsetAsync") == 1);
  const TimelinePage above{page.html.substr(0, page.html.rfind("stripe yours red"))};
  CHECK_THAT(above.rows().back(), ContainsSubstring(fmt::format("{} B", 100 + slots)));
}

TEST_CASE("a timeline follows each thread's context stack, and names errors") {
  const TimelinePage page = drawn_story("contexts", 0);
  CHECK(page.lanes() == Strings{"main the main thread", "T1 a host thread", "T2 a host thread"});
  CHECK(page.rows_with("[push] T2's stack primary 1 primary 0") == 1);
  CHECK(page.rows_with("cudaSetDevice cudaErrorInvalidDevice there is no device 7") == 1);
}

TEST_CASE("a timeline tells capture from launch, and gives a graph's branch a lane") {
  const TimelinePage page = drawn_story("graph", 0);
  CHECK(page.rows_with("cudaMemsetAsync captured") == 2);
  CHECK(page.rows_with("from the graph") == 2);
  CHECK(page.lanes().back() == "G1 graph branch");
  CHECK(page.arrows("implied") == 2);
}

TEST_CASE("a timeline stays short, whatever the program does") {
  CHECK(drawn_story("polls", 0).rows_with("cudaStreamQuery not ready") == 1);
  CHECK(drawn_story("forks", 3).rows_with("cuCtxSynchronize") == 0);

  const TimelinePage crowd = drawn_story("crowd", 0);
  CHECK(crowd.lanes().back() == "more all further streams");
  CHECK(crowd.rows().size() < 250);
  CHECK(crowd.rows_with("steps left out") == 1);
  CHECK_THAT(crowd.rows().back(), ContainsSubstring("cudaDeviceReset"));
}

TEST_CASE("a timeline is drawn up to a deadlock or a crash") {
  const TimelinePage deadlock = drawn_story("deadlock", 3);
  REQUIRE(deadlock.red_rows().size() == 2);
  CHECK_THAT(deadlock.red_rows()[0], row_at("hold"));
  CHECK_THAT(deadlock.red_rows()[1], row_at("wait"));
  CHECK_THAT(deadlock.red_rows()[1], ContainsSubstring("never returned"));

  const TimelinePage crash = drawn_story("crash", 139);
  CHECK_THAT(crash.rows().back(), ContainsSubstring("cudaEventCreate"));
  CHECK_THAT(crash.remark(), ContainsSubstring("host code read or wrote device memory") &&
                                 ContainsSubstring("// [crash]"));
}

TEST_CASE("a timeline's trace has the pair that a grader compared just before a mistake") {
  Command command = story_course().command({"run", "programs/stories.cpp", "--", "compares"}, "");
  command.environment["HOSTSIDE_TRACE"] = story_course().path("trace");
  REQUIRE(run_program(command).succeeded());
  const Trace trace = parse_trace(story_course().read("trace"));
  REQUIRE(trace.discoveries.size() == 2);
  const std::size_t first = trace.work.begin()->second.step;
  CHECK(trace.discoveries.begin()->second.pair == std::vector{first, first + 1});
  CHECK(trace.discoveries.begin()->second.is_unordered);
  CHECK(trace.discoveries.rbegin()->second.pair.empty());
  CHECK(trace.steps[first].thread == trace.steps.front().thread);
}

TEST_CASE_METHOD(FixtureCourse, "a program's name, source and arguments stay text in a timeline") {
  write("<u>&.cpp",
        "#include <cuda.h>\nint main() { return cuInit(0) + 5; }  // \"></p><script>\xff");
  const Run result = run({"timeline", "<u>&.cpp", "--", "<img src=x>"});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, ContainsSubstring("my%20course/build/timeline/%3Cu%3E%26.html"));
  const std::string html = read("build/timeline/<u>&.html");
  CHECK_THAT(html, ContainsSubstring("<h1>&lt;u&gt;&amp;.cpp</h1>") &&
                       ContainsSubstring("&quot;&gt;&lt;/p&gt;&lt;script&gt;") &&
                       ContainsSubstring("&lt;img src=x&gt;") &&
                       ContainsSubstring("order, not speed"));
  for (const char* never : {"<u>", "<script", "<img", "\xff", "://", "url("}) {
    CHECK_THAT(html, !ContainsSubstring(never));
  }
}

TEST_CASE_METHOD(FixtureCourse, "timeline refuses what it cannot do, and writes over no source") {
  const auto refusal = [&](const Strings& arguments) {
    const Run result = run(arguments);
    CHECK(result.status == 2);
    return result.err;
  };
  const std::string before = read(add_up);
  CHECK_THAT(refusal({"run", "--timeline", add_up, "programs/stories.cpp"}),
             ContainsSubstring("ends in .html"));
  CHECK_THAT(refusal({"timeline", "-o", add_up}), ContainsSubstring("ends in .html"));
  CHECK(read(add_up) == before);
  CHECK_THAT(refusal({"run", "programs/stories.cpp", "--timeline", "a.html", "--backend", "gpu"}),
             ContainsSubstring("Only the simulator"));
  CHECK_THAT(refusal({"timeline", "absent.cu"}), ContainsSubstring("There is no file"));
  CHECK_THAT(refusal({"timeline", "add_up", "--", "1"}), ContainsSubstring("not for an exercise"));
  CHECK_THAT(refusal({"timeline", "programs/stories.cpp", "--solutions"}),
             ContainsSubstring("not for a program"));
}

}  // namespace hostside::cli
