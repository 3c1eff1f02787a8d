#include "common/support/error.hpp"
#include "common/tools/bench/gpu.hpp"
#include "common/tools/bench/grading.hpp"
#include "common/tools/bench/simulator.hpp"
#include "common/tools/commands/commands.hpp"

namespace hostside::cli {

int bench_command(const Recipe& recipe, Arguments& arguments) {
  Backend backend = Backend::automatic;
  AnswerSource source;
  std::string published;
  add_backend(arguments, backend,
              "auto and sim time the grading; gpu times your answers on your GPU");
  source.add_options(arguments);
  arguments.add_text("--publish", "FILE", published,
                     "For authors: put the data of a run into the book");
  const std::string what = arguments.parse("[WHAT]").front();

  if (!published.empty()) {
    if (what.empty() && source.is_students() && !arguments.was_given("--backend")) {
      return gpu_bench::publish(recipe, published);
    }
    throw SetupError("--publish cannot be used with WHAT, --backend, --solutions or --from.");
  }
  if (backend == Backend::gpu) return gpu_bench::measure_and_report(recipe, what, source);
  if (!source.from.empty()) throw SetupError("./course bench --from needs --backend gpu.");
  if (lowercase(what) != "simulator") bench_grading(recipe, what.empty() ? "all" : what);
  if (has({"", "all", "simulator"}, lowercase(what))) bench_simulator(recipe);
  return exit_passed;
}

}  // namespace hostside::cli
