#pragma once

#include <cuda.h>

#include <cstddef>

#include "common/grading/answer_export.hpp"

struct GpuStore;

namespace hostside::exercises::gpu_store {

struct Calls {
  CUresult (*open)(int, GpuStore**);
  void (*close)(GpuStore*);
  CUresult (*put)(GpuStore*, const char*, const void*, std::size_t);
  CUresult (*get)(GpuStore*, const char*, void*, std::size_t);
  CUresult (*find)(GpuStore*, const char*, void**, std::size_t*);
  CUresult (*remove)(GpuStore*, const char*);
  CUresult (*move)(GpuStore*, int);
};

}  // namespace hostside::exercises::gpu_store

#ifdef HOSTSIDE_BUILDING_ANSWER
HOSTSIDE_EXPORT_ANSWER(gpu_store, .open = gpu_store_open, .close = gpu_store_close,
                       .put = gpu_store_put, .get = gpu_store_get, .find = gpu_store_find,
                       .remove = gpu_store_remove, .move = gpu_store_move)

// These do not compile if the answer has defined a function without extern "C".
// NOLINTBEGIN(readability-redundant-declaration)
extern "C" {
decltype(gpu_store_open) gpu_store_open;
decltype(gpu_store_close) gpu_store_close;
decltype(gpu_store_put) gpu_store_put;
decltype(gpu_store_get) gpu_store_get;
decltype(gpu_store_find) gpu_store_find;
decltype(gpu_store_remove) gpu_store_remove;
decltype(gpu_store_move) gpu_store_move;
}
// NOLINTEND(readability-redundant-declaration)
#endif
