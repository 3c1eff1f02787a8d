// Write a whole program, with its own main. It finds the smallest factor of each number on its
// command line:
//
//     smallest_factor 91 97 12
//
// prints
//
//     91 = 7 * 13
//     97 is prime
//     12 = 2 * 6
//
// - Each argument is a whole number from 2 to 1000000. There can be thousands of arguments.
// - The program prints one line for each argument, in the same order, and nothing else. The first
//   factor is the smallest number from 2 up that divides the argument. The exit status is 0.
// - A kernel searches for the factors. The host only reads the arguments and prints the results.
// - If there is no argument, or an argument is not such a number, the program prints a message on
//   stderr and nothing on stdout. The exit status is then not 0.
// - If a CUDA call or a launch fails, the program prints a message on stderr, and the exit status
//   is not 0. In this case only, the program may exit without freeing its device memory.
//
// Advice: start from example/squares.cu. std::strtol converts an argument, and tells you where the
// number ends, so that you can refuse "12x". You may accept or refuse "+12" and " 12".
