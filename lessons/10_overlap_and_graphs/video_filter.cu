// Write a program that filters a video on the GPU.
//
//     video_filter [--device N] INPUT OUTPUT FILTER [FILTER...]
//
// It applies the filters to each frame of INPUT, in the order given, and writes OUTPUT. A filter
// may be given more than once. The program uses device N, or device 0 if there is no --device.
//
// THE FILES
// INPUT is a Y4M video: one header line, and then zero or more frames. A line ends with '\n'.
// - The header line is "YUV4MPEG2" and then fields, in any order. Each field follows a space, and
//   its first letter says what it is. For example: "YUV4MPEG2 W640 H480 F25:1 Ip Cmono".
//   W is the width and H is the height. Both must be there, and must be numbers from 1 to 8192.
//   C is the colour format. Ignore all other fields.
//   Advice: the tests have no header with an extra space, or with W, H or C twice. You may accept
//   or refuse such a header.
// - A frame is a frame line, then W * H grey bytes, and then its colour bytes.
//   The frame line is "FRAME", or starts with "FRAME" and a space.
//   The grey bytes are the pixels, row by row from the top. 0 is black, and 255 is white.
// - With "Cmono", a frame has no colour bytes. With "C420", "C420jpeg", "C420mpeg2", "C420paldv" or
//   no C field, it has 2 * ((W + 1) / 2) * ((H + 1) / 2) colour bytes.
// OUTPUT is an exact copy of INPUT, except that the grey bytes have been filtered. If OUTPUT
// exists, it is replaced. At the end, the program prints two lines like these, and returns 0:
//
//     size: 640x480
//     frames: 250
//
// THE FILTERS
// Each filter gets a grey image, and makes a grey image. Below, p is a pixel of the image that the
// filter gets. For a neighbour outside the image, use the nearest pixel inside the image. All
// divisions are integer divisions.
//   blur      (sum + 4) / 9, where sum adds p and its 8 neighbours.
//   edges     |right - left| + |below - above| of p's neighbours, but at most 255.
//   stretch   (p - low) * 255 / (high - low), where low and high are the smallest and the largest
//             pixel of the image that the filter gets. If they are equal, the result is p.
//   motion    |p - q|, where q is the same pixel of the image that this filter got for the
//             previous frame. For the first frame, q is 0. Each `motion` has its own q.
//
// THE PIPELINE
// - Each frame's grey bytes are copied from pinned memory to device memory, filtered by kernels in
//   a graph, and copied back to pinned memory. The copies may be inside or outside the graph.
// - Three things must be able to run at once: one frame's upload, another frame's kernel, and a
//   third frame's download. At most 4 frames of a video may be exceptions, such as the first two.
// - The limits in this item start at frame 17. Each frame may then cost at most one graph launch,
//   and one call that makes the host wait. It must cost no other launch, no capture, no
//   instantiation, and no allocation of device memory or pinned memory. Copies, memsets and event
//   calls are not limited, unless they make the host wait.
// - A longer video must not need more device memory or pinned memory.
//   Advice: do not keep the whole file in ordinary memory either.
//
// FAILURES
// In each of these cases, print a message to stderr, release everything, and return a status that
// is not 0:
// - An argument is missing, a filter is unknown, or N is not the number of a device.
// - INPUT cannot be opened, or OUTPUT cannot be created. Advice: also check that writing succeeds.
// - OUTPUT is the same file as INPUT. The file must stay unchanged.
//   Advice: std::filesystem::equivalent can tell.
// - The header line does not follow the rules above, or has any other colour format.
//   Advice: leave OUTPUT unchanged in this case.
// - A frame has a wrong frame line, or the file ends inside a frame. OUTPUT must then have the
//   header line and all the complete frames before that frame, and nothing more.
// - A CUDA call fails. Calls that only clean up are the exception.
