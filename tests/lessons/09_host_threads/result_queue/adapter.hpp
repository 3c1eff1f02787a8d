#pragma once

#include <functional>
#include <optional>

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::result_queue {

using Action = std::function<void()>;

/// A number. If it has an action, each copy runs that action before it reads the number.
struct Item {
  Item() = default;
  Item(int value, const Action* action) : number(value), before_copy(action) {}
  Item(const Item& other) { *this = other; }
  ~Item() = default;

  Item& operator=(const Item& other) {
    if (this == &other) return *this;
    if (other.before_copy != nullptr) (*other.before_copy)();
    number = other.number;
    before_copy = other.before_copy;
    return *this;
  }

  int number = 0;
  const Action* before_copy = nullptr;
};

struct Calls {
  void* (*make)();
  bool (*push)(void*, int, const Action*);
  std::optional<int> (*pop)(void*);
};

}  // namespace hostside::exercises::result_queue

#ifdef HOSTSIDE_BUILDING_ANSWER
using GradedQueue = ResultQueue<hostside::exercises::result_queue::Item>;

HOSTSIDE_EXPORT_ANSWER(
    result_queue, .make = []() -> void* { return new GradedQueue; },
    .push =
        [](void* queue, int number, const hostside::exercises::result_queue::Action* action) {
          return static_cast<GradedQueue*>(queue)->try_push({number, action});
        },
    .pop = [](void* queue) -> std::optional<int> {
      const auto item = static_cast<GradedQueue*>(queue)->try_pop();
      return item ? std::optional(item->number) : std::nullopt;
    })
#endif
