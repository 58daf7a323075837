#include "linalg/rounded_loop_bodies.hpp"

const shapejit::linalg::Loops shapejit::linalg::baseline_loops = own_loops;
