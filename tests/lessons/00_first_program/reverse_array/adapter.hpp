#pragma once

#include "common/grading/answer_export.hpp"

namespace hostside::exercises::reverse_array {

struct Calls {
  void (*reverse)(int* output, const int* input, int count);
};

}  // namespace hostside::exercises::reverse_array

#ifdef HOSTSIDE_BUILDING_ANSWER
HOSTSIDE_EXPORT_ANSWER(reverse_array, .reverse = reverse_array)
#endif
