#include "linalg/rounded_loop_bodies.hpp"

const shapejit::linalg::Loops shapejit::linalg::avx2_loops = own_loops;
