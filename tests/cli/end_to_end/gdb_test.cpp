#include <fmt/format.h>

#include <algorithm>

#include "common/support/watchdog.hpp"
#include "tests/cli/end_to_end/fixture_course.hpp"
#include "tests/cli/end_to_end/shell_terminal.hpp"

namespace hostside::cli {
namespace {

/// Runs the course with these lines typed into gdb. All its output is in `out`.
Run run_typing(const FixtureCourse& course, const Strings& arguments, const std::string& lines) {
  course.write("typed", lines);
  const Outcome outcome = run_program(course.command(arguments, "<typed"), {.seconds = 300});
  UNSCOPED_INFO(outcome.output);
  return {outcome.ending.exit_status, outcome.output};
}

/// Shared, so that the program is compiled once.
const FixtureCourse& debugged_course() {
  static const FixtureCourse course;
  return course;
}

Run debug_scenario(const std::string& name, const std::string& lines) {
  return run_typing(debugged_course(), {"run", "--gdb", "programs/debugged.cu", "--", name}, lines);
}

std::string labelled_line(const std::string& label) {
  const std::string source = debugged_course().read("programs/debugged.cu");
  const std::string before = source.substr(0, source.find("// [" + label + "]"));
  return std::to_string(std::ranges::count(before, '\n') + 1);
}

constexpr const char* ask_for_line = "python print('line', gdb.selected_frame().find_sal().line)\n";

auto stands_at(const std::string& line) { return ContainsSubstring("line " + line + '\n'); }

}  // namespace

TEST_CASE("gdb stops on the host's line that caused the first error", "[.gdb]") {
  const auto [scenario, rule, label] = GENERATE(table<std::string, std::string, std::string>(
      {{"unordered", "unordered-streams", "unordered"},
       {"double-free", "invalid-free", "double free"},
       {"dereference", "host-touched-device-memory", "dereference"},
       {"deadlock", "deadlock", "wait"}}));
  const Run result = debug_scenario(scenario, ask_for_line);
  CHECK_THAT(result.out, ContainsSubstring("ERROR " + rule) && stands_at(labelled_line(label)));
  CHECK(result.status == 3);
}

TEST_CASE("gdb stops in the round of a loop that is wrong, at each run", "[.gdb]") {
  const Run result =
      debug_scenario("early-read", std::string(ask_for_line) + "print round\nrun\nprint round\n");
  CHECK_THAT(result.out, ContainsSubstring("ERROR host-read-too-early") &&
                             stands_at(labelled_line("early read")) &&
                             ContainsSubstring("$1 = 3") && ContainsSubstring("$2 = 3"));
}

TEST_CASE("gdb shows a kernel's line, block, thread and offset, and stops at its launch",
          "[.gdb]") {
  const std::string odd = "blockIdx (1, 2, 0), threadIdx (3, 1, 0)";
  const auto [scenario, label, thread, offset] =
      GENERATE_COPY(table<std::string, std::string, std::string, int>(
          {{"overrun", "store", odd, 64},
           {"freed", "store", odd, 8},
           {"misaligned", "store", odd, 6},
           {"unwritten", "load", "blockIdx (0, 0, 0), threadIdx (0, 0, 0)", 28}}));
  CHECK_THAT(
      debug_scenario(scenario, ask_for_line).out,
      ContainsSubstring(fmt::format("debugged.cu:{}  {}, byte {} of a device buffer of 64 bytes",
                                    labelled_line(label), thread, offset)) &&
          stands_at(labelled_line(scenario)));
}

TEST_CASE("gdb names the breakpoint for a line that the host has left", "[.gdb]") {
  CHECK_THAT(debug_scenario("held-back", "").out,
             ContainsSubstring("ERROR host-read-too-early") &&
                 ContainsSubstring("break programs/debugged.cu:" + labelled_line("held back")));
}

TEST_CASE("gdb lets a program with no error end, with its own arguments and status", "[.gdb]") {
  const Run odd_argument = debug_scenario("it's $HOME *", "");
  CHECK_THAT(odd_argument.out, ContainsSubstring("[it's $HOME *]") &&
                                   ContainsSubstring("The simulator found no error."));
  CHECK(odd_argument.status == 0);

  const Run warned = debug_scenario("failed-call", "break hostside_on_warning\nrun\ncontinue\n");
  CHECK_THAT(warned.out, ContainsSubstring("WARNING failed-call") &&
                             ContainsSubstring("in hostside_on_warning"));
  CHECK(warned.status == 7);
}

TEST_CASE("Ctrl-C goes to gdb, which shows the user's line", "[.gdb]") {
  Environment environment = debugged_course().environment;
  environment["TERM"] = "dumb";  // so that gdb's prompt has no escape sequences
  ShellTerminal terminal(debugged_course().path(""), environment);
  terminal.type("build/bin/course run --gdb programs/debugged.cu -- loop\n");
  terminal.expect("looping");
  terminal.type("\x03");
  terminal.expect("(gdb) ");
  terminal.expect("in main (");
  terminal.type("\x03");
  terminal.expect("Quit");
  terminal.type("set variable goes_on = false\ncontinue\n");
  terminal.expect("The simulator found no error.");
  terminal.type("quit\n");
  CHECK(terminal.exit_status() == "0");
  CHECK(terminal.is_as_found());
}

TEST_CASE_METHOD(FixtureCourse, "grade --gdb runs the failing test again, with variables",
                 "[.gdb]") {
  const std::string ask = std::string(ask_for_line) + "print count\n";
  const Run overrun = run_typing(*this, {"grade", "fill", "--gdb"}, ask);
  CHECK_THAT(overrun.out, ContainsSubstring("ERROR out-of-bounds") &&
                              ContainsSubstring("threadIdx (3, 0, 0), byte 12 of") &&
                              ContainsSubstring("void fill(int* values, int count) {") &&
                              ContainsSubstring("$1 = 3"));
  CHECK(overrun.status == 1);

  write("it's mine/negate.cpp",
        "int negate(int value) {\n  const int count = value - value;\n"
        "  return *reinterpret_cast<int*>(long{count});\n}\n");
  CHECK_THAT(run_typing(*this, {"grade", "negate", "--gdb", "--from", "it's mine"}, ask).out,
             ContainsSubstring("ERROR crash") && stands_at("3") &&
                 ContainsSubstring("3\t  return *reinterpret_cast") && ContainsSubstring("$1 = 0"));

  write(negate, "int negate(int value) {\n  return value + 1;\n}\n");
  CHECK_THAT(run_typing(*this, {"grade", "negate", "--gdb"}, ask_for_line).out,
             ContainsSubstring("notices this only after the line has run") && stands_at("2"));

  solve(negate);
  const Run passed = run({"grade", "negate", "--gdb"});
  CHECK_THAT(passed.err, ContainsSubstring("nothing to debug"));
  CHECK(passed.status == 0);
}

TEST_CASE_METHOD(FixtureCourse, "--gdb says what it lacks, and what it excludes") {
  const auto refusal = [&](const Strings& arguments) {
    const Run result = run(arguments);
    CHECK(result.status == 2);
    return result.err;
  };
  environment["HOSTSIDE_GDB"] = path("absent");
  const auto how_to_install = ContainsSubstring("apt install gdb");
  CHECK_THAT(refusal({"run", "--gdb", "programs/debugged.cu"}),
             ContainsSubstring("--gdb needs gdb") && how_to_install);
  CHECK_THAT(refusal({"grade", "--gdb"}), how_to_install);
  write_script("absent", "echo 'Python scripting is not supported'; exit 1");
  CHECK_THAT(refusal({"grade", "--gdb"}), ContainsSubstring("can run Python") && how_to_install);

  CHECK_THAT(refusal({"grade", "--gdb", "--json"}), ContainsSubstring("cannot be used with"));
  CHECK_THAT(refusal({"run", "a.cu", "--gdb", "--timeline", "a.html"}),
             ContainsSubstring("cannot be used with"));
  CHECK_THAT(refusal({"run", "a.cu", "--gdb", "--backend", "gpu"}),
             ContainsSubstring("simulator only"));
}

}  // namespace hostside::cli
