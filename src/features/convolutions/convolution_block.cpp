#include "convolutions/convolution_block.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/round_up.hpp"
#include "base/stage.hpp"

namespace shapejit::convolutions {
namespace {

constexpr std::size_t bank_columns = Bank::size * columns_each;

class ConvolutionBlock : public detail::Block {
 public:
  explicit ConvolutionBlock(ConvolutionParts parts) : parts_(std::move(parts)) {}

  const detail::BlockKind& kind() const override { return block_kind; }
  std::size_t channels() const override { return parts_.channels.all; }
  std::span<const std::uint32_t> channels_read() const override { return parts_.channels.read; }
  std::size_t columns() const override { return parts_.banks.size() * bank_columns; }
  std::string_view arithmetic() const override { return "float32"; }

  void name_columns(std::size_t /*shapelets_before*/,
                    std::vector<std::string>& names) const override {
    for (std::size_t j = 0; j < columns(); ++j)
      names.push_back(fmt::format("filter{}_level{}_{}", j / columns_each, j % level_count,
                                  statistic_names.at(j % columns_each / level_count)));
  }

  void compute(const Engine& engine, SeriesBatch series,
               detail::FeatureRows features) const override {
    double points = 0;
    std::size_t longest = 0;
    for (const SeriesView& one : series) {
      points += static_cast<double>(one.length() + 16);
      longest = std::max(longest, one.length());
    }
    const Stage stage = Stage(engine.run_options(), "transform")
                            .sized_for(200 * points * static_cast<double>(parts_.banks.size()));
    const std::uint64_t track_bytes = (parts_.channels.read.size() + 2) * longest * sizeof(float);
    if (track_bytes > 1 << 20)
      require_memory(engine.run_options(), series, stage.threads() * track_bytes,
                     "convolving the series");
    // A few long series still keep every thread busy.
    const Pieces parts(
        parts_.banks.size(),
        series.size() < 4 * stage.threads() && stage.threads() > 1 ? 8 : parts_.banks.size());
    std::vector<Track> tracks(stage.threads());
    stage.for_each(series.size() * parts.count(), [&](std::size_t task, unsigned worker) {
      const std::size_t i = task / parts.count();
      const std::size_t part = task % parts.count();
      Track& track = tracks[worker];
      read(series[i], track);
      for (std::size_t b = parts.first(part); b < parts.first(part + 1); ++b) {
        std::array<float, bank_columns> found;
        track.measure(parts_.banks[b], track.mix(parts_.banks[b]), found.data());
        std::visit(
            [&](auto* rows) {
              std::ranges::copy(found, rows + i * features.stride + b * bank_columns);
            },
            features.first);
      }
    });
  }

  std::shared_ptr<const Block> moved_by(std::span<const std::uint32_t> channels,
                                        std::vector<std::size_t>& columns) const override {
    const auto is_moved = [&](std::uint32_t c) {
      return std::ranges::count(channels, parts_.channels.read[c]) > 0;
    };
    ConvolutionParts some{parts_.channels};
    for (std::size_t b = 0; b < parts_.banks.size(); ++b) {
      const Bank& bank = parts_.banks[b];
      if (std::ranges::none_of(bank.added, is_moved) &&
          std::ranges::none_of(bank.subtracted, is_moved))
        continue;
      some.banks.push_back(bank);
      for (std::size_t j = 0; j < bank_columns; ++j) columns.push_back(b * bank_columns + j);
    }
    if (some.banks.empty()) return nullptr;
    some.drop_unused_channels();
    return make_block(std::move(some));
  }

  /// Only the shares have a place: the positions that are above the level.
  std::vector<double> onsets() const override {
    std::vector<double> all(columns());
    for (std::size_t j = 0; j < all.size(); ++j) all[j] = j % columns_each < level_count ? 1e-9 : 0;
    return all;
  }

