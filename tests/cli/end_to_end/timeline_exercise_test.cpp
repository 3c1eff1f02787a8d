#include "tests/cli/end_to_end/fixture_course.hpp"
#include "tests/cli/end_to_end/timeline_page.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse, "timeline draws an answer beside the solution") {
  const Run result = run({"timeline", "lessons/92_device/fill.cu"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, ContainsSubstring("FAILED 92_device/fill") &&
                             ContainsSubstring("/build/timeline/92_device/fill.html\n"));
  const TimelinePage page{read("build/timeline/92_device/fill.html")};
  const TimelinePage yours = page.after(">Your code<").before(">The solution<");
  const TimelinePage solution = page.after(">The solution<");

  REQUIRE(yours.red_rows().size() == 1);
  CHECK_THAT(yours.red_rows()[0],
             ContainsSubstring("fill_kernel&lt;&lt;&lt;1, 32&gt;&gt;&gt; 6 void fill("));
  CHECK_THAT(yours.remark(), ContainsSubstring("out-of-bounds line 3"));
  CHECK(yours.texts("div", "caption yours").size() == 1);
  CHECK(yours.rows().front().starts_with("fill is called"));
  CHECK(page.rows_with("grader") == 0);
  CHECK_THAT(page.html, ContainsSubstring("Both sides show the same steps"));

  CHECK(solution.red_rows().empty());
  CHECK(solution.rows_with("fill_kernel") == 1);
  CHECK(solution.rows_with("void fill(") == 0);
  CHECK_FALSE(fs::exists(path(".course/progress.json")));

  solve("lessons/92_device/fill.cu");
  CHECK(run({"timeline", "92", "-o", "passed.html"}).status == 0);
  CHECK(TimelinePage{read("passed.html")}.after(">The solution<").rows_with("void fill(") == 1);
}

TEST_CASE_METHOD(FixtureCourse, "timeline shows each call of a function, but not its loops") {
  write(add_up, R"(#include <cuda_runtime_api.h>
void helper(int* pinned) { cudaStreamQuery(nullptr); *pinned = 1; }
void callback(void* pinned) { *static_cast<int*>(pinned) = 2; }
int add_up(const int*, int) {
  void* pinned = nullptr;
  cudaMallocHost(&pinned, 4);
  for (int i = 0; i < 2; ++i) helper(static_cast<int*>(pinned));
  for (int i = 0; i < 2; ++i) {
    cudaLaunchHostFunc(nullptr, callback, pinned);
    cudaDeviceSynchronize();
  }
  return cudaFreeHost(pinned);
})");
  CHECK(run({"timeline", "add_up", "-o", "out.html"}).status == 0);
  const TimelinePage page = TimelinePage{read("out.html")}.before("id=\"test-2\"");
  const TimelinePage yours = page.before(">The solution<");
  CHECK(yours.rows_with("add_up is called on main") == 1);
  CHECK(yours.rows_with("helper is called") == 0);
  CHECK(yours.rows_with("callback is called on fn") == 2);
  CHECK(yours.rows().front() == "The two sides first differ here.");
  CHECK(page.after(">The solution<").rows_with("This side has no more steps") == 1);
  CHECK_THAT(yours.html, ContainsSubstring(R"(href="#test-1-difference")") &&
                             ContainsSubstring(R"(id="test-1-difference")"));
}

TEST_CASE_METHOD(FixtureCourse, "timeline opens the first failing test of the first exercise") {
  answer_with(R"(if (count == 0) return puts("<i>none");)", "stdio.h");
  CHECK(run({"timeline"}).status == 0);
  const TimelinePage page{read("build/timeline/91_host/add_up.html")};
  CHECK(page.before("<details open>").texts("span", "status") == Strings{"passed"});
  CHECK(page.after("<details open>").texts("span", "status").front() == "failed");
  CHECK_THAT(page.html, ContainsSubstring("&lt;i&gt;none") && ContainsSubstring("no CUDA call"));
}

TEST_CASE_METHOD(FixtureCourse, "timeline says why an answer that does not compile has none") {
  answer_with("mistyped;");
  const Run result = run({"timeline", "add_up.cpp"});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, ContainsSubstring("add_up.cpp:3"));
  CHECK_THAT(result.err, ContainsSubstring("nothing to draw"));
  CHECK_THAT(TimelinePage{read("build/timeline/91_host/add_up.html")}.remark(),
             ContainsSubstring("line 3") && ContainsSubstring("mistyped"));
}

TEST_CASE_METHOD(FixtureCourse, "timeline draws an answer up to its time limit") {
  set_time_limit("1");
  answer_with("cuInit(0); for (;;) cuCtxSynchronize();", "cuda.h");
  CHECK(run({"timeline", "add_up"}).status == 0);
  const TimelinePage page{read("build/timeline/91_host/add_up.html")};
  CHECK(page.rows_with("cuInit 3") == 1);
  CHECK(page.rows_with("the row above") == 1);
  CHECK_THAT(page.remark(), ContainsSubstring("still running after 1 s"));
  CHECK_THAT(page.html, ContainsSubstring("not run after that"));
}

}  // namespace hostside::cli
