// Write image_formula, a command that applies formulas to an image.
//
//     image_formula [--device N] INPUT OUTPUT FORMULA...
//
//     image_formula in.ppm out.ppm "white - v"                        the negative
//     image_formula in.ppm out.ppm "(r + g + b) / 3" "v - at(1, 0)"   grey, and then its edges
//
// The program reads the image file INPUT, applies one or more formulas in order, and writes the
// file OUTPUT. If OUTPUT is "-", it writes the image to stdout, and nothing else there. INPUT and
// OUTPUT may be the same file. On success, the exit status is 0.
//
// FORMULAS
//
// A sample is one number of an image. A grey pixel has one sample. A colour pixel has three: red,
// green and blue. A formula is an expression in CUDA C++, which gives the new value of one sample.
// It may call CUDA's device functions, such as fabsf, and it may use these names:
//
//     float v              the old value of this sample
//     float r, g, b        the old samples of this pixel; in a grey image, all three are v
//     float white          the largest value that a sample of this image may have
//     int x, y             the column and the row of this pixel; (0, 0) is the top left pixel
//     int c                which sample this is: 0 for red or grey, 1 for green, 2 for blue
//     int width, height    the size of the image, in pixels
//     float at(dx, dy)     the old sample c of the pixel (x + dx, y + dy); dx and dy are ints
//
// For a pixel outside the image, `at` uses the nearest pixel inside. This is true for every dx and
// dy, even for the largest int. "Old" means before this formula: each formula sees the finished
// image of the previous formula.
//
// After each formula, its result becomes a sample. Convert the result to float, and round it to the
// nearest whole number, as `roundf` does: 2.5 becomes 3. A result below 0 becomes 0, a result above
// `white` becomes `white`, and NaN becomes 0.
//
// FILES
//
// INPUT is a PGM or PPM file. It starts with two characters that name its format:
//
//     P2  grey, text      P3  colour, text      P5  grey, binary      P6  colour, binary
//
// Three decimal numbers follow: `width`, `height` and `white`. `width` and `height` are from 1 to
// 16384, and `white` is from 1 to 255. Before each of these numbers, there is whitespace: one or
// more spaces, tabs, \r, \n or comments. A comment starts with # and ends with the next \n. It
// needs no space before it, so "P2#note\n3" is a valid start.
//
// The samples follow, row by row, and pixel by pixel in each row. No sample is larger than `white`.
// In a text file, the samples are decimal numbers with whitespace before each. In a binary file,
// exactly one whitespace character follows the number `white`, and then each sample is one byte.
// Ignore anything after the last sample.
//
// Advice: two cases are your choice, and are not tested. One is a comment between the number
// `white` and the last text sample. The other is a \r in the middle of a comment.
//
// OUTPUT has the same format, `width`, `height` and `white` as INPUT. Its header is like
// "P2\n640 480\n255\n". In a text file, each row is one line that ends with \n, with one space
// between its samples.
//
// THE GPU
//
// - Compile the formulas with NVRTC, and run them on device N. The default is device 0.
// - Load the PTX, because the simulator cannot run a cubin. If the load fails with
//   CUDA_ERROR_UNSUPPORTED_PTX_VERSION, load the cubin instead.
// - Divide a large image among many blocks, each with at least 32 threads.
// - Do not copy the image to the host between formulas. In each direction, the program may copy at
//   most 4 bytes for each sample, plus 4 KiB, however many formulas there are.
// - Free all memory, unload all modules, and release or destroy each context that you retained or
//   created. Do this after a failure too. You may use cudaSetDevice, which needs no release.
//
// FAILURES
//
// These are failures: wrong arguments, a device that does not exist, an INPUT that is missing or
// breaks the rules above, an OUTPUT that cannot be created, a formula that does not compile, and a
// failed CUDA call. After a failure, print a message to stderr, and end with a status that is not
// 0. Print nothing to stdout, and do not create or change OUTPUT. A failed call that only releases
// something does not have to count as a failure: a warning is enough.
//
// If a formula does not compile, the message includes the compiler's whole log. It also says which
// formula is wrong, with words such as "formula 2" for the second. A warning is not a failure.
//
// Advice: this is a .cpp file, so it cannot use <<<>>>. Its kernel is a string. You may use the
// classes in common/cuda. You may copy any code from runtime_compilation.cpp, including the given
// functions `check`, `fetch` and `architecture_option`.
