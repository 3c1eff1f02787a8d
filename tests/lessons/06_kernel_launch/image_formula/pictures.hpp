#pragma once

/// @file
/// Images and formulas on the host: the calculation that checks the reference solution.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "common/grading/grading.hpp"

namespace hostside::grading::image_formula_grader {

struct Picture {
  int format = 2;  ///< The digit after the P.
  int width = 0;
  int height = 0;
  int white = 255;
  std::vector<int> samples;

  [[nodiscard]] int channels() const { return format % 3 == 0 ? 3 : 1; }
  [[nodiscard]] bool is_text() const { return format < 5; }
};

inline Picture random_picture(int format, int width, int height, int white = 255) {
  Picture picture{format, width, height, white, {}};
  picture.samples = random_values(width * height * picture.channels(), 0, white);
  return picture;
}

inline std::string header_of(const Picture& picture) {
  return fmt::format("P{}\n{} {}\n{}\n", picture.format, picture.width, picture.height,
                     picture.white);
}

inline std::string samples_of(const Picture& picture) {
  if (!picture.is_text()) return {picture.samples.begin(), picture.samples.end()};
  std::string text;
  const std::size_t row = picture.samples.size() / picture.height;
  for (std::size_t i = 0; i < picture.samples.size(); ++i) {
    text += std::to_string(picture.samples[i]) + (i % row == row - 1 ? '\n' : ' ');
  }
  return text;
}

inline std::string file_of(const Picture& picture) {
  return header_of(picture) + samples_of(picture);
}

/// One sample of a picture, as a formula sees it.
struct Place {
  const Picture* picture;
  int x;
  int y;
  int c;

  [[nodiscard]] double at(long long dx, long long dy) const {
    const auto column = std::clamp<long long>(x + dx, 0, picture->width - 1);
    const auto row = std::clamp<long long>(y + dy, 0, picture->height - 1);
    return picture->samples[(row * picture->width + column) * picture->channels() + c];
  }
  [[nodiscard]] double v() const { return at(0, 0); }
  [[nodiscard]] double channel(int number) const {
    return Place{picture, x, y, std::min(number, picture->channels() - 1)}.v();
  }
};

/// Every step of `text` must be exact in a float, so that all devices give the same result.
struct Formula {
  std::string text;
  std::function<double(const Place&)> on_host;
};

inline Picture transformed(const Picture& before, const Formula& formula) {
  Picture after = before;
  after.samples.clear();
  for (int y = 0; y < before.height; ++y) {
    for (int x = 0; x < before.width; ++x) {
      for (int c = 0; c < before.channels(); ++c) {
        const double result = formula.on_host({&before, x, y, c});
        const double limited = std::isnan(result) ? 0 : std::clamp<double>(result, 0, before.white);
        after.samples.push_back(static_cast<int>(std::lround(limited)));
      }
    }
  }
  return after;
}

}  // namespace hostside::grading::image_formula_grader
