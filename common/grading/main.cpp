// The entry point of every lesson's grader; docs/grading.md describes its command line.

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_case_info.hpp>
#include <catch2/interfaces/catch_interfaces_registry_hub.hpp>
#include <catch2/interfaces/catch_interfaces_testcase.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "common/grading/report.hpp"

namespace {

using hostside::grading::json_array;
using hostside::grading::json_string;

std::vector<const Catch::TestCaseInfo*> tests_in_source_order() {
  std::vector<const Catch::TestCaseInfo*> tests;
  for (const auto& test : Catch::getRegistryHub().getTestCaseRegistry().getAllTests()) {
    tests.push_back(&test.getTestCaseInfo());
  }
  return tests;
}

std::vector<std::string> tags_of(const Catch::TestCaseInfo& test) {
  std::vector<std::string> tags;
  tags.reserve(test.tags.size());
  for (const Catch::Tag& tag : test.tags) tags.emplace_back(tag.original);
  return tags;
}

void list_tests() {
  int index = 0;
  for (const Catch::TestCaseInfo* test : tests_in_source_order()) {
    std::string settings;
    std::vector<std::string> plain_tags;
    for (const std::string& tag : tags_of(*test)) {
      const std::size_t equals = tag.find('=');
      if (equals == std::string::npos) {
        plain_tags.push_back(json_string(tag));
      } else {
        settings +=
            json_string(tag.substr(0, equals)) + ':' + json_string(tag.substr(equals + 1)) + ',';
      }
    }
    fmt::print("{{\"index\":{},{}\"name\":{},\"tags\":{}}}\n", index++, settings,
               json_string(test->name), json_array(plain_tags));
  }
}

/// A Catch2 test specification for this test alone: two exercises may use the same title.
std::string specification_of(const Catch::TestCaseInfo& test) {
  std::string specification;
  for (const std::string& tag : tags_of(test)) specification += '[' + tag + ']';
  for (const char letter : test.name) {
    if (std::string_view(R"(\,[]"~*)").find(letter) != std::string_view::npos)
      specification += '\\';
    specification += letter;
  }
  return specification;
}

[[noreturn]] void run_test(const Catch::TestCaseInfo& test, Catch::Session& session) {
  hostside::grading::open_report();
  // What the answer printed must reach the student even if it then crashes.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const auto tags = tags_of(test);
  setenv("CUDA_MODULE_LOADING", std::ranges::count(tags, "lazy") > 0 ? "LAZY" : "EAGER", 1);
  // A student may have set it to debug a program. No persistent kernel's launch would return.
  unsetenv("CUDA_LAUNCH_BLOCKING");

  const std::string specification = specification_of(test);
  const std::vector arguments{"grader", "--reporter", "course", specification.c_str()};
  session.run(static_cast<int>(arguments.size()), arguments.data());
  hostside::grading::give_up("Catch2 did not run " + specification);
}

}  // namespace

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  Catch::Session session;
  if (arguments.size() == 1 && arguments[0] == "--list") {
    list_tests();
    return 0;
  }
  if (arguments.size() == 2 && arguments[0] == "--run") {
    run_test(*tests_in_source_order().at(std::stoul(arguments[1])), session);
  }
  fmt::print(stderr, "usage: --list | --run INDEX. To grade your work, use ./course grade.\n");
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "grader: {}\n", error.what());
  return 2;
}
