// Lesson 12, where it launches no kernel.

#include "lessons/12_capstone/given/future.hpp"
#include "tests/book/snippets/snippet.hpp"

namespace {

struct Server {
  int collections = 0;
  void collect() { ++collections; }

  Counts keep_at_once(Counts counts) {
    Promise promise;
    Future future = promise.get_future([this] { collect(); });
    promise.set_value(counts);
    return future.get();
  }
};

TEST_CASE("12: a promise that has been kept needs no collecting") {
  Server server;
  CHECK(server.keep_at_once({.words = 3}).words == 3);
  CHECK(server.collections == 0);
}

}  // namespace
