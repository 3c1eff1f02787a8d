#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse, "with no GPU, auto is the simulator and gpu is a set-up error") {
  const Run automatic = run({"grade", "add_up", "--solutions"});
  CHECK(automatic.out == "PASSED 91_host/add_up  (3 tests)\n");
  const Run gpu = run({"grade", "add_up", "--solutions", "--backend", "gpu"});
  CHECK(gpu.status == 2);
  CHECK_THAT(gpu.err, ContainsSubstring("found none"));
}

TEST_CASE_METHOD(FixtureCourse, "the simulator does not see CUDA_VISIBLE_DEVICES") {
  environment["CUDA_VISIBLE_DEVICES"] = "";
  answer_with(R"(if (getenv("CUDA_VISIBLE_DEVICES")) return -1;)");
  CHECK(run({"grade", "add_up"}).status == 0);
}

TEST_CASE_METHOD(FixtureCourse, "auto confirms a pass on the GPU") {
  environment["FAKE_GPU"] = "1";
  SECTION("which agrees") {
    solve(add_up);
    CHECK(run({"grade", "add_up"}).out ==
          "PASSED 91_host/add_up  (3 tests, confirmed on the GPU)\n");
    CHECK(run({"grade", "add_up", "--json"}).exercise()["findings"].empty());
  }
  SECTION("which disagrees") {
    answer_with(R"(if (*getenv("HOSTSIDE_BACKEND") == 'g') return -1;)");
    const Run result = run({"grade", "add_up"});
    CHECK(result.status == 1);
    CHECK_THAT(result.out,
               ContainsSubstring("failed on your GPU") && ContainsSubstring("--backend gpu"));
  }
  SECTION("which never sees a failure") {
    answer_with(R"(if (*getenv("HOSTSIDE_BACKEND") == 'g') abort(); return -1;)");
    CHECK(run({"grade", "add_up", "--json"}).exercise()["status"] == "failed");
  }
}

TEST_CASE_METHOD(FixtureCourse, "an old card leaves the grading to the simulator") {
  environment["FAKE_GPU"] = environment["FAKE_GPU_IS_OLD"] = "1";
  answer_with(R"(if (*getenv("HOSTSIDE_BACKEND") == 'g') return -1;)");
  CHECK(run({"grade", "add_up"}).out == "PASSED 91_host/add_up  (3 tests)\n");
  const Run gpu = run({"grade", "add_up", "--backend", "gpu"});
  CHECK(gpu.status == 2);
  CHECK_THAT(gpu.err, ContainsSubstring("older than compute capability 7.5"));
}

TEST_CASE_METHOD(FixtureCourse, "what the GPU cannot check is shown, and finishes nothing") {
  environment["FAKE_GPU"] = "1";
  solve(add_up);
  const Run result = run({"grade", "add_up", "--backend", "gpu", "--json"});
  CHECK(result.status == 0);
  CHECK(result.json()["backend"] == "gpu");
  const nlohmann::json findings = result.exercise()["findings"];
  REQUIRE(findings.size() == 2);
  CHECK(findings[0]["message"] == "adds no values");
  for (const nlohmann::json& finding : findings) CHECK(finding["rule"] == "not-checked-on-gpu");
  CHECK_THAT(run({"grade", "add_up", "--backend", "gpu"}).out,
             ContainsSubstring("(2 tests on the GPU)"));
  CHECK(run({"list", "--json"}).exercise()["status"] == "not_graded");
}

TEST_CASE_METHOD(FixtureCourse, "verify keeps wrong answers off the GPU") {
  environment["FAKE_GPU"] = "1";
  const Run result = run({"verify", "add_up", "--backend", "gpu"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out,
             ContainsSubstring("2 answers as expected") && !ContainsSubstring("starter"));
}

}  // namespace hostside::cli
