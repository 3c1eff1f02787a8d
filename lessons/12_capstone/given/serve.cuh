#pragma once

// The course's kernel serve(), for the steps after step 2. The comments in worker.cu describe it.
// The file below holds the answer to step 2, so write your own answer before you open it.

#include "tests/lessons/12_capstone/finished_serve.cuh"
