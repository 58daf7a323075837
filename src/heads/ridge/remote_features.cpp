#include "ridge/remote_features.hpp"

#include <algorithm>

#include "base/chunks.hpp"
#include "base/fail.hpp"
#include "ridge/feature_source.hpp"

namespace shapejit {
namespace ridge {
namespace {

/// Each is the function of FeatureSource with that name.
enum class Pass : std::uint64_t { moments, gather, combine, project, normal_product };

std::string message(const std::function<void(ChunkWriter&)>& content) {
  std::string bytes;
  ChunkWriter::write(content, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

template <class T>
std::string bytes_of(const Mat<T>& matrix) {
  return {reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(T)};
}

template <class T = float>
Mat<T> matrix_from(std::string_view bytes, Index columns) {
  Mat<T> matrix(bytes.size() / sizeof(T) / columns, columns);
  bytes.copy(reinterpret_cast<char*>(matrix.data()), matrix.size() * sizeof(T));
  return matrix;
}

/// What RemoteFeatures::shared() wrote.
struct SharedMessage {
  explicit SharedMessage(std::string_view bytes) : SharedMessage(ChunkReader("pass", bytes)) {}
  explicit SharedMessage(ChunkReader in)
      : pass(static_cast<Pass>(in.choice(5, "pass"))),
        columns(static_cast<Index>(in.integer())),
        standardization{in.counted_numbers(), in.counted_numbers(), in.number()},
        directions(in.text()) {}

  Pass pass;
  Index columns;
  Standardization standardization;
  std::string directions;
};

std::vector<std::uint8_t> bits_from(std::string_view bytes) {
  return {bytes.begin(), bytes.end()};
}

class RemoteFeatures : public FeatureSource {
 public:
  RemoteFeatures(WorkerParts parts, std::size_t columns)
      : parts_(std::move(parts)), columns_(columns) {}

  ColumnMoments moments() override {
    ColumnMoments all;
    const std::vector<std::string> own(parts_.starts.size() - 1, "all");
    parts_.pass(shared(Pass::moments, {}, ""), own, false, [&](std::string_view answer) {
      ChunkReader in("answer", answer);
      all.merge({in.integer(), in.counted_numbers(), in.counted_numbers()});
    });
    return all;
  }

  void bound(const Stage& stage, const Standardization& standardization) override {
    parts_.change(shared(Pass::moments, standardization, ""));
    stage.report(1);
  }

  void gather(const Stage& stage, std::span<const std::size_t> indices,
              Out<Level> result) override {
    run(stage, shared(Pass::gather, {}, ""), false, result,
        [&](std::size_t first, std::size_t end) {
          std::vector<std::uint32_t> rows;
          for (auto i = std::ranges::lower_bound(indices, first); i != indices.end() && *i < end;
               ++i)
            rows.push_back(*i - first);
          return rows.empty() ? "" : message([&](ChunkWriter& out) { out.counted_indices(rows); });
        });
  }

  void combine(const Stage& stage, const Standardization& standardization,
               const In<float>& coefficients, Out<float> result) override {
    run(stage, shared(Pass::combine, standardization, ""), true, result,
        [&](std::size_t first, std::size_t end) {
          return bytes_of<float>(coefficients.middleRows(first, end - first).transpose());
        });
  }

  void project(const Stage& stage, const Standardization& standardization,
               const In<float>& directions, Out<float> result) override {
    run(stage, shared(Pass::project, standardization, bytes_of<float>(directions)), false, result,
        [](std::size_t, std::size_t) { return "all"; });
  }

  void normal_product(const Stage& stage, const PassRows& series, const PassDirections& directions,
                      Out<float> result) override {
    const std::string sent = message([&](ChunkWriter& out) {
      out.integer(result.cols());
      out.text(bytes_of<Level>(directions.rounded.levels.all()));
      out.text(bytes_of<float>(directions.rounded.steps));
      out.text(bytes_of<float>(directions.offsets));
      out.text(std::string(directions.fits.begin(), directions.fits.end()));
    });
    run(stage, shared(Pass::normal_product, {}, sent), true, result,
        [&](std::size_t first, std::size_t end) {
          const PassRows own = series.part(first, end - first);
          return message([&](ChunkWriter& out) {
            out.counted_numbers(own.weights);
            out.text(std::string(own.omitted.begin(), own.omitted.end()));
            out.counted_indices(own.places);
          });
        });
  }

 private:
  std::string shared(Pass pass, const Standardization& standardization,
                     std::string_view directions) const {
    return message([&](ChunkWriter& out) {
      out.integer(static_cast<std::uint64_t>(pass));
      out.integer(columns_);
      out.counted_numbers(standardization.centers);
      out.counted_numbers(standardization.factors);
      out.number(standardization.bound);
      out.text(directions);
    });
  }

  /// own_of(first, end) is the message for the part that has those series.
  template <class T>
  void run(const Stage& stage, const std::string& shared, bool summed, Out<T>& result,
           const std::function<std::string(std::size_t, std::size_t)>& own_of) const {
    std::vector<std::string> own;
    for (std::size_t i = 1; i < parts_.starts.size(); ++i)
      own.push_back(own_of(parts_.starts[i - 1], parts_.starts[i]));
    Index filled = 0;
    parts_.pass(shared, own, summed, [&](std::string_view answer) {
      const Mat<T> rows = matrix_from<T>(answer, result.cols());
      if (filled + rows.rows() > result.rows()) fail("a pass gave too many rows");
      result.middleRows(filled, rows.rows()) = rows;
      filled += rows.rows();
    });
    if (filled != result.rows()) fail("a pass gave too few rows");
    stage.report(1);
  }

  WorkerParts parts_;
  std::size_t columns_;
};

}  // namespace

void pack_blocks(const Stage& stage, std::size_t rows, std::size_t columns, const Producer& produce,
                 const std::function<Level*(std::size_t)>& allocate) {
  const Pieces blocks(rows, rows_per_feature_block(columns));
  BlockPacker packer(produce, blocks.largest(), columns);
  for (std::size_t i = 0; i < blocks.count(); ++i) {
    const std::size_t size = feature_block_size(blocks.size(i), columns);
    packer.pack(stage.step(i, blocks.count()), rows_from(blocks.first(i), blocks.size(i)),
                {allocate(size), size});
  }
}

std::shared_ptr<FeatureSource> remote_features(WorkerParts parts, std::size_t columns) {
  return std::make_shared<RemoteFeatures>(std::move(parts), columns);
}

}  // namespace ridge

std::size_t DistributedFit::rows_per_block(std::size_t columns) {
  return ridge::rows_per_feature_block(columns);
}

void DistributedFit::change_block(std::span<std::int16_t> block, std::string_view shared) {
  const RunOptions alone{.threads = 1};
  ridge::bound_feature_block({alone, ""}, ridge::SharedMessage(shared).standardization, block);
}

std::string DistributedFit::answer_pass(const FeaturePart& part, std::string_view shared,
                                        std::string_view own) {
  using namespace ridge;
  const SharedMessage asked(shared);
  const Pass pass = asked.pass;
  const Index columns = asked.columns;
  const Standardization& standardization = asked.standardization;
  std::vector<FeatureBlock> blocks;
  std::vector<std::size_t> starts{0};
  for (const auto block : part)
    starts.push_back(starts.back() + blocks.emplace_back(block, columns).rows());
  // Calls product(block, its first row, term) for each block, and adds up the terms.
  const auto sum = [&](Index height, Index width, const auto& product) {
    Mat<float> term(height, width);
    Mat<float> total = Mat<float>::Zero(height, width);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      product(blocks[i], starts[i], term);
      total += term;
    }
    return bytes_of(total);
  };

