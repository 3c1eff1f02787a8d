#include "common/sim/device/capture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/sim/device/machine.hpp"
#include "common/sim/device/seen_before.hpp"

namespace hostside::sim {
namespace {

[[noreturn]] void spoil(Capture& capture, CUresult code, const char* reason) {
  mark_spoiled(capture, reason);
  fail(code, reason);
}

/// Whether every node comes before the end of the stream that began the capture.
bool is_joined(const Capture& capture) {
  std::vector<GraphNode*> left = capture.streams.front()->capture_tail;
  SeenBefore reached;
  while (!left.empty()) {
    GraphNode* node = left.back();
    left.pop_back();
    if (reached.add(node)) left.insert(left.end(), node->after.begin(), node->after.end());
  }
  return reached.size() == capture.graph->nodes.size();
}

void close_capture(const std::shared_ptr<Capture>& capture) {
  for (const auto& member : std::exchange(capture->streams, {})) {
    member->capture.reset();
    member->capture_tail.clear();
  }
  std::erase(machine().captures, capture);
}

}  // namespace

void mark_spoiled(Capture& capture, const std::string& reason) {
  if (capture.is_spoiled()) return;
  capture.spoiled_by =
      fmt::format("{} made the capture invalid: {}", this_thread().origin.call, reason);
}

void require_valid(const Capture& capture) {
  if (!capture.is_spoiled()) return;
  fail(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier " + capture.spoiled_by);
}

void begin_capture(const std::shared_ptr<Stream>& stream, CUstreamCaptureMode mode) {
  require(!stream->is_legacy(), "the legacy default stream cannot be captured",
          CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  require(!stream->capture, "the stream is already being captured", CUDA_ERROR_ILLEGAL_STATE);
  stream->capture = std::make_shared<Capture>(Capture{.id = next_handle_value(),
                                                      .graph = create_graph(),
                                                      .mode = mode,
                                                      .thread = this_thread().serial,
                                                      .streams = {stream}});
  machine().captures.push_back(stream->capture);
}

CUgraph end_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  require(capture != nullptr, "the stream is not being captured", CUDA_ERROR_ILLEGAL_STATE);
  if (capture->streams.front().get() != &stream) {
    spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNMATCHED,
          "the capture must end in the stream where it began");
  }
  const bool right_thread =
      capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->thread == this_thread().serial;
  const bool joined = is_joined(*capture);

  close_capture(capture);
  if (right_thread && joined && !capture->is_spoiled()) return capture->graph->handle;

  destroy_graph(*capture->graph);
  require(right_thread, "the capture began on another thread, and not in the relaxed mode",
          CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD);
  require_valid(*capture);
  fail(CUDA_ERROR_STREAM_CAPTURE_UNJOINED,
       "a stream that forked from the capture never rejoined it");
}

void abandon_capture(Stream& stream) {
  const std::shared_ptr<Capture> capture = stream.capture;
  if (capture->streams.front().get() != &stream) return;
  close_capture(capture);
  destroy_graph(*capture->graph);
}

void capture_work(Stream& stream, Work work) {
  require_valid(*stream.capture);
  this_thread().call_effect = CallEffect::captured;
  stream.capture_tail = {
      &add_node(*stream.capture->graph, std::move(work), stream.context, stream.capture_tail)};
}

void capture_external(Stream& stream, const MarkerWork& marker) {
  require(stream.capture != nullptr, "the external flag needs a stream that is being captured",
          CUDA_ERROR_ILLEGAL_STATE);
  capture_work(stream, marker);
}

void capture_wait(Stream& stream, const Event& event) {
  if (!event.capture) {
    if (!event.recorded && !event.is_recorded_elsewhere()) return;
    spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION,
          "a captured stream cannot wait for an event from outside the capture");
  }
  require(!event.capture->streams.empty(), "the event was recorded in a capture that has ended");
  require_valid(*event.capture);
  if (stream.is_legacy()) {
    spoil(*event.capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
          "the legacy default stream cannot join a capture");
  }
  if (!stream.capture) {
    stream.capture = event.capture;
    const auto& owners = stream.context->streams;
    event.capture->streams.push_back(
        *std::ranges::find(owners, &stream, &std::shared_ptr<Stream>::get));
  } else if (stream.capture != event.capture) {
    const char* const reason = "the stream and the event are part of two different captures";
    mark_spoiled(*event.capture, reason);
    spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE, reason);
  }
  for (GraphNode* node : event.capture_tail) {
    if (std::ranges::count(stream.capture_tail, node) == 0) stream.capture_tail.push_back(node);
  }
}

void forbid_during_capture(const Stream& stream) {
  if (!stream.capture) return;
  spoil(*stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        "the stream is being captured, and a graph cannot hold this call");
}

void forbid_during_capture(const Context& context) {
  for (const auto& stream : context.streams) {
    if (!stream->capture) continue;
    spoil(*stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
          "one of the device's streams is being captured, so its work cannot be waited for");
  }
}

void forbid_during_capture(const Event& event) {
  if (!event.capture) return;
  require(!event.capture->streams.empty(),
          "the event was last recorded in a capture, so it marks no work that runs");
  spoil(*event.capture, CUDA_ERROR_CAPTURED_EVENT,
        "the event was recorded in a capture, so it marks no work that runs");
}

void forbid_legacy_stream_during_capture(const Stream& stream) {
  if (!stream.is_legacy()) return;
  for (const auto& other : stream.context->streams) {
    if (!other->capture || !other->is_blocking()) continue;
    spoil(*other->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,
          "it uses the legacy default stream while a blocking stream is being captured");
  }
}

void forbid_unsafe_call_during_capture() {
  const HostThread& thread = this_thread();
  if (thread.capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return;
  for (const auto& capture : machine().captures) {
    const bool forbids = capture->thread == thread.serial
                             ? capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED
                             : capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL &&
                                   thread.capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
    if (forbids) {
      spoil(*capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            capture->thread == thread.serial ? "this call is not allowed while this thread "
                                               "captures a stream, except in the relaxed mode"
                                             : "this call is not allowed while another thread "
                                               "captures a stream in the global mode");
    }
  }
}

}  // namespace hostside::sim
