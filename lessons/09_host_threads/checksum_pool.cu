// checksum_pool [--workers N] [--piece BYTES] FILE...
//
// Write this program. It computes the Adler-32 checksum of each file, and uses all GPUs for that.
// The lesson has the formula. Kernels must compute the sums over the bytes.
//
// Arguments
// - The options come before the files, in any order. Every option starts with "--".
//   Advice: treat every argument after the first file as a file, even if it starts with "--".
// - N is the number of worker threads for each GPU: 1 to 8. The default is 2.
// - BYTES is the size of a piece: 1 to 16777216. Advice: use 1048576 as the default.
// - If an option is unknown, if its value is missing or is not a whole number in its range, or if
//   there is no file: write a message to stderr, print nothing, and end with status 2.
//
// Output
// - Print one line for each file, in the order of the arguments. The line has the checksum as 8
//   lower-case hexadecimal digits, the size in bytes, and the name, with one space between them:
//       024d0127 3 abc.txt
// - A file may hold any bytes. An empty file has the checksum 00000001.
// - Print and flush each line as soon as that file and all earlier files are done.
//
// Workers
// - Each GPU has N workers, and all workers run at the same time. A worker computes one file at a
//   time. When it is free, it takes the first file that no worker has taken.
// - If one worker is slow, the other workers go on with all the remaining files.
// - While it works on files, a worker never waits for the GPU work of another worker. So workers do
//   not share a stream. Only during set-up and clean-up may a worker use the legacy stream, or wait
//   for a whole device.
// - A file may be larger than the GPU's memory. Launch a kernel for each piece of the file.
// - For each worker, make at most 6 allocations of device or pinned memory, however many files
//   there are. Together they may have at most 4 * BYTES + 16384 bytes.
//
// Failures
// - A file fails if it cannot be opened or read, or if a CUDA call fails while a worker computes
//   it. Print no line for that file. Write a message with its name to stderr. The worker goes on
//   with the next file.
// - A worker may be unable to start, for example because its GPU has no free memory. That worker
//   writes a message to stderr and takes no file. The other workers do all the work.
// - If there is no GPU, or no worker can start, write a message to stderr.
// - Write a message to stderr for every failed CUDA call. Calls that only release something are the
//   exception.
// - End with status 0 if every file got its line, and otherwise with status 1. In both cases,
//   release everything first.
//
// Advice: use the owners in common/cuda, such as hostside::Stream and hostside::PinnedBuffer.
