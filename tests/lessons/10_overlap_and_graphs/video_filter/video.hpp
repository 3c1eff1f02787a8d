#pragma once

/// @file
/// A Y4M video, and the filters as the host calculates them.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"

namespace hostside::grading::video_filter_grader {

using Bytes = std::vector<int>;
using Filters = std::vector<std::string>;

struct Frame {
  std::string line = "FRAME";
  Bytes grey;
  Bytes colour;

  [[nodiscard]] std::string bytes() const {
    return line + '\n' + std::string(grey.begin(), grey.end()) +
           std::string(colour.begin(), colour.end());
  }
};

struct Video {
  int width = 0;
  int height = 0;
  std::string header;
  std::vector<Frame> frames;

  [[nodiscard]] std::size_t pixels() const { return static_cast<std::size_t>(width) * height; }

  [[nodiscard]] std::string bytes() const {
    std::string all = header + '\n';
    for (const Frame& frame : frames) all += frame.bytes();
    return all;
  }

  /// Which part of the video has the byte at this offset.
  [[nodiscard]] std::string place_of(std::size_t offset) const {
    if (offset <= header.size()) return "the header line";
    offset -= header.size() + 1;
    std::size_t index = 0;
    while (offset >= frames.at(index).bytes().size()) offset -= frames[index++].bytes().size();
    const std::string frame = fmt::format("frame {}", index + 1);
    if (offset <= frames[index].line.size()) return "the frame line of " + frame;
    offset -= frames[index].line.size() + 1;
    if (offset >= pixels()) return "the colour bytes of " + frame;
    return fmt::format("the pixel at x = {}, y = {} of {}", offset % width, offset / width, frame);
  }
};

/// The first frame has any brightness, the third has only one, and each other has its own range.
inline Video grey_video(int width, int height, std::size_t frame_count) {
  Video video{width, height, fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 Cmono", width, height)};
  for (std::size_t i = 0; i < frame_count; ++i) {
    const int low = i == 0 ? 0 : random_between(10, 120);
    const int spread = i == 2 ? 0 : random_between(30, 120);
    video.frames.push_back(
        {.grey = random_values(video.pixels(), low, i == 0 ? 255 : low + spread)});
  }
  return video;
}

inline Bytes apply_filter(const std::string& filter, const Bytes& image, const Bytes& previous,
                          int width, int height) {
  const auto at = [&](int x, int y) {
    return image[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
  };
  const auto [low, high] = std::ranges::minmax(image);
  Bytes result;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      int value = at(x, y);
      if (filter == "blur") {
        value = 4;
        for (int i = 0; i < 9; ++i) value += at(x + i % 3 - 1, y + i / 3 - 1);
        value /= 9;
      } else if (filter == "edges") {
        value = std::abs(at(x + 1, y) - at(x - 1, y)) + std::abs(at(x, y + 1) - at(x, y - 1));
      } else if (filter == "motion") {
        value = std::abs(value - previous[result.size()]);
      } else if (low != high) {
        value = (value - low) * 255 / (high - low);
      }
      result.push_back(std::min(value, 255));
    }
  }
  return result;
}

inline Video filtered(Video video, const Filters& filters) {
  for (const std::string& filter : filters) {
    Bytes previous(video.pixels());
    for (Frame& frame : video.frames) {
      const Bytes image = frame.grey;
      frame.grey = apply_filter(filter, image, previous, video.width, video.height);
      previous = image;
    }
  }
  return video;
}

}  // namespace hostside::grading::video_filter_grader
