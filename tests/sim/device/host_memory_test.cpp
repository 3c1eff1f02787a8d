// Host code against the work that shares its memory.

#include <algorithm>
#include <atomic>
#include <future>

#include "tests/sim/device/fixture.hpp"

namespace hostside::sim::test {

namespace {

struct WatchedHost : Simulated {
  WatchedHost() { hostside_host_is_watched(); }

  cudaStream_t stream = new_stream();
  int* device = device_ints(64);
  int* pinned = pinned_ints(128);

  void upload() const { ok(cudaMemcpyAsync(device, pinned, 256, cudaMemcpyDefault, stream)); }
  void download() const { ok(cudaMemcpyAsync(pinned, device, 256, cudaMemcpyDefault, stream)); }

  /// One request to a waiting kernel. Gives the first value as the host saw it after the flag.
  int request_doubling(Omit omit) const {
    Mailbox* box = new_mailbox();
    launch(double_on_request, {1, 64, stream}, box, omit);
    host_access(HostAccess::write, box->data, sizeof box->data);
    std::ranges::fill(box->data, 21);
    raise_flag(box->go, 1);
    wait_for_flag(box->done);
    const int seen = std::atomic_ref(box->data[0]).load();
    host_access(HostAccess::read, box->data, sizeof box->data);
    raise_flag(box->go, 2);
    ok(cudaStreamSynchronize(stream));
    return seen;
  }

  void await_last_block(Omit omit) const {
    Mailbox* box = new_mailbox();
    launch(report_from_last_block, {4, 1, stream}, box, device_ints(1), omit);
    wait_for_flag(box->done);
    host_access(HostAccess::read, box->data, sizeof box->data);
  }
};

}  // namespace

TEST_CASE_METHOD(WatchedHost, "rewriting a source is reported before the copy has run") {
  upload();
  host_access(HostAccess::write, pinned + 63);
  CHECK(mistakes() == Rules{"host-write-too-early"});
}

TEST_CASE_METHOD(WatchedHost, "rewriting a source is reported though the copy happens to be over") {
  upload();
  inspector_.settle();
  host_access(HostAccess::write, pinned);
  CHECK(mistakes() == Rules{"host-write-too-early"});
}

TEST_CASE_METHOD(WatchedHost, "the host may read a source, use the bytes beside it, and wait") {
  upload();
  host_access(HostAccess::read, pinned);
  host_access(HostAccess::write, pinned + 64);
  ok(cudaEventSynchronize(event_after(stream)));
  host_access(HostAccess::write, pinned);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(WatchedHost, "waiting for another stream does not make a download ready") {
  download();
  ok(cudaStreamSynchronize(nullptr));
  host_access(HostAccess::read, pinned);
  CHECK(mistakes() == Rules{"host-read-too-early"});
}

TEST_CASE_METHOD(WatchedHost, "a host function may tell any thread that a download is ready") {
  std::promise<void> ready;
  download();
  ok(cudaLaunchHostFunc(
      stream,
      [](void* promise) {
        sim::tell_atomic(promise, 1, HostAccess::release_write);
        static_cast<std::promise<void>*>(promise)->set_value();
      },
      &ready));
  ready.get_future().wait();
  sim::tell_atomic(&ready, 1, HostAccess::acquire_read);
  host_access(HostAccess::read, pinned);
  CHECK(mistakes().empty());
  ok(cudaStreamSynchronize(stream));
}

TEST_CASE_METHOD(WatchedHost, "registered memory must not be freed first") {
  std::vector<int> memory(1024);
  ok(cudaHostRegister(memory.data(), 4096, 0));
  host_access(HostAccess::free, memory.data(), 1);
  CHECK(mistakes() == Rules{"freed-while-registered"});
}

TEST_CASE_METHOD(WatchedHost, "pinned memory must not be given to the C++ heap") {
  host_access(HostAccess::free, pinned, 1);
  CHECK(mistakes() == Rules{"invalid-free"});
}

TEST_CASE_METHOD(WatchedHost, "flags with system fences pass data both ways") {
  CHECK(request_doubling(Omit::nothing) == 42);
  CHECK(mistakes().empty());
}

TEST_CASE_METHOD(WatchedHost, "with no fence the flag overtakes its data") {
  // The data is only late, so a host that is kept off the processor may miss one chance to see it.
  bool saw_stale_data = false;
  for (int tries = 0; tries < 50 && !saw_stale_data; ++tries) {
    saw_stale_data = request_doubling(Omit::writer_fence) == 21;
  }
  CHECK(saw_stale_data);
  CHECK(mistakes() == Rules{"missing-fence"});
}

TEST_CASE_METHOD(WatchedHost, "a device fence does not reach the host") {
  request_doubling(Omit::system_scope);
  CHECK(mistakes() == Rules{"missing-fence"});
  CHECK(finding("missing-fence").notes.at(0).text.ends_with("does not include the host"));
}

TEST_CASE_METHOD(WatchedHost, "blocks that arrive with no fence are blamed, and not the last one") {
  await_last_block(Omit::nothing);
  CHECK(mistakes().empty());
  await_last_block(Omit::writer_fence);
  CHECK(mistakes() == Rules{"missing-fence"});
  CHECK(source_of(finding("missing-fence").notes.at(0)).find("atomicAdd") != std::string::npos);
}

TEST_CASE_METHOD(WatchedHost, "the last block is blamed for passing the news on with no fence") {
  await_last_block(Omit::system_scope);
  CHECK(mistakes() == Rules{"missing-fence"});
  CHECK(source_of(finding("missing-fence").notes.at(0)).find("box->done") != std::string::npos);
}

TEST_CASE_METHOD(WatchedHost, "a host that has not waited for the flag is not told of fences") {
  Mailbox* box = new_mailbox();
  launch(report_from_last_block, {4, 1, stream}, box, device_ints(1), Omit::writer_fence);
  inspector_.settle();
  host_access(HostAccess::read, box->data, sizeof box->data);
  CHECK(mistakes() == Rules{"host-read-too-early"});
}

TEST_CASE_METHOD(WatchedHost, "a kernel needs a fence after seeing the host's flag") {
  request_doubling(Omit::reader_fence);
  CHECK(mistakes() == Rules{"missing-fence"});
  const Finding found = finding("missing-fence");
  CHECK(found.notes.at(0).text.ends_with("no fence follows"));
  CHECK(found.notes.at(2).text == "the host sets the flag here");
}

}  // namespace hostside::sim::test
