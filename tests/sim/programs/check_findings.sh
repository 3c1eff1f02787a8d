#!/bin/sh
# check_findings.sh COURSE: what `course run` says of each part of the programs below.
set -eu
course=$1
here=$(dirname -- "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=0

# expect STATUS PHRASE ARGUMENT...
expect() {
  wanted=$1 phrase=$2
  shift 2
  status=0
  "$course" run --backend sim "$@" >"$work/said" 2>&1 </dev/null || status=$?
  [ "$status" = "$wanted" ] && { [ -z "$phrase" ] || grep -qF -- "$phrase" "$work/said"; } && return
  echo "FAILED $*: expected status $wanted and '$phrase', and got status $status after:"
  cat "$work/said"
  failed=1
}

while read -r part wanted phrase; do
  expect "$wanted" "$phrase" "$here/findings.cu" -- "$part"
done <<END
heap-overrun 3 at offset 16 of a buffer from a kernel's malloc of 16 bytes
heap-freed 3 read a buffer from a kernel's malloc that had been freed
heap-freed-twice 3 freed memory that was freed already
heap-leak 0 from this kernel's malloc was never released
graph-in-a-kernel 3 wrote to a device buffer that had been freed
graph-in-a-copy 3 read a device buffer that had been freed
graph-rightly 0
swap-loop 0 sum: 384.00
read-beside-an-atomic 3 global-race
write-beside-a-swap 3 global-race
pinned-leak 0 from this cudaMallocHost or cudaHostAlloc was never released
managed 0 1, too long: 1, to the null stream: 1
texture 1 cudaMallocArray: textures and surfaces are out of scope
surface 1 textures and surfaces are out of scope
tensor-cores 1 tensor cores are out of scope
END

# With no phrase, a part must give no error and no warning.
while read -r program part wanted phrase; do
  expect "$wanted" "$phrase" "$here/$program.cu" -- "$part"
  if [ -z "$phrase" ] && grep -A3 '^WARNING' "$work/said"; then failed=1; fi
done <<END
threads right-ways 0
threads reuse 0
threads launches 0
threads own-wait 0
threads sleep 3 one thread writes memory that another thread reads
threads relaxed 3 data-race
threads volatile 3 data-race
threads shared-lock 3 data-race
threads host-function 3 a host function writes memory that another thread reads
threads borrowed-wait 3 host-read-too-early
threads event 3 event-race
threads host-event 3 event-race
threads shared-event 0
threads two-streams 3 Two threads queued this work
threads calls 0 WARNING unordered-calls
threads uploads 0 WARNING unordered-calls
threads detached 0 WARNING thread-outlives-main
threads detached 0 the thread was detached here
threads hand-over-semaphore 3 its thread let the other thread continue here
threads hand-over-mutex 3 its thread let the other thread continue here
warnings wait-for-other-stream 3 a wait that does not cover the kernel \`store\` is here
warnings wait-for-other-device 3 is on device 0, but the host waited only for device 1 here
warnings short-memset 0 only 8 of its 32 bytes were written here
tiles right 0
tiles write-in-branch 3 shared-race
tiles write-in-call 3 shared-race
tiles write-in-next-round 3 shared-race
tiles overrun 3 shared-out-of-bounds
warnings not-ready 0
warnings empty-grid 0 cudaLaunchKernel failed with cudaErrorInvalid
warnings old-error 0 cudaLaunchKernel left the error here
warnings short-memset 0 nothing has written 24 of them
warnings global 0 cudaFree failed with cudaErrorCudartUnloading
warnings download 0 WARNING unpromised-wait
warnings download-awaited 0
warnings free 0 WARNING unpromised-wait
warnings free-awaited 0
warnings gives-up 1 The program ended itself with status 1
warnings flag-ordered 0
warnings flag-fenced 0
warnings flag-no-release 3 with a write that does not release
warnings flag-no-acquire 3 with a read that does not acquire
END

# The seed chooses how threads interleave, and nothing else does.
interleave() {
  for seed in 1 2 3 4 5 6; do
    "$course" run --backend sim --seed "$seed" "$here/threads.cu" -- interleave 2>/dev/null
  done
}
interleave >"$work/once"
interleave >"$work/again"
if ! cmp "$work/once" "$work/again" || ! grep -q 'made 2' "$work/once" ||
  [ "$(grep order "$work/once" | sort -u | wc -l)" != 6 ]; then
  echo "FAILED: each seed must give an order of its own, and the same one each time:"
  cat "$work/once" "$work/again"
  failed=1
fi

# A beginner's compile errors.
while IFS='|' read -r file code phrase; do
  printf '#include <nvrtc.h>\n#include "common/cuda/check.hpp"\n%s\n' "$code" >"$work/$file"
  expect 2 "$phrase" "$work/$file"
done <<END
a.cu|__global__ void k() {} int main() { HOSTSIDE_CHECK(k<<<1, 1>>>()); }|A launch returns no result
b.cu|int main() { HOSTSIDE_WARN(nvrtcVersion(0, 0)); }|compare an NVRTC result
c.cpp|int main() { HOSTSIDE_CHECK(nvrtcVersion(0, 0)); }|compare an NVRTC result
d.cu|int one() { return 1; } __global__ void k(int* to) { *to = one(); }|marked __device__
e.cu|__global__ void k() {} int main() { k(); }|launched, not called
f.cpp|int main() { hostside::Stream stream; }|#include the header
g.cu|int main() { std::mutex mutex; }|#include the header
h.cpp|#include "stream.hpp"|begin with common/cuda/
i.cpp|// Nothing yet.|it has no main function
END

echo '__global__ void child() {} __global__ void parent() { child<<<1, 1>>>(); }' >"$work/nested.cu"
expect 2 'dynamic parallelism is out of scope' "$work/nested.cu"

cat >"$work/asserts.cu" <<END
#include <cassert>
__global__ void insist(int n) { assert(n > 0); }
int main() { insist<<<1, 1>>>(0); cudaDeviceSynchronize(); }
END
expect 3 'asserts.cu:2  thread 0 of block 0 failed the assertion' -G "$work/asserts.cu"

cat >"$work/apart.cu" <<END
__device__ void elsewhere();
__global__ void call() { elsewhere(); }
int main() { call<<<1, 1>>>(); cudaDeviceSynchronize(); }
END
expect 3 'separate compilation (-rdc=true) is out of scope' "$work/apart.cu"

echo 'extern "C" int omp_get_thread_num(); int main() { return omp_get_thread_num(); }' >"$work/omp.cpp"
expect 2 'OpenMP is out of scope' "$work/omp.cpp"
exit $failed
