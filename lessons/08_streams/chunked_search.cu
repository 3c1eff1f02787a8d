// Write a program that searches a file of any size on the GPU, one chunk at a time.
//
//     chunked_search PATTERN FILE [--chunk BYTES] [--ignore-case] [--max COUNT] [--device NUMBER]
//
// Arguments
// - PATTERN is always the first argument. It is plain text of 1 to 200 bytes, with no '\n'.
// - FILE is always the second argument. If it is -, the program reads stdin, which may be a pipe.
// - The options follow in any order. Their numbers are written with decimal digits only.
//   --chunk BYTES    The size of a chunk, from 1 to 4000000. The last chunk may be shorter. A
//                    chunk may be shorter than PATTERN. Advice: use 1048576 as the default.
//   --ignore-case    The letters A to Z and a to z match each other. No other byte is affected.
//   --max COUNT      Stop after the first COUNT matches. COUNT is from 1 to 1000000000.
//   --device NUMBER  The device to use. The default is 0.
//
// Output
// - A match is a place where the file contains PATTERN. Matches may overlap: "aa" has two matches
//   in "aaa". A match may start in one chunk and end in a later chunk. A match belongs to the
//   chunk that holds its last byte.
// - For each match, in the order of the file, print one line: LINE:COLUMN of its first byte.
//   Both numbers start at 1. Only '\n' ends a line. Every other byte is one column, also '\r', a
//   zero byte, and each byte of a UTF-8 character.
// - Then print "matches: " and the number of matches that you printed. End with status 0, also if
//   there is no match or the file is empty. For the pattern "an" and the file "banana\nand":
//       1:2
//       1:4
//       2:1
//       matches: 3
//
// Work on the GPU
// - Kernels find the matches. Launch at least one kernel for each chunk. The host may count the
//   lines and columns.
// - Launch the kernel for the next chunk before you wait for the kernel of this chunk. That wait
//   must not include the next chunk's kernel. A polling loop also counts as a wait.
// - Per chunk, make at most 2 CUDA calls that wait. Set-up, clean-up and queries do not count.
// - Results must appear early. Do not read chunk N + 4 before you have printed and flushed
//   (std::fflush) the matches of chunk N. The input buffer of the C or C++ library does not count.
//   Within this limit, matches may stay unprinted while the program waits for a slow pipe.
// - After the last match that --max allows, read at most 4 more chunks.
// - Use at most 200 * BYTES + 65536 bytes of device and pinned memory together. This limit is much
//   more than you need, and does not depend on PATTERN. Reuse that memory: a longer file must not
//   need more allocations or larger allocations.
//
// Errors
// - These are errors: a missing or invalid argument, an unknown option, a file that cannot be
//   opened or read (such as a directory), a device that does not exist, and a failed CUDA call.
// - After an error, print a message on stderr and end with a non-zero status. Matches that you have
//   already printed must be right. Print nothing else on stdout, and no "matches:" line.
// - If a wait fails during clean-up, when all results are known, a message on stderr is enough.
// - Release every CUDA resource before the program ends, also after an error.
//
// Advice: use 64-bit numbers for positions in the file, and keep the host's memory use fixed too.
// Advice: you may use the classes in common/cuda. One stream is enough.
