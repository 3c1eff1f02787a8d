// Write gpu_store: a plug-in that keeps named values in GPU memory for another program, the
// application. A value is any sequence of bytes. The application can read a value back, or give its
// address to its own kernels. This file has no `main`.
//
// THE STORE'S MEMORY AND REFERENCES
//
// - Each value has one allocation, in the primary context of the store's device. Between calls, the
//   store has no other device memory.
// - A context costs memory. So between calls, a store holds references only to the primary context
//   of its own device, and an empty store holds no reference at all.
//
// THE INTERFACE
//
// Define the type GpuStore as you like. Define these functions, with exactly these signatures:
//
//     struct GpuStore;
//
//     extern "C" {
//     CUresult gpu_store_open(int ordinal, GpuStore** store);
//     void gpu_store_close(GpuStore* store);
//     CUresult gpu_store_put(GpuStore* store, const char* name, const void* data, size_t bytes);
//     CUresult gpu_store_get(GpuStore* store, const char* name, void* data, size_t capacity);
//     CUresult gpu_store_find(GpuStore* store, const char* name, void** address, size_t* bytes);
//     CUresult gpu_store_remove(GpuStore* store, const char* name);
//     CUresult gpu_store_move(GpuStore* store, int ordinal);
//     }
//
// open    Makes an empty store on device number `ordinal`, and writes its pointer to *store. The
//         ordinal -1 means the device of the context that is current during this call, or device 0
//         if no context is current. If open fails, it writes null to *store.
// close   Destroys the store and all of its values. A null store is allowed, and does nothing.
// put     Copies `bytes` bytes from `data` in host memory to the store, under the name `name`. An
//         older value with that name is replaced, whatever its size. The application may change
//         `name` and `data` as soon as put returns.
// get     Copies the whole value to `data` in host memory, which has room for `capacity` bytes. It
//         writes nothing after the end of the value.
// find    Writes the value's device address to *address, and its size to *bytes. The address stays
//         valid until that value is replaced or removed, or the store is moved or closed. The
//         application may change the bytes at that address. It waits for its kernels and copies
//         before it calls the store again. Then get and move use the changed bytes.
// remove  Removes the value, and frees its device memory.
// move    Moves all values to device number `ordinal`, where later values go too. The ordinal -1
//         has the same meaning as for open. The store may be empty, or on that device already.
//
// RESULTS
//
//     CUDA_SUCCESS               The function did its work.
//     CUDA_ERROR_INVALID_VALUE   A pointer argument is null, put got 0 bytes, or the capacity for
//                                get is smaller than the value.
//     CUDA_ERROR_NOT_FOUND       get, find or remove got a name that is not in the store.
//     CUDA_ERROR_INVALID_DEVICE  `ordinal` is not -1, and is not the number of a device.
//
// If a CUDA call fails, and the function therefore cannot do its work, it returns the error of that
// call. After any error the store is unchanged, and nothing has leaked. So a failed put keeps the
// old value, and a failed move keeps every value on the old device. No exception may leave a
// function.
//
// Any CUDA call may fail, except the calls that clean up: a free, a release, restoring the context
// stack, and making a context current in order to free memory.
//
// THE APPLICATION
//
// - It may not have called CUDA at all. It may also use the runtime API, or have any contexts on
//   its stack, on any device. Its stack may be different for each call.
// - Every function leaves the context stack and the runtime's last-error slot as it found them. The
//   application's own device memory stays valid.
// - Several stores may be open. They are independent of each other.
// - Any thread may call any function, and several threads may use one store at the same time. A get
//   gives one whole value, even while another thread replaces it. You may run the calls of one
//   store one at a time. The application calls close only after all other calls have returned.
//
// Advice: use only the driver API, because the runtime never releases its reference.
// Advice: if host memory runs out, return CUDA_ERROR_OUT_OF_MEMORY. If two errors apply to one
// call, you may return either.
// Advice: cuCtxGetDevice gives a handle, but hostside::PrimaryContext takes an ordinal. The lesson
// says how to find the ordinal, under "The course's owner".
// Advice: start by defining all seven functions with almost empty bodies, so that the file
// compiles. Then make the tests pass one at a time.
