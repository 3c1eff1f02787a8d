#pragma once

// The course's class Ring, for the steps after step 1. It has the same members as the class in
// ring.cpp, and the comments there describe them. The file below holds the answer to step 1, so
// write your own answer before you open it.

#include "tests/lessons/12_capstone/finished_ring.hpp"
