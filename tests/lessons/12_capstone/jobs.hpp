#pragma once

/// @file
/// Seeded jobs, and their right results.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "common/grading/grading.hpp"
#include "common/grading/resident_checks.hpp"
#include "lessons/12_capstone/given/job.hpp"

namespace hostside::grading {

/// By another method than the kernel's: a stream splits the words.
inline Counts counts_of(const Job& job) {
  const auto words_in = [](const std::string& text) {
    std::istringstream stream(text);
    return std::distance(std::istream_iterator<std::string>(stream), {});
  };
  const std::string before(1, job.before);
  const std::string text(job.text, job.size);
  return {.lines = static_cast<unsigned>(std::ranges::count(text, '\n')),
          .words = static_cast<unsigned>(words_in(before + text) - words_in(before))};
}

/// No two have the same result, and none has zero words, so a mix-up always shows.
inline std::vector<Job> random_jobs(std::size_t count) {
  constexpr std::string_view bytes = "etaoin\xC3\xA9  \t\n";
  const auto random_byte = [&] { return bytes[random_between<std::size_t>(0, bytes.size() - 1)]; };
  std::vector<Job> jobs;
  std::vector<Counts> taken;
  while (jobs.size() < count) {
    Job job{.size = jobs.empty() ? Job::most_bytes : random_between(1U, Job::most_bytes),
            .before = random_byte()};
    std::ranges::generate(job.text, random_byte);
    const Counts counts = counts_of(job);
    if (counts.words == 0 || std::ranges::count(taken, counts) > 0) continue;
    jobs.push_back(job);
    taken.push_back(counts);
  }
  return jobs;
}

inline void expect_counts(Counts actual, const Job& job, std::size_t index, const char* at) {
  const Counts right = counts_of(job);
  expect(
      actual == right,
      {.rule = "wrong-result",
       .message = fmt::format("job {} gave {} lines and {} words, not {} and {}", index + 1,
                              actual.lines, actual.words, right.lines, right.words),
       .why = "Each result belongs to one ticket. It must reach the caller who submitted that job.",
       .at = at});
}

inline Mistake job_never_done(std::size_t index, const char* at) {
  return {.rule = "job-never-done",
          .message = fmt::format(
              "the result of job {} never came, and neither the host nor the kernel makes progress",
              index + 1),
          .why =
              "Follow the job's ticket. The host posts it, the kernel sets `done`, and the host "
              "pops the result.",
          .at = at};
}

}  // namespace hostside::grading
