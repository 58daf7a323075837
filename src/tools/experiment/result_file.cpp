#include "experiment/result_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <limits>
#include <system_error>
#include <vector>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "model_file/migrations.hpp"

namespace shapejit::experiment {
namespace {

// The comment in line 1 ends with these notes.
constexpr std::string_view version_note = "; version ";
constexpr std::string_view digest_note = "; data ";
constexpr std::string_view count_note = "; test series ";

/// tsml-eval splits lines at every comma and knows no quotes, and a spreadsheet runs formulas.
std::string name_cell(std::string name) {
  const auto breaks_line = [](unsigned char c) { return c == ',' || c == '"' || c < ' '; };
  std::ranges::replace_if(name, breaks_line, '_');
  return name.find_first_of("=+-@") == 0 ? "'" + name : name;
}

/// Up to the end of line 3's memory figure. -1 means unknown.
std::string result_head(const ResultHeader& header, std::size_t count, double score) {
  return fmt::format(
      "{},{},TEST,{},MILLISECONDS,Made by shapejit{}{}{}{}{}{}\n{}\n{},{:.0f},{:.0f},-1,-1",
      name_cell(header.dataset), name_cell(header.estimator), header.resample, version_note,
      header.origin.version, digest_note, header.origin.data_digest, count_note, count,
      header.origin.options, score, 1000 * header.fit_seconds, 1000 * header.predict_seconds);
}

std::string_view note_in(std::string_view line, std::string_view note) {
  const std::size_t at = line.rfind(note);
  if (at == std::string_view::npos) return {};
  line.remove_prefix(at + note.size());
  return trimmed(line.substr(0, line.find(';')));
}

/// NaN stands for a cell that is no finite number.
std::vector<double> figures_in(std::string_view line) {
  std::vector<double> figures;
  for (std::size_t start = 0; start <= line.size();) {
    const std::size_t end = std::min(line.find(',', start), line.size());
    figures.push_back(parse_finite(trimmed(line.substr(start, end - start)))
                          .value_or(std::numeric_limits<double>::quiet_NaN()));
    start = end + 1;
  }
  return figures;
}

}  // namespace

ResultText format_classification(const ResultHeader& header, std::span<const std::uint32_t> truth,
                                 std::span<const std::uint32_t> predicted,
                                 const Matrix& probabilities) {
  double right = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) right += truth[i] == predicted[i] ? 1 : 0;
  const double accuracy = right / static_cast<double>(truth.size());
  std::string text = result_head(header, truth.size(), accuracy);
  const auto out = std::back_inserter(text);
  fmt::format_to(out, ",{},N/A,-1,-1\n", probabilities.columns());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    fmt::format_to(out, "{},{},", truth[i], predicted[i]);
    for (const double probability : probabilities.row(i)) fmt::format_to(out, ",{}", probability);
    text += '\n';
  }
  return {std::move(text), accuracy};
}

ResultText format_regression(const ResultHeader& header, std::span<const double> truth,
                             std::span<const double> predicted) {
  double error = 0;
  for (std::size_t i = 0; i < truth.size(); ++i)
    error += (truth[i] - predicted[i]) * (truth[i] - predicted[i]);
  error /= static_cast<double>(truth.size());
  std::string text = result_head(header, truth.size(), error) + ",N/A,-1,-1\n";
  for (std::size_t i = 0; i < truth.size(); ++i) {
    fmt::format_to(std::back_inserter(text), "{},{}\n", truth[i], predicted[i]);
  }
  return {std::move(text), error};
}

StoredResult read_result(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return {};
  std::array<std::string, 3> head;
  std::size_t lines = 0;
  // A last line without its newline may be cut short, and so is not counted.
  for (std::string line; std::getline(file, line) && !file.eof(); ++lines) {
    if (lines < head.size()) head[lines] = line;
  }
  if (!file.eof()) {
    fail("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  }
  if (lines < head.size()) return {};

  constexpr std::size_t regression_figures = 8;
  std::vector<double> figures = figures_in(head[2]);
  const bool regression = figures.size() == regression_figures;
  figures.resize(3, std::numeric_limits<double>::quiet_NaN());
  const auto count = parse_unsigned(note_in(head[0], count_note));
  ResultOrigin origin{std::string(trimmed(head[1])),
                      std::string(count ? note_in(head[0], digest_note) : ""), regression,
                      std::string(note_in(head[0], version_note))};
  if (count && origin.version.empty()) {
    origin.version = migrations::unnamed_release;
    origin.options = migrations::options_of_unnamed_release(origin.options);
  }
  return {.whole = !count || lines - head.size() >= *count,
          .origin = std::move(origin),
          .score = figures[0],
          .fit_seconds = figures[1] / 1000,
          .predict_seconds = figures[2] / 1000};
}

}  // namespace shapejit::experiment
