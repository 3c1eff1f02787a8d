// Each argument gives a reason for one warning, or for one finding about the host's side of a flag.
// check_findings.sh has what must then be said.

#include <atomic>
#include <string>

#include "sample.hpp"

struct Mailbox {
  int posted;
  int done;
  int value;
};

__global__ void store(int* target) { *target = 1; }

__global__ void double_when_posted(Mailbox* box) {
  const volatile int& posted = box->posted;
  for (int tries = 0; posted == 0; ++tries) {
    if (tries == 100 * most_tries) return;
  }
  __threadfence_system();
  box->value *= 2;
  __threadfence_system();
  *static_cast<volatile int*>(&box->done) = 1;
}

namespace {

void use_mailbox(std::memory_order store, std::memory_order load, bool fences) {
  Mailbox* box = nullptr;
  CHECK(cudaMallocHost(&box, sizeof *box));
  *box = {};
  double_when_posted<<<1, 1>>>(box);
  box->value = 21;
  if (fences) std::atomic_thread_fence(std::memory_order_release);
  std::atomic_ref(box->posted).store(1, store);
  while (std::atomic_ref(box->done).load(load) == 0) {
  }
  if (fences) std::atomic_thread_fence(std::memory_order_acquire);
  std::printf("value %d\n", box->value);
  CHECK(cudaFreeHost(box));
}

void read_a_download(int* values, bool waits) {
  int copied = 0;
  store<<<1, 1>>>(values);
  CHECK(cudaMemcpyAsync(&copied, values, sizeof copied, cudaMemcpyDeviceToHost));
  if (waits) CHECK(cudaStreamSynchronize(nullptr));
  std::printf("value %d\n", copied);
}

void read_after_a_free(bool waits) {
  int* result = nullptr;
  void* other = nullptr;
  CHECK(cudaMallocHost(&result, sizeof *result));
  CHECK(cudaMalloc(&other, 1));
  store<<<1, 1>>>(result);
  if (waits) CHECK(cudaStreamSynchronize(nullptr));
  CHECK(cudaFree(other));
  std::printf("value %d\n", *result);
  CHECK(cudaFreeHost(result));
}

void read_after_another_wait(bool on_other_device) {
  int* results = nullptr;
  CHECK(cudaHostAlloc(&results, 2 * sizeof(int), cudaHostAllocPortable));
  store<<<1, 1>>>(results);
  if (on_other_device) CHECK(cudaSetDevice(1));
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  store<<<1, 1, 0, stream>>>(results + 1);
  CHECK(cudaStreamSynchronize(stream));
  std::printf("value %d\n", results[0]);
}

struct GlobalOwner {
  void* memory = nullptr;
  ~GlobalOwner() {
    if (memory != nullptr) cudaFree(memory);
  }
} global_owner;

}  // namespace

int main(int, char** arguments) {
  using enum std::memory_order;
  const std::string what = arguments[1];
  int* values = nullptr;
  CHECK(cudaMalloc(&values, 8 * sizeof(int)));
  if (what == "empty-grid" || what == "old-error") store<<<0, 1>>>(values);
  if (what == "old-error") {
    store<<<1, 1>>>(values);
    std::puts(cudaGetErrorName(cudaGetLastError()));
  }
  if (what == "not-ready") {
    store<<<1, 1>>>(values);
    while (cudaStreamQuery(nullptr) == cudaErrorNotReady) {
    }
  }
  if (what == "short-memset") {
    int copied[8];
    CHECK(cudaMemset(values, 0, 8));
    CHECK(cudaMemcpy(copied, values, sizeof copied, cudaMemcpyDeviceToHost));
  }
  if (what.starts_with("download")) read_a_download(values, what == "download-awaited");
  if (what.starts_with("free")) read_after_a_free(what == "free-awaited");
  if (what.starts_with("wait-for-other")) read_after_another_wait(what.ends_with("device"));
  if (what == "global") CHECK(cudaMalloc(&global_owner.memory, 1));
  if (what == "gives-up") return 1;
  if (what == "flag-ordered") use_mailbox(release, acquire, false);
  if (what == "flag-fenced") use_mailbox(relaxed, relaxed, true);
  if (what == "flag-no-release") use_mailbox(relaxed, acquire, false);
  if (what == "flag-no-acquire") use_mailbox(release, relaxed, false);
  CHECK(cudaFree(values));
}
