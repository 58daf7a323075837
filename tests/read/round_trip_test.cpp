// Random data sets in random layouts and spellings come back, at once or by a refusal's advice.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "packing.hpp"
#include "reading.hpp"

namespace shapejit::test {
namespace {

using Grid = std::vector<Texts>;

class Writer {
 public:
  explicit Writer(std::uint64_t seed) : random_(seed) {
    data.channels = 1 + random_.below(3);
    data.lengths.assign(6 + random_.below(8), 20 + random_.below(40));
    const auto classes = pick<Texts>({{"walk", "run"}, {"1", "2", "3"}, {"très vite", "a, b"}});
    for (std::size_t i = 0; i < data.size(); ++i)
      data.labels.push_back(classes[i * classes.size() / data.size()]);
    while (data.values.size() < data.size() * data.channels * length())
      data.values.push_back(std::round((random_.uniform() - 0.4) * 1e6) / 1e4 + 0.0);
    views_ = data.series();
  }

  /// Returns the path, and sets the options that no reader could do without.
  std::filesystem::path write(const TemporaryDirectory& folder, ReadOptions& options) {
    const std::size_t layout = random_.below(4);
    if (layout < 3)
      return folder.write("table", spelled(layout == 0 ? wide() : steps(layout == 2, options)));
    const bool by_sensor = data.channels > 1 && chance();
    const bool by_name = chance();
    if (by_name) options.label_pattern = "^[0-9]+-([^-]+)-";
    std::ranges::sort(data.labels);
    const auto sensors = pick<Texts>({{"Accel", "Gyro", "Mag"}, {"sensor1", "sensor2", "sensor3"}});
    if (by_sensor && sensors[0] == "sensor1") options.channel_pattern = "(sensor[0-9])";
    for (std::size_t i = 0; i < data.size(); ++i) {
      for (std::size_t c = 0; c < (by_sensor ? data.channels : 1); ++c) {
        Grid grid{{"time"}};
        for (std::size_t t = 0; t < length(); ++t) grid.push_back({time(t)});
        for (std::size_t k = c; k < (by_sensor ? c + 1 : data.channels); ++k)
          add_channel(grid, i, k);
        folder.write(fmt::format("{}{}-{}-{}.csv", by_name ? "" : data.labels[i] + "/", 10 + i,
                                 data.labels[i], by_sensor ? sensors[c] : ""),
                     spelled(grid));
      }
    }
    return folder.path();
  }

  Dataset data;

 private:
  template <class T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[random_.below(items.size())];
  }
  bool chance() { return random_.below(2) == 0; }
  std::size_t length() const { return data.lengths[0]; }

  std::string number(double value) const {
    std::string text = has_exponents_ ? fmt::format("{:.6e}", value) : fmt::format("{:.4f}", value);
    if (has_commas_) std::ranges::replace(text, '.', ',');
    return text;
  }

  std::string time(std::size_t t) const {
    if (clock_ == 0) return number(0.02 * static_cast<double>(t));
    if (clock_ == 1) return std::to_string(1'790'000'000'000 + 20 * t);
    constexpr std::array formats{"2026-03-01T08:00:{:02}Z", "01/03/2026 08:00:{:02}",
                                 "Mar  1 08:00:{:02}", "8:00:{:02} PM"};
    return fmt::format(fmt::runtime(formats.at(clock_ - 2)), t);
  }

  void add_channel(Grid& grid, std::size_t series, std::size_t channel) const {
    grid[0].push_back(names_[channel]);
    for (std::size_t t = 0; t < length(); ++t)
      grid[t + 1].push_back(number(views_[series](channel, t)));
  }

  Grid wide() {
    const bool has_header = data.channels > 1 || chance();
    const bool label_is_last = chance();
    Grid grid(has_header ? 1 : 0,
              data.channels > 1 ? Texts{"id", pick({"sensor", "source"})} : Texts());
    for (std::size_t t = 0; t < length() && has_header; ++t)
      grid[0].push_back(fmt::format("t{}", t));
    const auto add_label = [&](const std::string& label) {
      grid.back().insert(label_is_last ? grid.back().end() : grid.back().begin(), label);
    };
    if (has_header) add_label(pick({"label", "species"}));
    for (std::size_t row = 0; row < data.size() * data.channels; ++row) {
      const std::size_t i = row / data.channels;
      grid.push_back(data.channels > 1 ? Texts{std::to_string(i), names_[row % data.channels]}
                                       : Texts());
      for (std::size_t t = 0; t < length(); ++t)
        grid.back().push_back(number(views_[i](row % data.channels, t)));
      add_label(data.labels[i]);
    }
    return grid;
  }

