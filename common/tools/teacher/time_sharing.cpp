#include "common/tools/teacher/time_sharing.hpp"

#include "common/support/parallel.hpp"

namespace hostside::cli {

void share_time(std::size_t count, unsigned threads, Deadline end, const TimedJob& job) {
  std::vector<char> is_done(count);  // not vector<bool>, whose elements share bytes
  run_in_parallel(count, threads, [&](std::size_t i) {
    const Deadline now = Deadline::clock::now();
    const auto turns_left = static_cast<Deadline::rep>((count - i + threads - 1) / threads);
    is_done[i] = job(i, end == no_deadline ? end : now + (end - now) / turns_left) ? 1 : 0;
  });
  run_in_parallel(count, threads, [&](std::size_t i) {
    if (is_done[i] == 0 && Deadline::clock::now() < end) job(i, end);
  });
}

}  // namespace hostside::cli
