#pragma once

#include "common/cli/judge/result.hpp"
#include "common/tools/author/answer_key.hpp"

/// The checks of `./course verify`.
namespace hostside::cli {

/// What an exercise lacks: hints, known answers, a title of its own, or the headings that its tests
/// cite.
Strings gaps_in(const Recipe& recipe, const Exercise& exercise, const std::vector<KnownAnswer>& key,
                const std::vector<TestCase>& tests);

/// Writes the answer out under build/verify/, where an author can open it and replay it.
Answer realise(const Recipe& recipe, const Exercise& exercise, const KnownAnswer& known);

/// How the result differs from what is expected of this answer, or "".
std::string mismatch(const KnownAnswer& known, const Result& result);

}  // namespace hostside::cli
