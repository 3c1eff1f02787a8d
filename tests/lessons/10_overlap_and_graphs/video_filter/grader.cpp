#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "common/grading/program.hpp"
#include "tests/lessons/10_overlap_and_graphs/program_costs.hpp"
#include "tests/lessons/10_overlap_and_graphs/video_filter/video.hpp"

namespace hostside::grading::video_filter_grader {
namespace {

/// More than one block of any usual size, and not a multiple of one.
Video small_video(std::size_t frames) {
  return grey_video(2 * random_between(17, 21) + 1, 2 * random_between(3, 5) + 1, frames);
}

ProgramStart start_on(const Video& video, const Filters& filters, const char* file = "in.y4m") {
  write_bytes(file, video.bytes());
  ProgramStart start{.arguments = {file, "out.y4m"}};
  start.arguments.insert(start.arguments.end(), filters.begin(), filters.end());
  return start;
}

void expect_output_file(const ProgramRun& run, const Video& wanted, const char* rule,
                        const char* why) {
  const std::optional<std::string> actual = read_bytes("out.y4m");
  const std::string bytes = wanted.bytes();
  if (actual == bytes) return;
  std::string problem = "out.y4m does not exist";
  if (actual) {
    const auto [is, should_be] = std::ranges::mismatch(*actual, bytes);
    problem = fmt::format("out.y4m has {} bytes, and should have {}", actual->size(), bytes.size());
    if (is != actual->end() && should_be != bytes.end()) {
      problem = fmt::format("a byte is {} and should be {}, in {}", *is & 255, *should_be & 255,
                            wanted.place_of(should_be - bytes.begin()));
    }
  }
  reject({.rule = rule,
          .message = fmt::format("after `{}` on frames of {}x{}, {}", run.command, wanted.width,
                                 wanted.height, problem),
          .why = why,
          .at = "main"});
}

void expect_filtered(const Video& video, const Filters& filters, const ProgramStart& start) {
  const Video wanted = filtered(video, filters);
  const ProgramRun model = run_reference({.arguments = start.arguments});
  if (read_bytes("out.y4m") != wanted.bytes()) give_up("the reference's video is wrong");
  std::filesystem::remove("out.y4m");

  const ProgramRun run = run_answer(start);
  expect_success(run);
  expect_output_file(run, wanted, "wrong-result",
                     "If the first frame is wrong, compare your code with the specification. If "
                     "only later frames are wrong, look at what one frame leaves for the next.");
  expect_text_like_reference(
      run.output, model.output,
      fmt::format("size: {}x{}\nframes: {}\n", video.width, video.height, video.frames.size()),
      {.rule = "wrong-output", .message = "the printed text is wrong", .at = "main"});
}

void expect_filtered(const Video& video, const Filters& filters) {
  expect_filtered(video, filters, start_on(video, filters));
}

void expect_refused(const std::vector<std::string>& arguments, const std::string& cause) {
  expect_clear_failure(run_answer({.arguments = arguments}), cause);
}

std::size_t bytes_of(const std::vector<sim::Operation>& copies) {
  std::size_t bytes = 0;
  for (const sim::Operation& copy : copies) bytes += copy.bytes;
  return bytes;
}

void expect_filtered_on_device(const Video& video) {
  const std::size_t grey_bytes = video.pixels() * video.frames.size();
  const PinnedCopies copies;
  expect(std::min(bytes_of(copies.uploads), bytes_of(copies.downloads)) >= grey_bytes,
         {.rule = "not-pinned-copies",
          .message = fmt::format("the video has {} grey bytes, but {} were uploaded from pinned "
                                 "memory and {} were downloaded to it",
                                 grey_bytes, bytes_of(copies.uploads), bytes_of(copies.downloads)),
          .why = "A copy can overlap other work only if its host memory is pinned.",
          .at = "main"});

  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  Where at = "main";
  for (const sim::Operation& kernel : answer_operations(sim::Operation::Kind::kernel)) {
    if (!kernel.from_graph) {
      at = kernel;
      continue;
    }
    reads += simulator().activity(kernel.id).global_reads;
    writes += simulator().activity(kernel.id).global_writes;
  }
  // One access has at most 16 bytes.
  expect(16 * std::min(reads, writes) >= grey_bytes,
         {.rule = "not-from-graph",
          .message = "the frames were not filtered by kernels in a graph",
          .why = "The filters must run on the GPU. A graph runs all of them with one launch.",
          .at = at});
}

void expect_stages_overlap(const Video& video) {
  const auto kernels = answer_operations(sim::Operation::Kind::kernel);
  const PinnedCopies copies;
  const auto overlaps_both_stages = [&](const sim::Operation& upload) {
    for (const sim::Operation& download : copies.downloads) {
      if (!simulator().could_overlap(upload.id, download.id)) continue;
      for (const sim::Operation& kernel : kernels) {
        if (simulator().could_overlap(upload.id, kernel.id) &&
            simulator().could_overlap(kernel.id, download.id)) {
          return true;
        }
      }
    }
    return false;
  };
  std::size_t bytes = 0;
  Where at = "main";
  for (const sim::Operation& upload : copies.uploads) {
    if (overlaps_both_stages(upload)) {
      bytes += upload.bytes;
    } else {
      at = upload;
    }
  }
  const std::size_t frames = bytes / video.pixels();
  expect(frames + 4 >= video.frames.size(),
         {.rule = "stages-cannot-overlap",
          .message = fmt::format("only {} of {} uploads can run at the same time as both a kernel "
                                 "and a download",
                                 frames, video.frames.size()),
          .why = "Three stages need three frames in progress, for the whole video. A shared "
                 "stream, an event or a wait on the host can order two stages. So can two "
                 "launches of one executable graph.",
          .at = at});
}

/// The most device memory and pinned memory that the answer holds when it launches a graph.
std::size_t most_memory_of(ProgramStart start) {
  using Kind = sim::Resource::Kind;
  std::size_t most = 0;
  start.before = [&] {
    simulator().set_call_hook([&](const sim::Call& call) {
      if (call.name != "cuGraphLaunch") return CUDA_SUCCESS;
      std::size_t bytes = 0;
      for (const Kind kind : {Kind::device_memory, Kind::pinned_memory, Kind::registered_memory}) {
        for (const sim::Resource& memory : answer_resources(kind)) bytes += memory.bytes;
      }
      most = std::max(most, bytes);
      return CUDA_SUCCESS;
    });
  };
  start.after = [&] { write_bytes("memory.txt", std::to_string(most)); };
  expect_success(run_answer(start));
  return std::stoul(read_bytes("memory.txt").value_or(""));
}

}  // namespace

GRADE_PROGRAM(video_filter, "copies a video with no frames", "project-a-video-filter") {
  expect_filtered(small_video(0), {"blur"});
}

GRADE_PROGRAM(video_filter, "blurs one frame", "project-a-video-filter") {
  expect_filtered(small_video(1), {"blur"});
}

GRADE_PROGRAM(video_filter, "finds the edges in each frame", "project-a-video-filter") {
  expect_filtered(small_video(2), {"edges"});
}

GRADE_PROGRAM(video_filter, "stretches each frame by its own range", "what-a-graph-remembers") {
  Video video = grey_video(45, 25, 10);
  // The ends of this frame's range are in different blocks, of any size.
  video.frames[1].grey.front() = 3;
  video.frames[1].grey.back() = 250;
  expect_filtered(video, {"stretch"});
}

GRADE_PROGRAM(video_filter, "compares each frame with the previous frame", "graphs-in-a-pipeline") {
  expect_filtered(small_video(random_between(17, 20)), {"motion"});
}

GRADE_PROGRAM(video_filter, "applies several filters in order", "project-a-video-filter") {
  expect_filtered(small_video(5), {"edges", "blur"});
  expect_filtered(small_video(11),
                  {"blur", "stretch", "motion", "blur", "motion", "edges", "stretch"});
}

GRADE_PROGRAM(video_filter, "filters the smallest and the largest width and height",
              "project-a-video-filter") {
  expect_filtered(grey_video(1, 1, 3), {"blur", "stretch", "motion"});
  expect_filtered(grey_video(8192, 1, 1), {"blur"});
  expect_filtered(grey_video(1, 8192, 1), {"edges"});
}

GRADE_PROGRAM(video_filter, "keeps the colour bytes and all fields", "project-a-video-filter") {
  for (const char* colour : {" C420jpeg", " C420mpeg2", " C420paldv", " C420", ""}) {
    Video video = grey_video(7, 5, 6);
    video.header =
        fmt::format("YUV4MPEG2 F30000:1001 H5 It{} W7 XYSCSS=420JPEG XCOLORRANGE=FULL", colour);
    for (Frame& frame : video.frames) frame.colour = random_values(2 * 4 * 3, 0, 255);
    video.frames[1].line = "FRAME Ip XWHEN=noon";
    // Pixels that look like white space, or like the end of a file.
    std::ranges::copy(Bytes{'\n', ' ', '\r', 0, 255}, video.frames[3].grey.begin());
    expect_filtered(video, {"motion"});
  }
}

GRADE_PROGRAM(video_filter, "replaces an older output file", "project-a-video-filter") {
  const Video video = small_video(1);
  write_bytes("out.y4m", video.bytes() + video.bytes());
  const ProgramRun run = run_answer(start_on(video, {"blur"}));
  expect_success(run);
  expect_output_file(run, filtered(video, {"blur"}), "wrong-result",
                     "Nothing of the older file may remain.");
}

GRADE_PROGRAM(video_filter, "refuses bad arguments", "project-a-video-filter") {
  const std::string bytes = small_video(2).bytes();
  write_bytes("in.y4m", bytes);
  expect_refused({}, "there are no arguments");
  expect_refused({"--device"}, "the device's number is missing");
  expect_refused({"in.y4m", "out.y4m"}, "no filter was given");
  expect_refused({"in.y4m", "out.y4m", "blur", "sharpen"}, "there is no such filter");
  for (const char* device : {"first", "-1", "1000"}) {
    expect_refused({"--device", device, "in.y4m", "out.y4m", "blur"}, "there is no such device");
  }
  expect_refused({"missing.y4m", "out.y4m", "blur"}, "the input does not exist");
  expect_refused({"in.y4m", "missing/out.y4m", "blur"}, "the output's folder does not exist");

  const ProgramRun run = run_answer({.arguments = {"in.y4m", "./in.y4m", "blur"}});
  expect(read_bytes("in.y4m") == bytes,
         {.rule = "input-overwritten",
          .message = fmt::format("`{}` changed its input", run.command),
          .why = "Opening a file for writing empties it. Two different paths can name one file.",
          .at = "main"});
  expect_clear_failure(run, "the output is the same file as the input");
}

GRADE_PROGRAM(video_filter, "refuses a bad header line", "project-a-video-filter") {
  for (const std::string header :
       {"", "P5 W4 H4\n", "YUV4MPEG2 W4 H4 Cmono", "YUV4MPEG2 W4 Cmono\n", "YUV4MPEG2 H4 Cmono\n",
        "YUV4MPEG2 W0 H4\n", "YUV4MPEG2 W4 H-4\n", "YUV4MPEG2 W8193 H1\n", "YUV4MPEG2 W1 H8193\n",
        "YUV4MPEG2 Wide H4\n", "YUV4MPEG2 W4x H4\n", "YUV4MPEG2 W4294967300 H4\n",
        "YUV4MPEG2 W4 H4 C444\n", "YUV4MPEG2 W4 H4 Cmono16\n", "YUV4MPEG2 W4 H4 C420p10\n"}) {
    write_bytes("in.y4m", header);
    expect_refused({"in.y4m", "out.y4m", "blur"}, fmt::format("the input is {:?}", header));
  }
}

GRADE_PROGRAM(video_filter, "keeps the complete frames before a damaged frame",
              "project-a-video-filter") {
  Video video = small_video(6);
  const std::string good = video.frames[0].bytes();
  const ProgramStart start = start_on(video, {"motion"});
  const std::vector<std::pair<std::string, const char*>> endings{
      {good.substr(0, good.size() - 1), "the last byte of frame 7 is missing"},
      {"FRA", "the file ends inside the frame line of frame 7"},
      {"FRAME\n", "the file ends directly after the frame line of frame 7"},
      {"FRAMES" + good.substr(5) + good, "the frame line of frame 7 starts with FRAMES"}};
  for (const auto& [ending, cause] : endings) {
    write_bytes("in.y4m", video.bytes() + ending);
    std::filesystem::remove("out.y4m");
    const ProgramRun run = run_answer(start);
    expect_clear_failure(run, cause);
    expect_output_file(run, filtered(video, {"motion"}), "frames-lost",
                       "When you find the damaged frame, earlier frames are still in the pipeline. "
                       "They must be written before the program ends.");
  }
}

GRADE_PROGRAM(video_filter, "uses the device that it is told to use", "project-a-video-filter") {
  const Video video = small_video(3);
  const Filters filters{"blur", "motion"};
  const auto expect_runs_on = [&](int device, const std::vector<std::string>& option) {
    ProgramStart start = start_on(video, filters);
    start.arguments.insert(start.arguments.begin(), option.begin(), option.end());
    start.before = [&] {
      if (!can_check("that the other device is not used")) return;
      simulator().set_memory_size(1 - device, 0);
    };
    start.after = [&] {
      if (!on_simulator()) return;
      for (const sim::Call& call : answer_calls_named(allocation_calls)) {
        expect(call.result != CUDA_ERROR_OUT_OF_MEMORY,
               {.rule = "wrong-device",
                .message = fmt::format("allocated on device {}, not device {}", 1 - device, device),
                .why = "Memory, streams and graphs belong to the device that is current when you "
                       "create them. In this test, the other device has no free memory.",
                .at = call});
      }
    };
    expect_filtered(video, filters, start);
  };
  expect_runs_on(0, {});
  expect_runs_on(0, {"--device", "0"});
  if (on_simulator()) expect_runs_on(1, {"--device", "1"});
}

GRADE_PROGRAM(video_filter, "copies through pinned memory, and filters in a graph",
              "capture-and-replay", "[sim]") {
  const Video video = small_video(4);
  for (const char* filter : {"blur", "edges", "stretch", "motion"}) {
    ProgramStart start = start_on(video, {filter});
    start.after = [&] { expect_filtered_on_device(video); };
    expect_success(run_answer(start));
  }
}

GRADE_PROGRAM(video_filter, "lets an upload, a kernel and a download overlap",
              "graphs-in-a-pipeline", "[sim]") {
  const Video video = grey_video(16, 8, 40);
  const Filters filters{"motion", "blur"};
  ProgramStart start = start_on(video, filters);
  start.after = [&] { expect_stages_overlap(video); };
  expect_filtered(video, filters, start);
}

GRADE_PROGRAM(video_filter, "needs only one graph launch and one wait for each further frame",
              "graphs-in-a-pipeline", "[sim]") {
  const Filters filters{"stretch", "motion", "edges"};
  expect_further_items_cheap(start_on(grey_video(16, 8, 16), filters, "short.y4m"),
                             start_on(grey_video(16, 8, 40), filters, "long.y4m"), 24, "frames");
}

GRADE_PROGRAM(video_filter, "needs no more memory for a longer video", "a-pool-of-staging-buffers",
              "[sim]") {
  const Video video = grey_video(32, 8, 64);
  const std::size_t shorter = most_memory_of(start_on(grey_video(32, 8, 16), {"motion"}));
  const std::size_t longer = most_memory_of(start_on(video, {"motion"}));
  // Memory that a graph allocates for itself comes and goes, so a small difference is allowed.
  expect(longer < shorter + 24 * video.pixels(),
         {.rule = "too-much-memory",
          .message = fmt::format("held {} bytes of device memory and pinned memory for 16 frames, "
                                 "and {} bytes for 64 frames",
                                 shorter, longer),
          .why = "A video can be larger than all the memory, so the buffers must be reused.",
          .at = "main"});
}

GRADE_PROGRAM(video_filter, "reports each CUDA call that fails", "project-a-video-filter",
              "[sim]") {
  const Video video = grey_video(8, 4, 6);
  const Filters filters{"stretch", "motion"};
  const std::string wanted = filtered(video, filters).bytes();
  ProgramStart start = start_on(video, filters);
  start.before = [] { std::filesystem::remove("out.y4m"); };
  run_with_each_call_failing(
      start,
      [&](const ProgramRun& run) {
        expect_failure_reported_unless_harmless(run, read_bytes("out.y4m") == wanted);
      },
      capture_endings);
}

}  // namespace hostside::grading::video_filter_grader
