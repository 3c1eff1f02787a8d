#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "common/course/selection.hpp"
#include "common/support/error.hpp"
#include "common/support/process_tree.hpp"
#include "common/tools/teacher/csv.hpp"
#include "common/tools/teacher/quota.hpp"
#include "common/tools/teacher/time_sharing.hpp"
#include "common/tools/teacher/worker_mark.hpp"

namespace hostside::cli {
namespace {

struct OneExercise {
  Exercise exercise{.lesson = "01_a", .file = "ring.cpp", .points = 2};
};

}  // namespace

TEST_CASE_METHOD(OneExercise, "a name stays one cell of text in the CSV") {
  const auto [name, cell] = GENERATE(table<std::string, std::string>({
      {"a, \"b\"", R"("a, ""b""")"},
      {"=1+1", R"("'=1+1")"},
      {"'=1+1", R"("''=1+1")"},
      {" +1", R"("' +1")"},
      {"-1", R"("'-1")"},
      {"@a", R"("'@a")"},
      {"＝1", R"("'＝1")"},
      {"\t=1\r\n2", R"("\x09=1\x0D\x0A2")"},
      {"é学\xE5\xAD\xFF", R"("é学\xE5\xAD\xFF")"},
      {"\\xFF", R"("\x5CxFF")"},
  }));
  const Mark mark = zero_mark(exercise, Status::failed, Rule::crash, "said \"a\",\xFF\r\n=b");
  const Strings lines = split_lines(gradebook_csv({exercise}, {{name, {mark}}}));
  REQUIRE(lines.size() == 2);
  CHECK(lines[0].starts_with("\uFEFFsubmission,"));
  CHECK(lines[1] == cell + ",0,2,0,failed,\"01_a/ring: said \"\"a\"\",\uFFFD\uFFFD\"\r");
}

TEST_CASE_METHOD(OneExercise, "a worker's mark is taken only if it is possible") {
  Mark mark = zero_mark(exercise, Status::failed, Rule::crash, "message");
  for (const int points : {-1, 0, 2, 3}) {
    mark.score.points = points;
    CHECK(decode_mark(encode_mark(mark), exercise).has_value() == (points == 0 || points == 2));
  }
  mark.score.points = 0;
  CHECK_FALSE(decode_mark(encode_mark(mark), {.lesson = "01_a", .file = "b.cpp", .points = 2}));
  CHECK_FALSE(decode_mark("{}", exercise));
}

TEST_CASE("an assignment may list lessons and exercises") {
  const Exercises all = {{.lesson = "01_a", .file = "x.cpp"},
                         {.lesson = "02_b", .file = "y.cpp"},
                         {.lesson = "02_b", .file = "z.cpp"}};
  const Exercises chosen = select_several(all, "z, 1,x");
  REQUIRE(chosen.size() == 2);
  CHECK(chosen[0].id() == "01_a/x");
  CHECK(chosen[1].id() == "02_b/z");
  CHECK_THROWS_AS(select_several(all, "1,,z"), SetupError);
}

TEST_CASE("each job gets a share of the time, and one that was stopped gets the rest") {
  using std::chrono::hours;
  const Deadline start = Deadline::clock::now();
  std::vector<std::pair<std::size_t, long>> calls;  // the job, and its deadline in hours
  share_time(4, 1, start + hours(12), [&](std::size_t i, Deadline deadline) {
    calls.emplace_back(i, std::chrono::round<hours>(deadline - start).count());
    return i != 1;
  });
  CHECK(calls == decltype(calls){{0, 3}, {1, 4}, {2, 6}, {3, 12}, {1, 12}});
}

TEST_CASE("a quota counts what a program's children take") {
  const auto [quota, script, rule] = GENERATE(table<Quota, std::string, std::string>({
      {Quota{.seconds = 0.2}, "sleep 600", "timeout"},
      {Quota{.resident_bytes = 64 * mebibyte}, "head -c 100M /dev/zero | tail -c 100M | sleep 600",
       "memory-limit"},
      {Quota{.threads = 4}, "for i in 1 2 3 4; do sleep 600 & done", "process-limit"},
      {Quota{.output_bytes = mebibyte}, "yes", "endless-output"},
      {Quota{.disk_bytes = mebibyte}, "mkdir a; truncate -s 600K a/1 a/2", "disk-limit"},
  }));
  const ScratchFolder scratch(fs::temp_directory_path());
  const QuotaOutcome outcome = run_within(
      quota, {.arguments = {"sh", "-c", script + "; sleep 600"}, .folder = scratch.path()});
  REQUIRE(outcome.overrun);
  CHECK(entry_of(outcome.overrun->rule).name == rule);
}

TEST_CASE("an overrun also ends a child that left its process group") {
  const ScratchFolder scratch(fs::temp_directory_path());
  const QuotaOutcome outcome =
      run_within({.output_bytes = 1000},
                 {.arguments = {"sh", "-c", "setsid sh -c 'echo $$; yes; exec sleep 600' & wait"},
                  .folder = scratch.path()});
  REQUIRE(outcome.overrun);
  const std::vector<TreeProcess> left = process_tree(std::stoi(outcome.output), 1);
  CHECK((left.empty() || left.front().has_ended));
}

}  // namespace hostside::cli
