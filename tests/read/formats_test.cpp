#include <sndfile.h>

#include "packing.hpp"
#include "reading.hpp"

namespace shapejit::test {
namespace {

using namespace std::string_literals;

constexpr std::array packings{Packing::gzip, Packing::zstd, Packing::xz};

TEST(Formats, CompressedFilesMayHaveSeveralPartsButNoDamage) {
  for (const Packing packing : packings) {
    const std::string part = packed(repeated("a,1.5,2,7,1,8,2,8,1,8,2,8,4,5\n", 5000), packing);
    EXPECT_EQ(read_text(part + part).size(), 10'000U);
    EXPECT_EQ(read_text(part + "\0\0\0\0"s + part + "\0\0\0\0"s).size(), 10'000U);
    EXPECT_INPUT_ERROR(read_text(part.substr(0, part.size() - 3)), "cut short");
    EXPECT_INPUT_ERROR(read_text(part + "rubbish at the end"), "damaged");
  }
}

TEST(Formats, WhatUnpacksPastTheMemoryLimitIsRefused) {
  for (const Packing packing : packings) {
    const std::string endless =
        repeated(packed(repeated("# " + std::string(997, 'x') + "\n", 1000), packing), 1000);
    EXPECT_INPUT_ERROR(read_text(endless, {.memory_limit = 60 << 20}),
                       "unpacking the file up to here");
  }
}

void write_sound(const std::filesystem::path& path, int format, int rate,
                 const std::vector<short>& stereo) {
  SF_INFO info{.samplerate = rate, .channels = 2, .format = format | SF_FORMAT_PCM_16};
  SNDFILE* const file = sf_open(path.c_str(), SFM_WRITE, &info);
  ASSERT_NE(file, nullptr);
  sf_write_short(file, stereo.data(), std::ssize(stereo));
  sf_close(file);
}

TEST(Formats, SoundHasItsChannelsAndItsRate) {
  const TemporaryDirectory folder;
  for (const int format : {SF_FORMAT_WAV, SF_FORMAT_FLAC}) {
    write_sound(folder.path() / "one", format, 8000, {16384, 0, -8192, 4096, 0, -32768});
    const Dataset data = read_dataset(folder.path() / "one");
    EXPECT_EQ(data.values, (Values{0.5, -0.25, 0, 0, 0.125, -1}));
    EXPECT_EQ(data.schema->time_step, 1.0 / 8000);
    EXPECT_INPUT_ERROR(read_text(read_file(folder.path() / "one").substr(0, 30)), "the sound file");
  }
}

TEST(Formats, ASoundThatIsCutShortIsRefused) {
  const TemporaryDirectory folder;
  write_sound(folder.path() / "one", SF_FORMAT_WAV, 8000, std::vector<short>(2000, 8192));
  EXPECT_INPUT_ERROR(read_text(read_file(folder.path() / "one").substr(0, 2044)), "cut short");
}

TEST(Formats, SoundsOfSeveralRatesAreBroughtToTheSlowest) {
  const TemporaryDirectory folder;
  write_sound(folder.path() / "no_1.wav", SF_FORMAT_WAV, 8000, std::vector<short>(200, 8192));
  write_sound(folder.path() / "yes_1.flac", SF_FORMAT_FLAC, 16'000, std::vector<short>(400, 8192));
  std::string warnings;
  const Dataset data =
      read_dataset(folder.path(), noting(warnings, {.label_pattern = "^([a-z]+)"}));
  EXPECT_EQ(data.values, Values(400, 0.25));
  EXPECT_EQ(data.labels, (Texts{"no", "yes"}));
}

TEST(Formats, OthersAreRefusedByName) {
  std::string matlab = "MATLAB 5.0 MAT-file, Platform: posix";
  matlab.resize(124, ' ');
  EXPECT_INPUT_ERROR(read_text(matlab + "\0\1IM\16\0\0\0"s), "Matlab");
  EXPECT_INPUT_ERROR(read_text("PAR1\25\4\25\0\25"s + std::string(100, '\0')), "Parquet");
  EXPECT_INPUT_ERROR(read_text("\x89HDF\r\n\32\n"s + std::string(100, '\0')), "Hierarchical Data");
  EXPECT_INPUT_ERROR(read_text("{\n \"values\": [1, 2,"), "JSON");
  EXPECT_INPUT_ERROR(read_text("\x80\4\x95\7\0\0\0"s), "pickle");
  EXPECT_INPUT_ERROR(read_text("0" + std::string(167, ' ') + "01.03.26" + std::string(600, ' ')),
                     "European Data");
  EXPECT_INPUT_ERROR(read_text("version https://git-lfs.github.com/spec/v1\nsize 5\n"), "Git LFS");
}

TEST(Formats, AFrameFollowsTheRulesOfAFile) {
  using enum Column::Type;
  const Values times{30, 10, 20};
  const Values level{3.5, 1.5, 2.5};
  const Values classes{2, 2, 2};
  const Frame frame{{"when", seconds, times},
                    {"level", real, level},
                    {"flow", text, {}, {"6", "4", "5"}},
                    {"label", whole, classes}};
  EXPECT_INPUT_ERROR(read_dataset(frame), "layout=\"long\"");
  const Dataset data = read_dataset(frame, {.layout = ReadOptions::Layout::long_form});
  EXPECT_EQ(data.values, (Values{1.5, 2.5, 3.5, 4, 5, 6}));
  EXPECT_EQ(data.labels, Texts{"2"});
  EXPECT_EQ(data.schema->time_step, 10);
}

TEST(Formats, AnArrayWithItsTimeInTheChannelsIsAskedAbout) {
  const Values values(192, 1.0);
  const Array array{values, {3, 64, 1}};
  EXPECT_INPUT_ERROR(read_dataset(array), "64 channels of 1 points");
  EXPECT_EQ(read_dataset(array, {.layout = ReadOptions::Layout::long_form}).lengths, Sizes(3, 64));
  EXPECT_EQ(read_dataset(array, {.layout = ReadOptions::Layout::rows}).channels, 64U);
}

}  // namespace
}  // namespace shapejit::test
