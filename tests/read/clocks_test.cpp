#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "base/random.hpp"
#include "reading.hpp"

namespace shapejit::test {
namespace {

const ReadOptions as_log{.layout = ReadOptions::Layout::long_form,
                         .on_warning = [](const Warning&) {}};

/// Each value is its row's number.
template <class Time>
std::string timed(int rows, const Time& time, const char* name = "time") {
  std::string text = fmt::format("{},x\n", name);
  for (int i = 0; i < rows; ++i) text += fmt::format("{},{}\n", time(i), i);
  return text;
}

Values counting(std::size_t count) {
  Values values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

ReadOptions with(std::initializer_list<std::pair<const char*, const char*>> settings,
                 ReadOptions options = as_log) {
  for (const auto& [name, text] : settings) set_read_option(options, name, text);
  return options;
}

double step_of(const std::string& text, const ReadOptions& options = as_log) {
  const Dataset data = read_text(text, options);
  EXPECT_EQ(data.values, counting(data.lengths[0]));
  return data.schema->time_step;
}

TEST(Clocks, TimesThatGoBackStartANewStretch) {
  Random random(1);
  for (const double jitter : {0.0, 0.1, 0.6}) {
    for (const int back : {8, 100, 300}) {
      const Dataset data = read_text(
          timed(500, [&](int i) { return i - (i < 300 ? 0 : back) + jitter * random.uniform(); }),
          as_log);
      EXPECT_EQ(data.values, counting(500)) << jitter << " " << back;
      EXPECT_EQ(data.lengths, (Sizes{300, 200}));
    }
  }
}

TEST(Clocks, RowsThatAreOnlyOutOfPlaceAreSorted) {
  const std::vector<std::function<int(int)>> orders{
      [](int i) { return i * 77 % 300; },
      [](int i) { return 299 - i; },
      [](int i) { return (i + 100) % 300; },
      [](int i) { return i % 50 == 10   ? i + 1
                         : i % 50 == 11 ? i - 1
                                        : i; },
      [](int i) { return i % 100 * 3 + i / 100; },
      [](int i) { return i % 100 / 20 * 60 + i / 100 * 20 + i % 20; }};
  for (const auto& order : orders) {
    std::string text = "time,x\n";
    for (int i = 0; i < 300; ++i) text += fmt::format("{0}.5,{0}\n", order(i));
    EXPECT_EQ(step_of(text), 1);
  }
}

TEST(Clocks, TheUnitComesFromTheOptionTheHeaderOrTheSize) {
  const auto twenties = [](int i) { return 20 * i; };
  EXPECT_EQ(step_of(timed(50, twenties), with({{"time_unit", "us"}})), 20e-6);
  for (const char* name : {"time (ms)", "time_ms", "millis", "elapsedMs"})
    EXPECT_EQ(step_of(timed(50, twenties, name)), 0.02) << name;
  EXPECT_EQ(step_of(timed(50, [](int i) { return 1'790'000'000'000 + 20L * i; })), 0.02);
  EXPECT_INPUT_ERROR(read_text(timed(50, twenties), with({{"max_gap", "1s"}})), "time_unit");
}

TEST(Clocks, TheStepShowsThroughJitterRoundingAndACoarseClock) {
  Random random(2);
  EXPECT_NEAR(step_of(timed(900, [&](int i) { return 0.02 * (i + 0.4 * random.uniform()); })), 0.02,
              2e-4);
  EXPECT_NEAR(step_of(timed(900, [](int i) { return fmt::format("{:.2f}", i / 80.0); })), 0.0125,
              1e-4);
  EXPECT_EQ(step_of(timed(900, [](int i) { return fmt::format("08:00:{:02}", (i + 7) / 50); })),
            0.02);
  EXPECT_EQ(step_of(timed(900,
                          [](int i) {
                            return fmt::format("{:02}:{:04.1f}", (59 + i / 600) % 60,
                                               i % 600 / 10.0);
                          })),
            0.1);
}

TEST(Clocks, TheOrderOfDayAndMonthShowsAtMidnightOrIsStated) {
  for (const char* format : {"{:02}/11/2026 {:02}:{:02}", "11/{}/2026 {}:{:02}"}) {
    EXPECT_EQ(step_of(timed(1500,
                            [&](int i) {
                              return fmt::format(fmt::runtime(format), 5 + i / 1440, i / 60 % 24,
                                                 i % 60);
                            })),
              60);
  }
  const std::string days = timed(9, [](int i) { return fmt::format("0{}/03/2026", i + 1); });
  EXPECT_INPUT_ERROR(read_text(days, as_log),
                     "time_format=\"%d/%m/%Y\" or time_format=\"%m/%d/%Y\"");
  EXPECT_EQ(step_of(days, with({{"time_format", "%d/%m/%Y"}})), 86'400);
  EXPECT_EQ(step_of(timed(9, [](int i) { return fmt::format("[08:00:0{}]", i); }),
                    with({{"time_format", "[%H:%M:%S]"}})),
            1);
  const std::string odd = timed(
      30, [](int i) { return fmt::format("2026_03_01 01h00m{:02}.{}s PM", i / 2, i % 2 * 5); });
  EXPECT_INPUT_ERROR(read_text(odd, as_log), "time_format");
  EXPECT_EQ(step_of(odd, with({{"time_format", "%Y_%m_%d %Ih%Mm%S.%fs %p"}})), 0.5);
}

TEST(Clocks, OtherClocksAreNoChannels) {
  const auto three = [](int i) {
    return fmt::format("{},2026-02-02T09:00:{:02},{}.5,{}", 1'770'022'800'000 + 1000L * i, i, i, i);
  };
  EXPECT_EQ(step_of(timed(40, three, "epoch (ms),time,elapsed (s),sample")), 1);
  EXPECT_EQ(step_of(timed(
                30, [](int i) { return fmt::format("{}.03.2026,{}:00", 1 + i / 2, i % 2 * 12); },
                "Date,Time")),
            43'200);
  for (const char* name : {"Millis", "nsecs"}) {
    std::string parts = fmt::format("time,{},x\n", name);
    for (int i = 0; i < 300; ++i)
      parts += fmt::format("08:00:0{},{},{}\n", i / 100, i % 100 * 10, i);
    EXPECT_EQ(step_of(parts), 0.01);
  }
  std::string coarse = "time,week_second,x\n";
  for (int i = 0; i < 200; ++i) coarse += fmt::format("{},{},{}\n", i, 345'600 + i / 10, i * i % 7);
  EXPECT_INPUT_ERROR(read_text(coarse, as_log), "('week_second') rises as a clock does");
  std::string ramp = "time,n,x\n";
  for (int i = 0; i < 40; ++i) ramp += fmt::format("{},{},{}\n", i, 100 + 3 * i, i * i % 7);
  EXPECT_INPUT_ERROR(read_text(ramp, as_log), "('n') rises as a clock does");
  EXPECT_EQ(read_text(ramp, with({{"value_columns", "n"}, {"value_columns", "x"}})).channels, 2U);
}

TEST(Clocks, SignalsThatAreNamedLikeAClocksPartsStay) {
  std::string text = "time,dt,deltaT,sample 1\n";
  for (int i = 0; i < 40; ++i) text += fmt::format("{}.5,1000,{},{}\n", i, i * i % 7, i * i);
  EXPECT_EQ(read_text(text, as_log).schema->channel_names, (Texts{"deltaT", "sample 1"}));
}

TEST(Clocks, DataIsBroughtToTheModelsStepBeforeItIsCut) {
  const TemporaryDirectory folder;
  const auto at_rate = [&](double rate) {
    return folder.write("log", timed(800, [&](int i) { return i / rate; }));
  };
  ReadOptions options = with({{"window", "50"}});
  options.to_predict = {{}, *read_dataset(at_rate(50), options).schema};
  const Dataset whole = read_dataset(at_rate(200), options);
  EXPECT_EQ(whole.lines, (Sizes{2, 202, 402, 602}));
  EXPECT_NEAR(whole.values[70], 280, 0.01);
  EXPECT_EQ(whole.schema->time_step, 0.02);
  EXPECT_EQ(DatasetReader(at_rate(200), options).read(9).values, whole.values);
  EXPECT_INPUT_ERROR(read_dataset(at_rate(10), options),
                     "the time step is 0.1 s, but the model's is 0.02 s");
}

TEST(Clocks, DataWithoutOneHasTheStatedStep) {
  const std::string log = "x,y\n" + repeated("1,5\n3,2\n2,7\n", 40);
  const ReadOptions options = with({{"window", "30"}, {"time_step", "20ms"}});
  const Dataset data = read_text(log, options);
  EXPECT_EQ(data.schema->time_step, 0.02);
  EXPECT_EQ(data.values, read_text(log, with({{"window", "30"}})).values);
  EXPECT_EQ(read_text("a,1,2,3\n", {.time_step = 0.5}).schema->time_step, 0.5);

  ReadOptions faster = with({{"time_step", "10ms"}});
  faster.to_predict = {{}, *data.schema};
  EXPECT_EQ(data.size(), 4);
  EXPECT_EQ(read_text(log, faster).size(), 2);
}

TEST(Clocks, AStreamGivesTheWindowsOfTheWholeAndLosesNoneToABadRow) {
  const TemporaryDirectory folder;
  const std::string text =
      timed(50'000, [](int i) { return i % 20'011 + (i % 20'011 > 15'419 ? 99.5 : 0.5); });
  ReadOptions options = with({{"window", "64"}, {"step", "48"}});
  options.to_predict.emplace();
  DatasetReader reader(folder.write("log", text + "oops"), options);
  Values values;
  const auto read_all = [&] {
    for (Dataset block; (block = reader.read(100)).size() > 0;)
      values.insert(values.end(), block.values.begin(), block.values.end());
  };
  EXPECT_INPUT_ERROR(read_all(), "log:50002");
  EXPECT_EQ(values, read_text(text, options).values);
}

}  // namespace
}  // namespace shapejit::test
