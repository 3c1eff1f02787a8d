#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hostside {

enum class Status {
  passed,
  failed,
  build_error,
  crashed,
  timeout,
  unsupported,
  not_graded,
  not_submitted
};

/// These names are in the JSON, in stored progress and in answers.toml.
std::string_view name_of(Status status);
std::optional<Status> status_named(std::string_view name);

/// What is left of a grading once the explanations are gone: an entry of the public JSON.
struct Score {
  struct Cause {
    std::string rule;
    std::string message;
    std::string file;
    int line = 0;

    bool operator==(const Cause&) const = default;
  };

  std::string id;
  std::string file;
  Status status = Status::not_graded;
  int points = 0;
  int max_points = 0;
  std::vector<Cause> findings;
};

nlohmann::ordered_json score_to_json(const Score& score);

/// Throws nlohmann::json::exception if it is malformed.
Score score_from_json(const nlohmann::ordered_json& entry);

/// What `grade --json` and `list --json` print.
std::string scores_document(std::string_view backend, const std::vector<Score>& scores);

}  // namespace hostside
