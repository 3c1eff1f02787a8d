#include "tests/cli/end_to_end/fixture_course.hpp"

namespace hostside::cli {

TEST_CASE_METHOD(FixtureCourse, "run compiles in the standard that --std names") {
  write("year.cpp", "int main() { return __cplusplus / 100 % 100; }");
  CHECK(run({"run", "year.cpp"}).status == 20);
  CHECK(run({"run", "year.cpp", "--std", "14"}).status == 14);
  CHECK(run({"run", "year.cpp", "--std=c++17"}).status == 17);
  CHECK_THAT(run({"run", "year.cpp", "--std", "18"}).err, ContainsSubstring("--std takes one of"));
}

TEST_CASE_METHOD(FixtureCourse, "run compiles for the machine's card only to run on that card") {
  nlohmann::json recipe = nlohmann::json::parse(read("build/recipe.json"));
  for (const char* command : {"compile_cu", "optimised_compile_cu"}) {
    recipe[command].push_back("-gencode=arch=compute_75,code=sm_75");
  }
  write("build/recipe.json", recipe.dump());
  environment["FAKE_GPU"] = "1";

  write("newer.cu", R"(__global__ void sum(unsigned* total) { *total = __reduce_add_sync(~0U, 1U); }
int main() {})");
  CHECK(run({"run", "newer.cu", "--arch", "80"}).status == 0);
  CHECK(run({"run", "newer.cu", "--arch", "80", "--backend", "gpu"}).status == 2);

  write("apart.cu", R"(__device__ void elsewhere();
__global__ void call() { elsewhere(); }
int main() { call<<<1, 1>>>(); cudaDeviceSynchronize(); })");
  for (const auto& [backend, status] : {std::pair{"sim", 3}, std::pair{"gpu", 2}}) {
    const Run result = run({"run", "apart.cu", "--backend", backend});
    CHECK(result.status == status);
    CHECK_THAT(result.err, ContainsSubstring("(-rdc=true)"));
  }
}

TEST_CASE_METHOD(FixtureCourse, "run tries C++17 on a file that is not C++20, unless told not to") {
  write("old.cpp", "int main() { const int requires = 5; return requires; }");
  const Run result = run({"run", "old.cpp"});
  CHECK(result.status == 5);
  CHECK_THAT(result.err, ContainsSubstring("compiled as C++17"));
  CHECK(run({"run", "old.cpp", "--std", "20"}).status == 2);
}

TEST_CASE_METHOD(FixtureCourse, "run links libraries, and notices when one changes") {
  environment["CXX"] = nlohmann::json::parse(read("build/recipe.json"))["compile_cpp"][0];
  write("use.cpp", "int value(); int main() { return value(); }");
  const auto make = [&](const std::string& value, const std::string& command) {
    write("my libs/value.cpp", "int value() { return " + value + "; }");
    shell("cd 'my libs'; \"$CXX\" -fPIC -c value.cpp; " + command);
    return run({"run", "use.cpp", "-lvalue", "-L", "my libs", "-lm", "-lcuda", "-lcudart"}).status;
  };
  const std::string archive = R"sh("$("$CXX" -print-prog-name=ar)" rcs libvalue.a value.o)sh";
  CHECK(make("10", archive) == 10);
  CHECK(make("11", archive) == 11);
  CHECK(make("12", "\"$CXX\" -shared -Wl,-soname,libvalue.so value.o -o libvalue.so") == 12);

  CHECK_THAT(run({"run", "use.cpp", "-labsent"}).err, ContainsSubstring("cannot find -labsent"));
  CHECK_THAT(run({"run", "use.cpp", "-lcufft_absent"}).err, ContainsSubstring("uses cuFFT"));
  CHECK_THAT(run({"run", "use.cpp", "-L", "absent"}).err, ContainsSubstring("no folder 'absent'"));
}

}  // namespace hostside::cli