  void locate(const Engine& /*engine*/, std::span<const double> features,
              std::span<const double> amounts, detail::EvidenceMap& map) const override {
    Track track;
    read(map.series(), track);
    for (std::size_t column = 0; const Bank& bank : parts_.banks) {
      const auto [first, end] = track.mix(bank);
      const auto steps = static_cast<double>(divide_up(end - first, bank.stride));
      std::vector<float> sums(end - first);
      for (const Filter& filter : bank.filters) {
        std::array<float, level_count> each{};
        for (std::size_t l = 0; l < level_count; ++l)
          each[l] =
              static_cast<float>(amounts[column + l] / std::max(features[column + l] * steps, 1.0));
        for (std::size_t t = 0; t < sums.size(); t += bank.stride) {
          const float output = track.output(bank, filter, first + t);
          for (std::size_t l = 0; l < level_count; ++l)
            sums[t] += output > filter.levels[l] ? each[l] : 0;
        }
        column += columns_each;
      }
      std::vector<std::uint32_t> channels;
      for (const auto* list : {&bank.added, &bank.subtracted}) {
        for (const std::uint32_t c : *list) channels.push_back(parts_.channels.read[c]);
      }
      map.add_windows({channels, tap_count, bank.dilation, bank.reach()}, first, sums);
    }
  }

  void save(ChunkWriter& out) const override {
    parts_.channels.save(out);
    out.integer(parts_.banks.size());
    for (const Bank& bank : parts_.banks) {
      out.counted_indices(bank.added);
      out.counted_indices(bank.subtracted);
      out.flag(bank.differences);
      out.integer(bank.dilation);
      out.flag(bank.padded);
      out.integer(bank.stride);
      for (const auto& [taps, levels] : bank.filters) {
        for (const std::uint8_t tap : taps) out.integer(tap);
        for (const float level : levels) out.number(level);
      }
    }
  }

 private:
  void read(const SeriesView& series, Track& track) const {
    for (std::size_t c = parts_.channels.read.size(); c-- > 0;)
      track.read(series, parts_.channels.read[c], parts_.channels.scales[c], c);
  }

  ConvolutionParts parts_;
};

Bank load_bank(ChunkReader& in, std::size_t channels) {
  Bank bank{in.counted_indices(), in.counted_indices(), in.flag(), in.integer(), in.flag(),
            in.integer()};
  const auto are_sound = [=](const std::vector<std::uint32_t>& list) {
    return list.size() <= 8 &&
           std::ranges::all_of(list, [=](std::uint32_t c) { return c < channels; });
  };
  if (bank.added.empty() || !are_sound(bank.added) || !are_sound(bank.subtracted) ||
      bank.dilation < 1 || bank.dilation > Bank::most_dilation || bank.stride < 1 ||
      bank.stride > 64)
    in.damaged("has an invalid bank of filters");
  for (auto& [taps, levels] : bank.filters) {
    for (std::uint8_t& tap : taps) tap = static_cast<std::uint8_t>(in.choice(tap_count, "tap"));
    for (float& level : levels) {
      const double value = in.number();
      if (std::isnan(value) || std::abs(value) > 1e24) in.damaged("has an invalid level");
      level = static_cast<float>(value);
    }
  }
  return bank;
}

std::shared_ptr<const detail::Block> load_convolutions(ChunkReader& in) {
  ConvolutionParts parts{detail::ScaledChannels::load(in)};
  for (std::size_t left = in.count(Bank::size * level_count * sizeof(double)); left > 0; --left)
    parts.banks.push_back(load_bank(in, parts.channels.read.size()));
  if (parts.banks.empty()) in.damaged("has no filters");
  in.finish();
  return make_block(std::move(parts));
}

}  // namespace

const detail::BlockKind block_kind{"convolutions", load_convolutions};

void ConvolutionParts::drop_unused_channels() {
  const auto for_each_index = [&](const auto& visit) {
    for (Bank& bank : banks) {
      std::ranges::for_each(bank.added, visit);
      std::ranges::for_each(bank.subtracted, visit);
    }
  };
  std::set<std::uint32_t> used;
  for_each_index([&](std::uint32_t c) { used.insert(c); });
  detail::ScaledChannels kept{channels.all};
  for (const std::uint32_t c : used) {
    kept.read.push_back(channels.read[c]);
    kept.scales.push_back(channels.scales[c]);
  }
  for_each_index([&](std::uint32_t& c) { c = kept.index_of(channels.read[c]); });
  channels = std::move(kept);
}

std::shared_ptr<const detail::Block> make_block(ConvolutionParts parts) {
  return std::make_shared<ConvolutionBlock>(std::move(parts));
}

}  // namespace shapejit::convolutions
