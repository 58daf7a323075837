#include "linalg/rounded_loop_bodies.hpp"

const shapejit::linalg::Loops shapejit::linalg::avx512_loops = own_loops;
