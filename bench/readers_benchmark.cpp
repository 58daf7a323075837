// The readers' speed in bytes a second, on generated files in the page cache.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "shapejit/dataset.hpp"
#include "support/temporary_directory.hpp"

namespace {

enum class Layout { ts, stamped_ts, tsv, spreadsheet, utf16_tsv, arff, log };
/// Whole numbers take two or three bytes each, which is the hardest case.
enum class Digits { whole, eight, seventeen };

std::string spell(double value, Digits digits) {
  if (digits == Digits::whole) return fmt::format("{}", std::lround(std::abs(value) * 5));
  return fmt::format("{:.{}g}", value / 3, digits == Digits::eight ? 8 : 17);
}

std::string write_file(Layout layout, Digits digits) {
  constexpr std::size_t length = 250;
  const shapejit::Dataset data = shapejit::generate_cbf(8000, length, 1, 0);
  const bool is_ts = layout == Layout::ts || layout == Layout::stamped_ts;
  const bool is_table = !is_ts && layout != Layout::arff;
  const char separator = !is_table ? ',' : layout == Layout::spreadsheet ? ';' : '\t';

  std::string text = is_ts ? "@classLabel true\n" : "";
  for (std::size_t t = 0; layout == Layout::arff && t <= length; ++t) {
    text += fmt::format("@attribute t{} {}\n", t, t < length ? "numeric" : "string");
  }
  if (!is_table) text += "@data\n";
  for (std::size_t i = 0; i < data.size(); ++i) {
    if (is_table) text += data.labels[i] + separator;
    for (std::size_t t = 0; t < length; ++t) {
      const std::string value = spell(data.values[i * length + t], digits);
      if (t > 0) text += separator;
      text += layout == Layout::stamped_ts ? fmt::format("({},{})", t, value) : value;
    }
    text += is_table ? "\n" : (is_ts ? ":" : ",") + data.labels[i] + "\n";
  }
  if (layout == Layout::spreadsheet) std::ranges::replace(text, '.', ',');
  if (layout != Layout::utf16_tsv) return text;
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  return wide;
}

std::string write_log() {
  constexpr std::size_t rows = 400'000;
  const shapejit::Dataset data = shapejit::generate_cbf(1, rows, 5, 0);
  std::string text = "time,a,b,c,d,e,label\n";
  for (std::size_t t = 0; t < rows; ++t) {
    text += fmt::format("2026-01-{:02} {:02}:{:02}:{:02}", 1 + t / 86'400, t / 3600 % 24,
                        t / 60 % 60, t % 60);
    for (std::size_t c = 0; c < data.channels; ++c)
      text += "," + spell(data.values[c * rows + t], Digits::eight);
    text += t / 1000 % 2 == 0 ? ",idle\n" : ",busy\n";
  }
  return text;
}

void read_file(benchmark::State& state, Layout layout, Digits digits) {
  const shapejit::test::TemporaryDirectory folder;
  const auto path =
      folder.write("data", layout == Layout::log ? write_log() : write_file(layout, digits));
  shapejit::ReadOptions options;
  if (layout == Layout::log)
    options = {.layout = shapejit::ReadOptions::Layout::long_form, .window = 100};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(shapejit::read_dataset(path, options));
  }
  const auto bytes = static_cast<double>(std::filesystem::file_size(path));
  state.counters["MB"] = {bytes / 1e6, benchmark::Counter::kIsIterationInvariantRate};
}

BENCHMARK_CAPTURE(read_file, ts, Layout::ts, Digits::eight);
BENCHMARK_CAPTURE(read_file, ts_17_digits, Layout::ts, Digits::seventeen);
BENCHMARK_CAPTURE(read_file, ts_whole_numbers, Layout::ts, Digits::whole);
BENCHMARK_CAPTURE(read_file, ts_time_stamps, Layout::stamped_ts, Digits::eight);
BENCHMARK_CAPTURE(read_file, tsv, Layout::tsv, Digits::eight);
BENCHMARK_CAPTURE(read_file, tsv_whole_numbers, Layout::tsv, Digits::whole);
BENCHMARK_CAPTURE(read_file, tsv_utf16, Layout::utf16_tsv, Digits::eight);
BENCHMARK_CAPTURE(read_file, csv_decimal_commas, Layout::spreadsheet, Digits::eight);
BENCHMARK_CAPTURE(read_file, log, Layout::log, Digits::eight);
BENCHMARK_CAPTURE(read_file, arff, Layout::arff, Digits::eight);

}  // namespace

BENCHMARK_MAIN();
