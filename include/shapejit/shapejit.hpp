#pragma once

// The whole public API.
#include "shapejit/any_model.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/classifier.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/engine.hpp"
#include "shapejit/ensemble.hpp"
#include "shapejit/error.hpp"
#include "shapejit/evaluation.hpp"
#include "shapejit/limits.hpp"
#include "shapejit/model_file.hpp"
#include "shapejit/pooled.hpp"
#include "shapejit/regressor.hpp"
#include "shapejit/transform.hpp"
#include "shapejit/warmup.hpp"
