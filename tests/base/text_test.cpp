#include "base/text.hpp"

#include <gmock/gmock.h>

#include "base/hash.hpp"
#include "shapejit/labels.hpp"

namespace shapejit {
namespace {

TEST(Text, ReadsByteSizes) {
  EXPECT_EQ(parse_byte_size("4096"), 4096U);
  EXPECT_EQ(parse_byte_size("500M"), 500U << 20);
  EXPECT_EQ(parse_byte_size(" 1.5 GiB "), 3U << 29);
  EXPECT_EQ(parse_byte_size("2kb"), 2048U);
  for (const char* bad : {"", "G", "-1M", "2X", "1ib", "nan", "1e30"}) {
    EXPECT_EQ(parse_byte_size(bad), std::nullopt) << bad;
  }
  EXPECT_EQ(format_byte_size(3U << 29), "1.5 GiB");
}

TEST(Hash, IsXxh3) {
  EXPECT_EQ(digest_of("").hex(), "99aa06d3014798d86001c324468d497f");
}

TEST(Labels, NumbersCompareAsNumbersAndTextKeepsItsCase) {
  const std::vector<std::string> text{"a", "10", "1.0", "A", "2", "1", "1.0000000e+00", "+2"};
  const Labels labels = Labels::from_text(text);
  EXPECT_THAT(labels.names, testing::ElementsAre("1.0", "2", "10", "A", "a"));
  EXPECT_THAT(labels.classes, testing::ElementsAre(4, 2, 0, 3, 1, 0, 0, 1));
  EXPECT_FALSE(same_label("90071992547409931", "90071992547409932"));
}

TEST(Labels, AreOneClassInEachUnicodeFormButNotInEachLook) {
  const std::vector<std::string> text{"caf\u00e9", "cafe\u0301", "cafe", "x\u00b2", "x2", "\xff"};
  EXPECT_THAT(Labels::from_text(text).classes, testing::ElementsAre(1, 1, 0, 3, 2, 4));
  EXPECT_THAT(classes_among(std::span(text).first(1), std::span(text).subspan(1, 2)),
              testing::ElementsAre(0, 1));
}

}  // namespace
}  // namespace shapejit
