#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/random.hpp"
#include "reading.hpp"

namespace shapejit::test {
namespace {

using namespace std::string_literals;

std::string with_line_ends(std::string_view text, std::string_view end) {
  std::string result;
  for (const char c : text) c == '\n' ? result += end : result += c;
  return result;
}

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

/// One data set in each format, with values from all over the range of doubles.
std::vector<std::string> write_random_data(Random& random, Dataset& data) {
  const std::size_t longest = 2 + random.below(400);
  std::string ts = "@classLabel true\n@data\n";
  std::string arff = "@relation R\n";
  for (std::size_t i = 0; i < longest; ++i) arff += fmt::format("@attribute t{} numeric\n", i);
  arff += "@attribute class string\n@data\n";
  std::string tsv;
  for (std::size_t count = 1 + random.below(40); count > 0; --count) {
    const std::size_t length = data.lengths.emplace_back(2 + random.below(longest - 1));
    const std::string& label = data.labels.emplace_back(fmt::format("Class {}", random.below(3)));
    std::string list;
    for (std::size_t i = 0; i < length; ++i) {
      const auto bits = std::bit_cast<double>(random.bits());
      data.values.push_back(i % 3 != 0 && std::isfinite(bits) ? bits
                                                              : double(random.below(1 << 22)));
      list += fmt::format("{}{}", i == 0 ? "" : ",", data.values.back());
    }
    ts += fmt::format("{}:{}\n", list, label);
    arff += fmt::format("{}{},'{}'\n", list, repeated(",?", longest - length), label);
    std::ranges::replace(list, ',', '\t');
    tsv += fmt::format("{}\t{}{}\n", label, list, repeated("\tNaN", longest - length));
  }
  std::string csv = tsv;
  std::ranges::replace(csv, '\t', ';');
  std::ranges::replace(csv, '.', ',');
  return {ts, arff, tsv, csv};
}

TEST(DatasetReader, RandomDataComesBackExactlyFromEveryFormatAndEncoding) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    Dataset expected;
    for (const std::string& text : write_random_data(random, expected)) {
      const std::string windows = with_line_ends(text, "\r\n");
      const std::u16string wide(windows.begin(), windows.end());
      for (const std::string& bytes : {text, "\xef\xbb\xbf" + windows, with_line_ends(text, "\r"),
                                       with_line_ends(text, "\n \n"),
                                       as_utf16(u"\ufeff" + wide, false), as_utf16(wide, true)}) {
        const Dataset data = read_text(bytes);
        ASSERT_EQ(data.values, expected.values) << "seed " << seed;
        ASSERT_EQ(data.lengths, expected.lengths) << "seed " << seed;
        ASSERT_EQ(data.labels, expected.labels) << "seed " << seed;
      }
    }
  }
}

TEST(DatasetReader, DamagedFilesAreReadOrRefused) {
  const Texts files = {
      "@dimensions 2\n@classLabel true a\n@data\n1,2:3,?:a\n(0,1):(0,2):a\n",
      "@relation R\n@attribute x relational\n@end x\n@attribute c {a}\n@data\n'1,2\\n3,4',a\n",
      "Title\nid;label;t1;t2\n1;\"a\";0,5;2\n2;b;3;4\n"};
  const std::string_view marks = "\n\r\t ,;:'\"\\?@#()1e-\xff";
  Random random(1);
  int refused = 0;
  constexpr int rounds = 1500;
  for (int round = 0; round < rounds; ++round) {
    std::string text = files[round % files.size()];
    for (int i = 0; i < 2; ++i) text[random.below(text.size())] = marks[random.below(marks.size())];
    try {
      for (const double value : read_text(text).values) ASSERT_TRUE(std::isfinite(value)) << text;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::HasSubstr("input:")) << text;
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

TEST(DatasetReader, LabelsBecomeUtf8) {
  EXPECT_EQ(read_text("caf\xe9 \x80,1,2").labels, Texts{"café €"});
  EXPECT_EQ(read_text("café €,1,2").labels, Texts{"café €"});
  EXPECT_EQ(read_text(as_utf16(u"\ufeff日本🙂,1,2", false)).labels, Texts{"日本🙂"});
  EXPECT_INPUT_ERROR(read_text(as_utf16(u"\ufeffa,1,2", false) + "3"),
                     "the UTF-16LE text is damaged");
}

TEST(DatasetReader, TrailingGapsArePaddingAndOthersNeedInterpolation) {
  const char* text = "a,1,2,NaN\nb,?,1,,NA,4,nan";
  EXPECT_INPUT_ERROR(read_text(text),
                     "input:2: value 1 of the series is missing; missing=\"interpolate\"");
  const ReadOptions interpolate{.missing = ReadOptions::Missing::interpolate};
  EXPECT_EQ(read_text(text, interpolate).values, (Values{1, 2, 1, 1, 2, 3, 4}));
  const char* channels = "@data\n1,2,3,?:4,5,?,?:a";
  EXPECT_INPUT_ERROR(read_text(channels), "value 3 of channel 2 is missing");
  EXPECT_EQ(read_text(channels, interpolate).values, (Values{1, 2, 3, 4, 5, 5}));
  EXPECT_EQ(read_text("a,-1e308,?,1e308", interpolate).values[1], 0);
}

TEST(DatasetReader, RefusesInfinityButRoundsTinyValuesToZero) {
  for (const std::string value : {"inf", "-Infinity", "1e999"}) {
    EXPECT_INPUT_ERROR(read_text("a,1,2," + value),
                       "input:1: column 4: '" + value + "' is infinite");
    EXPECT_INPUT_ERROR(read_text("@data\n1," + value + ":a"),
                       "input:2: value 2: '" + value + "' is infinite");
  }
  EXPECT_EQ(read_text("a,1,1e-999").values, (Values{1, 0}));
}

TEST(DatasetReader, SaysWhatAFileIsInstead) {
  const TemporaryDirectory folder;
  EXPECT_INPUT_ERROR(read_dataset(folder.path() / "absent"), "absent: No such file");
  EXPECT_INPUT_ERROR(read_dataset(folder.path()), "a folder");
  EXPECT_INPUT_ERROR(read_text(""), "input: the file has no series");
  EXPECT_INPUT_ERROR(read_text("\x1f\x8b\x08"), "cut short");
  EXPECT_INPUT_ERROR(read_text("PK\x03\x04"), "save it as CSV");
  EXPECT_INPUT_ERROR(read_text("\0\0\0\0\0\0\0\0\0"s), "not text");
}

TEST(DatasetReader, ReadsInBlocks) {
  const TemporaryDirectory folder;
  DatasetReader reader(
      folder.write("Beans_TEST.csv", "label,t1,t2\n" + repeated("a,1,2\n", 6) + "b,1,x"));
  const Dataset first = reader.read(2);
  EXPECT_EQ(first.name, "Beans");
  EXPECT_EQ(first.lines, (Sizes{2, 3}));
  EXPECT_EQ(reader.read(100, 5).lines, (Sizes{4, 5, 6}));
  EXPECT_EQ(reader.fraction_read(), 1.0);
  EXPECT_EQ(reader.read(100).values, (Values{1, 2}));
  EXPECT_INPUT_ERROR(reader.read(100), "Beans_TEST.csv:8: column 3");
}

}  // namespace
}  // namespace shapejit::test
