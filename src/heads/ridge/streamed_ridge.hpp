#pragma once

#include "ridge/iterative_ridge.hpp"
#include "ridge/trials.hpp"

// Ridge on more series than there is room for. Only a sample's features are kept. The fit to that
// sample chooses alpha and gives the held-out scores. It is also so good a preconditioner that a
// few passes, which compute the features anew, reach the fit to all series.
namespace shapejit::ridge {

/// A sample of a problem's series, weighted to stand for all.
struct SampledProblem {
  SampledProblem(const RidgeProblem& whole, std::size_t size);

  RowSample sample;
  RidgeProblem problem;
};

/// The memory beside that of an iterative fit to the sample.
std::uint64_t streaming_bytes(std::size_t rows, std::size_t columns, std::size_t targets,
                              std::size_t lanes);

/// `source` has the sample's features, and `sizes` are for those. Throws NotConverged.
RidgeFit fit_streamed_ridge(const Stage& stage, const RidgeProblem& problem,
                            const Producer& produce, const SampledProblem& sampled,
                            FeatureSource& source, const SolverSizes& sizes);

}  // namespace shapejit::ridge
