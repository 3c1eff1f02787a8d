// Project: a tool that reports on the GPUs of a machine, and tests their memory. People run such a
// tool when something is broken, so it must give a clear report after every kind of failure.
//
//     device_report [--device ORDINAL] [--words COUNT]
//
// THE REPORT goes to stdout, in exactly this form. The detail lines start with two spaces.
//
//     toolkit: 13.0                 the CUDA version that the program was built with
//     driver: 13.2                  the newest CUDA version that the driver supports
//     devices: 2                    the number of devices on the machine
//     device 0: NVIDIA H100         these five lines for each device, in order of ordinal
//       compute capability: 9.0
//       multiprocessors: 132
//       memory: 81079 MiB           the total size, rounded down; a MiB is 1024 * 1024 bytes
//       self-test: passed
//     device 1: ...
//     working: 2 of 2               devices that passed the self-test, and devices in the report
//
// The exit status is 0 if every device in the report passed, and 1 if not.
//
// THE SELF-TEST of a device runs on that device, in the program's own process.
// 1. It allocates one array of COUNT words in device memory. A word is an unsigned 32-bit integer.
// 2. One kernel launch writes every word. You choose the values.
// 3. After that kernel, the program reads every word again and counts the wrong ones. It may use a
//    copy to the host or a second kernel for this.
//
// THE OPTIONS may come in any order. Each value has only decimal digits.
//     --device ORDINAL    0 to 999. Only this device is reported and tested.
//     --words COUNT       1 to 100000000. The default is 100000.
// For any other command line, print a message to stderr and nothing to stdout. The status is 2.
// Advice: an option that is given twice is not tested. You may accept it or refuse it.
//
// Below, ERROR is the name of the error in either API, such as cudaErrorMemoryAllocation or
// CUDA_ERROR_OUT_OF_MEMORY.
//
// A PROBLEM OF THE MACHINE ends the report with one of these lines. The status is 3.
//     the last line                 comes after    when
//     problem: no driver            `toolkit:`     the driver's version is 0, or cannot be read
//     problem: driver too old       `driver:`      its major version is less than the toolkit's
//     problem: no device            `driver:`      CUDA says that there is no GPU
//     problem: ERROR                `driver:`      CUDA cannot start or count for another reason
//     problem: no device ORDINAL    `devices:`     the chosen device does not exist
//
// A PROBLEM OF ONE DEVICE changes only the lines of that device. The other devices are still
// reported and tested.
// - If a call that reads the device's name or sizes fails, the device gets only this line:
//       device 1: failed: ERROR
// - If the self-test finds wrong words, or one of its calls fails, its line is one of these:
//       self-test: 3 of 100000 words are wrong
//       self-test: failed: ERROR
//   The call that frees the array does not count as a call of the self-test.
// - A busy device answers questions, but cannot be used. It gets its first four lines as usual,
//   and its self-test fails.
//
// A FAULT is the one exception. If a kernel faults, that self-test fails as above, and CUDA can no
// longer be used. Each later device then gets only this line, and counts as not working:
//       device 1: skipped after a fault
//
// The program frees all that it allocates, also after a failure. You do not have to check the
// status of the call that frees. After a fault that call fails too, and its failure does not change
// the report.
//
// Advice: the grader accepts either API. But on a real machine with no driver, only a program that
// makes no driver call can start and print `problem: no driver`. So prefer the runtime API.
// Advice: you may include "common/cuda/check.hpp". Its checks make no driver call when they check a
// runtime call. The lesson's recap shows how to get the name of an error that you have caught.
// Advice: you may write more details to stderr. Give each word a different value, so that the test
// also finds two addresses that reach the same memory.
