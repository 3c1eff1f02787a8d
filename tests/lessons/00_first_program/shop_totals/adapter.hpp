#pragma once

#include <cuda_runtime_api.h>

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::shop_totals {

struct Calls {
  /// Each sale is two ints: the shop, and the cents.
  cudaError_t (*add_up)(int* totals, int shop_count, const int* sales, int sale_count);
};

}  // namespace hostside::exercises::shop_totals

#ifdef HOSTSIDE_BUILDING_ANSWER
HOSTSIDE_EXPORT_ANSWER(
    shop_totals, .add_up = [](int* totals, int shop_count, const int* sales, int count) {
      return shop_totals(totals, shop_count, reinterpret_cast<const Sale*>(sales), count);
    })
#endif