  Grid steps(bool has_tags, ReadOptions& options) {
    has_tags = has_tags && data.channels > 1;
    if (chance()) options.layout = ReadOptions::Layout::long_form;
    const bool has_second_clock = chance();
    Grid grid{{pick({"time", "Timestamp"}), pick({"id", "trial"}), pick({"label", "Class"})}};
    if (has_second_clock) grid[0].emplace_back("elapsed (s)");
    for (const std::string& name :
         has_tags ? Texts{"tag", "value"}
                  : Texts(names_.begin(), names_.begin() + static_cast<int>(data.channels)))
      grid[0].push_back(name);
    const std::size_t order = random_.below(3);
    for (std::size_t row = 0; row < data.size() * length(); ++row) {
      const std::size_t i = order == 0 ? row % data.size() : row / length();
      const std::size_t t = order == 0   ? row / data.size()
                            : order == 1 ? row % length()
                                         : length() - 1 - row % length();
      for (std::size_t c = 0; c < data.channels; ++c) {
        if (c == 0 || has_tags) grid.push_back({time(t), std::to_string(i), data.labels[i]});
        if ((c == 0 || has_tags) && has_second_clock)
          grid.back().push_back(number(0.5 * static_cast<double>(t)));
        if (has_tags) grid.back().push_back(names_[c]);
        grid.back().push_back(number(views_[i](c, t)));
      }
    }
    return grid;
  }

  std::string spelled(const Grid& grid) {
    const std::string delimiter =
        has_commas_ ? pick({";", "\t"}) : pick({",", ";", "\t", "|", ", "});
    const std::string end =
        pick({"", "", delimiter.c_str()}) + std::string(pick({"\n", "\r\n", "\r"}));
    const bool quotes_all = random_.below(4) == 0;
    std::string text = pick({"", "", "\xef\xbb\xbf"});
    if (random_.below(4) == 0) text += "# made by a logger" + end;
    for (Texts row : grid) {
      for (std::string& cell : row) {
        if (quotes_all || cell.find(delimiter[0]) != std::string::npos)
          cell = fmt::format("\"{}\"", cell);
      }
      text += fmt::format("{}{}", fmt::join(row, delimiter), end);
    }
    return random_.below(4) == 0 ? packed(text, pick({Packing::gzip, Packing::zstd, Packing::xz}))
                                 : text;
  }

  Random random_;
  bool has_commas_ = chance();
  bool has_exponents_ = chance();
  std::size_t clock_ = random_.below(6);
  Texts names_ =
      pick<Texts>({{"x", "y", "z"}, {"ch1", "ch2", "ch3"}, {"flow", "heat (K)", "load"}});
  std::vector<SeriesView> views_;
};

/// Whether the data comes back, at once or by some of the options that are advised, one by one.
bool comes_back(const std::filesystem::path& path, const ReadOptions& options,
                const Dataset& expected, int depth, std::string& story) {
  try {
    const Dataset data = read_dataset(path, options);
    story += fmt::format("{}: {} series of {} channels\n", depth, data.size(), data.channels);
    return data.values == expected.values && data.lengths == expected.lengths &&
           data.labels == expected.labels;
  } catch (const InputError& error) {
    story += fmt::format("{}: {}\n", depth, error.what());
    return depth < 3 && std::ranges::any_of(
                            error.diagnostic().parts,
                            [&](const auto& part) {
                              const auto* const advice = std::get_if<OptionSetting>(&part);
                              if (advice == nullptr || advice->value.empty()) return false;
                              ReadOptions advised = options;
                              set_read_option(advised, advice->name, advice->value);
                              return comes_back(path, advised, expected, depth + 1, story);
                            });
  }
}

TEST(RoundTrip, RandomLayoutsAndSpellingsGiveTheSameSeries) {
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const TemporaryDirectory folder;
    Writer writer(seed);
    std::string story;
    ReadOptions options = noting(story);
    const auto path = writer.write(folder, options);
    EXPECT_TRUE(comes_back(path, options, writer.data, 0, story)) << "seed " << seed << "\n"
                                                                  << story;
  }
}

}  // namespace
}  // namespace shapejit::test
