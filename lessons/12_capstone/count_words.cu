// Counts a file's lines and words through your job server, and checks every job against the CPU.
// On a real GPU it then compares the server's speed with one launch for each job.
//
//     ./course run lessons/12_capstone/count_words.cu -- FILE
//     ./course run lessons/12_capstone/count_words.cu --backend gpu -- FILE

#include <dlfcn.h>

#include <cstddef>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef USE_SOLUTION
#include "solutions/12_capstone/job_server.cu"  // NOLINT(bugprone-suspicious-include)
#else
#include "lessons/12_capstone/job_server.cu"  // NOLINT(bugprone-suspicious-include)
#endif
#include "common/cuda/stream.hpp"
#include "lessons/12_capstone/given/measure.cuh"

constexpr unsigned submitters = 4;
constexpr unsigned ring_slots = 256;

std::vector<Job> read_jobs(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path)) throw std::runtime_error("cannot read " + path);
  std::vector<Job> jobs;
  for (Job job{.before = ' '}; file.read(job.text, Job::most_bytes).gcount() > 0;) {
    job.size = static_cast<unsigned>(file.gcount());
    jobs.push_back(job);
    job.before = job.text[job.size - 1];
  }
  if (file.bad()) throw std::runtime_error("cannot read all of " + path);
  return jobs;
}

std::vector<Counts> count_on_gpu(const std::vector<Job>& jobs) {
  std::vector<Counts> results(jobs.size());
  hostside::Stream stream;
  Server server(ring_slots, stream.get());
  // Each thread submits all of its jobs before it asks for a result, so it needs back-pressure.
  const auto do_share = [&](std::size_t first) {
    std::vector<decltype(server.submit(jobs[0]))> futures;
    for (std::size_t i = first; i < jobs.size(); i += submitters)
      futures.push_back(server.submit(jobs[i]));
    for (std::size_t i = 0; i < futures.size(); ++i)
      results[first + i * submitters] = futures[i].get();
  };
  std::vector<std::future<void>> threads;
  threads.reserve(submitters);
  for (unsigned i = 0; i < submitters; ++i)
    threads.push_back(std::async(std::launch::async, do_share, i));
  for (auto& thread : threads) thread.get();
  return results;
}

void compare_speeds(const Workload& work) {
  if (dlsym(RTLD_DEFAULT, "hostside_inspector") != nullptr) {
    std::puts("No timings: the simulator models order, not speed.");
    return;
  }
  std::printf("\n%-16s %16s %16s %8s\n", "jobs per second", "a launch each", "your server",
              "ratio");
  for (const unsigned batch : {1U, ring_slots}) {
    const double launches = rate_of_launches(work, batch);
    const double server = rate_of_server<Server>(work, batch);
    std::printf("%3u at a time    %16.0f %16.0f %8.1f\n", batch, launches, server,
                server / launches);
  }
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::fputs("usage: count_words FILE\n", stderr);
    return 2;
  }
  const std::vector<Job> jobs = read_jobs(argv[1]);
  const std::vector<Counts> results = count_on_gpu(jobs);

  std::size_t lines = 0;
  std::size_t words = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    if (results[i] != count_on_cpu(jobs[i])) {
      throw std::runtime_error("job " + std::to_string(i + 1) + " disagrees with the CPU");
    }
    lines += results[i].lines;
    words += results[i].words;
    bytes += jobs[i].size;
  }
  std::printf("%zu lines, %zu words, %zu bytes in %s\n", lines, words, bytes, argv[1]);
  std::printf("%zu jobs from %u threads, 1 launch. Every job agrees with the CPU.\n", jobs.size(),
              submitters);
  if (!jobs.empty()) compare_speeds({jobs, results});
} catch (const std::exception& error) {
  std::fprintf(stderr, "count_words: %s\n", error.what());
  return 1;
}