  if (pass == Pass::moments) {
    ColumnMoments all;
    for (const FeatureBlock& block : blocks) all.merge(block.moments());
    return message([&](ChunkWriter& out) {
      out.integer(all.rows);
      out.counted_numbers(all.means);
      out.counted_numbers(all.deviations);
    });
  }
  if (pass == Pass::gather) {
    const std::vector<std::uint32_t> given = ChunkReader("pass", own).counted_indices();
    const std::vector<std::size_t> rows(given.begin(), given.end());
    Mat<Level> result(rows.size(), columns);
    for (std::size_t i = 0; i < blocks.size(); ++i) blocks[i].gather(rows, starts[i], result);
    return bytes_of(result);
  }
  if (pass == Pass::combine) {
    const LevelScale scale(standardization);
    const Mat<float> coefficients = matrix_from(own, static_cast<Index>(starts.back())).transpose();
    return sum(coefficients.cols(), columns, [&](const auto& block, std::size_t first, auto& term) {
      StandardizedBlock(block, scale).combine(coefficients.middleRows(first, block.rows()), term);
    });
  }
  if (pass == Pass::project) {
    const LevelScale scale(standardization);
    const Mat<float> directions = matrix_from(asked.directions, columns);
    Mat<float> result(starts.back(), directions.rows());
    for (std::size_t i = 0; i < blocks.size(); ++i)
      StandardizedBlock(blocks[i], scale)
          .project(directions, result.middleRows(starts[i], blocks[i].rows()));
    return bytes_of(result);
  }
  ChunkReader sent("pass", asked.directions);
  const auto width = static_cast<Index>(sent.integer());
  const Mat<Level> levels = matrix_from<Level>(sent.text(), columns);
  const PassDirections directions{{{levels.rows(), columns}, matrix_from(sent.text(), 1)},
                                  matrix_from(sent.text(), 1),
                                  bits_from(sent.text())};
  std::ranges::fill(directions.rounded.levels.memory(), 0);
  directions.rounded.levels.all() = levels;
  const Index count = std::ssize(directions.fits);
  ChunkReader in("pass", own);
  const std::vector<double> weights = in.counted_numbers();
  const std::vector<std::uint8_t> omitted = bits_from(in.text());
  const std::vector<std::uint32_t> places = in.counted_indices();
  if (weights.size() != starts.back() || omitted.size() != weights.size() ||
      places.size() != weights.size() || levels.rows() != count ||
      directions.rounded.steps.size() != count || directions.offsets.size() != count ||
      std::ranges::any_of(places, [&](Index place) { return columns + place >= width; }))
    reject("the weights do not match the blocks");
  return sum(count, width, [&](const auto& block, std::size_t first, auto& term) {
    block.normal_product(PassRows{weights, omitted, places}.part(first, block.rows()), directions,
                         term);
  });
}

}  // namespace shapejit
