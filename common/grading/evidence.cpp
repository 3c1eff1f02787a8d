#include "common/grading/evidence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "common/grading/backend.hpp"
#include "common/grading/modules.hpp"
#include "common/grading/resource_text.hpp"

namespace hostside::grading {
namespace {

template <typename Entry, typename Wanted>
std::vector<Entry> from_answer(std::vector<Entry> entries, Wanted wanted) {
  std::erase_if(entries,
                [&](const Entry& entry) { return !wanted(entry) || !is_from_answer(entry.stack); });
  return entries;
}

constexpr auto everything = [](const auto&) { return true; };

}  // namespace

bool is_answer_call(const sim::Call& call, const std::vector<std::string>& names) {
  return std::ranges::find(names, call.name) != names.end() && is_from_answer(call.stack);
}

std::vector<sim::Call> answer_calls() {
  return from_answer(simulator().calls(),
                     [](const sim::Call& call) { return call.name == call.made_by; });
}

std::vector<sim::Call> answer_calls(std::initializer_list<std::string_view> names) {
  return from_answer(simulator().calls(), [&](const sim::Call& call) {
    return std::ranges::find(names, call.name) != names.end();
  });
}

Where last_call(std::initializer_list<std::string_view> names, const Where& fallback) {
  if (!on_simulator()) return fallback;
  const auto calls = answer_calls(names);
  return calls.empty() ? fallback : Where(calls.back());
}

std::vector<sim::Operation> answer_operations() {
  return from_answer(simulator().operations(), everything);
}

std::vector<sim::Operation> answer_operations(sim::Operation::Kind kind) {
  return from_answer(simulator().operations(),
                     [&](const sim::Operation& operation) { return operation.kind == kind; });
}

std::vector<sim::Resource> answer_resources() {
  return from_answer(simulator().resources(), everything);
}

std::vector<sim::Resource> answer_resources(sim::Resource::Kind kind) {
  return from_answer(simulator().resources(),
                     [&](const sim::Resource& resource) { return resource.kind == kind; });
}

void reject_leak(const sim::Resource& resource, const std::string& when) {
  reject(
      {.rule = "leak",
       .message = fmt::format("{} from this {} was never released{}{}", describe_resource(resource),
                              resource.made_by, when.empty() ? "" : " ", when),
       .why = "CUDA keeps what you create until you release it or its context ends. A function "
              "must release its resources on every path, even when it fails.",
       .at = resource});
}

void expect_no_leaks(const std::string& when) {
  if (!can_check("that nothing leaks")) return;
  for (const sim::Resource& resource : answer_resources()) reject_leak(resource, when);
  SUCCEED();
}

void expect_work_awaited() {
  if (!can_check("that the host waits for the work that it queued")) return;
  for (const sim::Operation& operation : answer_operations()) {
    if (operation.awaited || operation.kind == sim::Operation::Kind::marker) continue;
    reject(
        {.rule = "returned-before-done",
         .message = fmt::format("returned without waiting for {}", as_written(operation.made_by)),
         .why = "The call only queues the work. The results are not ready until the host has "
                "synchronised with the work, even if the work is usually fast.",
         .at = operation});
  }
  SUCCEED();
}

}  // namespace hostside::grading
