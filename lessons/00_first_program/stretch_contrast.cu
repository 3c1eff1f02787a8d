// Write a tool that improves a grey photo with low contrast:
//
//     stretch_contrast INPUT.pgm OUTPUT.pgm
//
// The input
// - It is a PGM file. Its header has four fields: P2 or P5, the width, the height, and 255.
// - The width and the height are from 1 to 16384.
// - White space (spaces, tabs, \r and \n) separates the fields. Between two fields there can also
//   be comments. A comment starts with # after white space, and goes to the end of its line.
// - After 255 comes exactly one white-space character, and then the pixels, row after row.
// - In a P5 file, each pixel is one byte. In a P2 file, each pixel is a decimal number from 0 to
//   255, with any white space between the numbers. A pixel's value is called its level.
// - Anything after the last pixel is ignored.
//
// The calculation, all in integers
// - Let `skip` be the number of pixels divided by 100, rounded down.
// - `low` is the lowest level such that more than `skip` pixels have that level or a lower one.
// - `high` is the highest level such that more than `skip` pixels have that level or a higher one.
// - In other words: imagine the pixels sorted from dark to bright, and numbered from 0. `low` is
//   the level of pixel number `skip`. `high` is the same, with the pixels sorted from bright to
//   dark.
// - A level below `low` becomes 0, and a level above `high` becomes 255. Any other level becomes
//   (level - low) * 255 / (high - low), rounded down.
// - But if `low` equals `high`, no pixel changes.
// - One kernel counts the pixels of each level, and another kernel calculates the new pixels. The
//   host may find `low` and `high` from the counts.
//
// The output
// - OUTPUT.pgm is always a P5 file, and replaces any old file of that name. For an image that is 64
//   wide and 48 high, it has exactly the header "P5\n64 48\n255\n", and then the pixels.
// - The program prints one line on stdout, in this form, and its exit status is 0:
//
//       64 x 48 pixels, low 97, high 150
//
// Failures
// - After any failure, the program prints a message on stderr, and its exit status is not 0.
// - These are failures: a wrong number of arguments; an input that is missing, too short, or not as
//   described above; an output that cannot be opened or completely written, for example because
//   the disk is full; a CUDA call or a launch that fails.
// - If the input is bad, the program does not create or change OUTPUT.pgm.
// - The program frees its device memory before it exits, except after a failure of CUDA.
