#include "common/course/score.hpp"

#include <array>

#include "common/support/json.hpp"

namespace hostside {
namespace {

constexpr std::array<std::string_view, 8> status_names = {
    "passed",  "failed",      "build_error", "crashed",
    "timeout", "unsupported", "not_graded",  "not_submitted"};

}  // namespace

std::string_view name_of(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::optional<Status> status_named(std::string_view name) {
  for (std::size_t i = 0; i < status_names.size(); ++i) {
    if (status_names[i] == name) return static_cast<Status>(i);
  }
  return std::nullopt;
}

Json score_to_json(const Score& score) {
  Json findings = Json::array();
  for (const auto& [rule, message, file, line] : score.findings) {
    findings.push_back({{"rule", rule}, {"message", message}, {"file", file}, {"line", line}});
  }
  return {{"id", score.id},
          {"file", score.file},
          {"status", std::string(name_of(score.status))},
          {"points", score.points},
          {"max_points", score.max_points},
          {"findings", findings}};
}

Score score_from_json(const Json& entry) {
  Score score{
      .id = entry.at("id"),
      .file = entry.at("file"),
      .status = status_named(entry.at("status").get<std::string>()).value_or(Status::not_graded),
      .points = entry.at("points"),
      .max_points = entry.at("max_points")};
  for (const Json& cause : entry.at("findings")) {
    score.findings.push_back(
        {cause.at("rule"), cause.at("message"), cause.at("file"), cause.at("line")});
  }
  return score;
}

std::string scores_document(std::string_view backend, const std::vector<Score>& scores) {
  Json exercises = Json::array();
  for (const Score& score : scores) exercises.push_back(score_to_json(score));
  return json_text({{"version", 1}, {"backend", std::string(backend)}, {"exercises", exercises}});
}

}  // namespace hostside
