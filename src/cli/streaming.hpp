#pragma once

#include <functional>
#include <string>

#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace shapejit::cli {

/// What the commands share that apply a model to a file.
struct ModelArguments {
  std::string model;
  std::string data;
  std::string output = "-";
  ReadOptions read;
  EngineSettings engine;

  AnyModel load() const { return AnyModel::load(model, engine.run.memory_limit); }
  Output open_output() const { return Output(output, inputs_of(data, read, model)); }
};

using BlockWork = std::function<void(const Engine& engine, SeriesBatch series)>;

/// Hands the series of the data to `work` in blocks, in memory that does not depend on its size.
/// `work` makes `results_per_series` doubles for each. It gets all series before a bad one.
void for_each_block(const ModelArguments& arguments, const AnyModel& model,
                    std::size_t results_per_series, const BlockWork& work);

}  // namespace shapejit::cli
