// The cache within one process, which the sanitizers can watch. tests/faults has the rest.

#include "cache/disk_cache.hpp"

#include <gtest/gtest.h>

#include <thread>

#include "cache/entry.hpp"
#include "shapejit/cache.hpp"
#include "support/input_error.hpp"
#include "support/scoped_variable.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit::cache {
namespace {

class DiskCacheTest : public testing::Test {
 protected:
  static Key key(const std::string& name) { return {"text of " + name, name, "cpu"}; }

  void put(const std::string& name) {
    cache_.put(key(name), payload_);
    cache_.finish();
  }

  std::optional<std::string> get(const std::string& name) {
    auto bytes = cache_.get(key(name));
    cache_.finish();
    return bytes;
  }

  void replace_file(const std::string& name, std::string_view bytes) const {
    // Truncating instead would make ext4 wait for the disk.
    std::filesystem::remove(folder_.path() / name);
    std::filesystem::permissions(folder_.write(name, bytes), std::filesystem::perms::owner_all);
  }

  std::string listed() const {
    std::string names;
    for (const CacheEntry& entry : list_cache(folder_.path())) names += entry.signature;
    return names;
  }

  test::ScopedVariable switch_{"SHAPEJIT_DISABLE_CACHE", nullptr};
  test::ScopedVariable size_{"SHAPEJIT_CACHE_MAX_SIZE", nullptr};
  test::TemporaryDirectory folder_;
  DiskCache cache_{folder_.path()};
  std::string payload_{"\0object\xff", 8};
};

TEST_F(DiskCacheTest, ReturnsWhatWasPut) {
  EXPECT_EQ(get("a"), std::nullopt);
  put("a");
  EXPECT_EQ(get("a"), payload_);
  EXPECT_EQ(get("b"), std::nullopt);
  EXPECT_EQ(cache_.faults(), 0U);
}

TEST_F(DiskCacheTest, MissesOnEveryFlippedBitAndEveryTruncation) {
  const std::string file = key_name(key("a")) + ".kernel";
  const std::string sound = encode_entry(key("a"), payload_);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    for (int bit = 0; bit <= 8; ++bit) {
      std::string damaged = sound;
      damaged[i] = static_cast<char>(damaged[i] ^ (1 << bit));
      if (bit == 8) damaged.resize(i);
      replace_file(file, damaged);
      ASSERT_EQ(get("a"), std::nullopt) << "byte " << i << ", bit " << bit;
    }
  }
  EXPECT_EQ(cache_.faults(), 9 * sound.size());
  replace_file(file, sound);
  EXPECT_EQ(get("a"), payload_);
}

TEST_F(DiskCacheTest, SurvivesAFlipAnywhereInTheIndex) {
  put("a");
  put("b");
  const std::string sound = test::read_file(folder_.path() / "index.sqlite");
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const bool in_header = i % 4096 < 112;
    if (sound[i] == 0 && !in_header) continue;
    std::string damaged = sound;
    damaged[i] = static_cast<char>(~damaged[i]);
    replace_file("index.sqlite", damaged);
    ASSERT_EQ(get("a"), payload_) << "byte " << i;
    repair_cache(folder_.path());
    ASSERT_TRUE(verify_cache(folder_.path()).damage.empty()) << "byte " << i;
    ASSERT_EQ(listed().size(), 2U) << "byte " << i;
  }
  EXPECT_GT(cache_.faults(), 0U);
}

TEST_F(DiskCacheTest, EvictsTheLeastRecentlyUsed) {
  const std::size_t size = encode_entry(key("a"), payload_).size();
  const test::ScopedVariable limit("SHAPEJIT_CACHE_MAX_SIZE", std::to_string(3 * size).c_str());
  for (const char* name : {"a", "b", "c", "d"}) put(name);
  EXPECT_EQ(listed(), "dcb");
  EXPECT_EQ(prune_cache(folder_.path(), {.max_bytes = size}).bytes, 2 * size);
  EXPECT_EQ(listed(), "d");
}

TEST_F(DiskCacheTest, TheVariableWinsOverCode) {
  set_cache_enabled(false);
  put("a");
  EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  EXPECT_INPUT_ERROR(list_cache(folder_.path()), "switched off");
  {
    const test::ScopedVariable on("SHAPEJIT_DISABLE_CACHE", "no");
    EXPECT_TRUE(cache_enabled());
  }
  set_cache_enabled(true);
  const test::ScopedVariable off("SHAPEJIT_DISABLE_CACHE", "yes");
  EXPECT_FALSE(cache_enabled());
}

TEST_F(DiskCacheTest, IsMaintainedFromOtherThreadsDuringUse) {
  const auto maintain = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      EXPECT_TRUE(verify_cache(folder_.path()).damage.empty());
      prune_cache(folder_.path(), {.max_bytes = 0});
    }
  };
  const std::jthread first(maintain);
  const std::jthread second(maintain);
  for (int i = 0; i < 30; ++i) {
    put("a");
    EXPECT_EQ(get("a").value_or(payload_), payload_);
  }
  EXPECT_EQ(cache_.faults(), 0U);
}

}  // namespace
}  // namespace shapejit::cache
