#pragma once

#include <functional>
#include <string>

#include "cli/flags.hpp"
#include "cli/output.hpp"

namespace shapejit::cli {

/// What the commands share that apply a model to a file. Their own options may follow.
struct ModelFlags : RunFlags {
  ModelFlags(CommandLine& line, const char* output_help, const char* model_help = "A model file",
             const char* data_help = "Series with or without labels; - is standard input");
  AnyModel load() const { return AnyModel::load(model, run.memory_limit); }
  Output open_output() const { return Output(output, inputs_of(data, read, model)); }

  std::string model;
  std::string data;
  std::string output = "-";
};

/// Whether the flags --csv and --json, or else the output's name, ask for JSON.
bool wants_json(bool csv, const JsonFlag& json, const std::string& output);
/// One of a JSON array that is written an item at a time, between "[" and "\n]\n".
std::string json_item(const Json& item, bool is_first);

using BlockWork = std::function<void(const Engine& engine, SeriesBatch series)>;

/// Hands the series of the data to `work` in blocks, in memory that does not depend on its size.
/// `work` makes `results_per_series` doubles for each. It gets all series before a bad one.
void for_each_block(const ModelFlags& flags, const AnyModel& model, std::size_t results_per_series,
                    const BlockWork& work,
                    const std::function<void(const Dataset&)>& on_block = {});

}  // namespace shapejit::cli
