#include "linalg/rounded_loop_bodies.hpp"

const shapejit::linalg::Loops shapejit::linalg::vnni_loops = own_loops;
