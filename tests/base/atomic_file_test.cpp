#include "shapejit/atomic_file.hpp"

#include <gmock/gmock.h>

#include "shapejit/error.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

TEST(AtomicFile, KeepsTheOldContentUntilItIsCommitted) {
  const test::TemporaryDirectory folder;
  const auto path = folder.write("result", "old");
  AtomicFile file(path);
  file.write("0 rows");
  file.overwrite(0, "7");
  file.write("!");
  EXPECT_EQ(test::read_file(path), "old");
  file.commit();
  EXPECT_EQ(test::read_file(path), "7 rows!");
}

TEST(AtomicFile, LeavesNothingWithoutACommit) {
  const test::TemporaryDirectory folder;
  AtomicFile(folder.path() / "result").write("half");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(AtomicFile, LeavesAFileThatIsPresentIfAskedTo) {
  const test::TemporaryDirectory folder;
  for (const char* content : {"first", "second"}) {
    AtomicFile file(folder.path() / "claim");
    file.write(content);
    file.commit_unless_present();
  }
  EXPECT_EQ(test::read_file(folder.path() / "claim"), "first");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(AtomicFile, NamesTheFileAndTheCause) {
  const test::TemporaryDirectory folder;
  EXPECT_THAT([&] { const AtomicFile file(folder.path() / "absent" / "result"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("absent/result: No such file")));
}

void replace_file(const std::filesystem::path& path) {
  AtomicFile file(path);
  file.write("new");
  file.commit();
}

TEST(AtomicFile, KeepsTheModeAndTheLinkOfWhatItReplaces) {
  using std::filesystem::perms;
  const test::TemporaryDirectory folder;
  const auto path = folder.write("private", "old");
  std::filesystem::permissions(path, perms::owner_read | perms::owner_write);
  std::filesystem::create_symlink("private", folder.path() / "link");
  replace_file(folder.path() / "link");
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path() / "link"));
  EXPECT_EQ(test::read_file(path), "new");
  EXPECT_EQ(std::filesystem::status(path).permissions(), perms::owner_read | perms::owner_write);
}

TEST(AtomicFile, TakesTheLongestNames) {
  const test::TemporaryDirectory folder;
  std::string name = "x";
  while (name.size() < 255) {
    name += "é";
    replace_file(folder.path() / name);
    EXPECT_EQ(test::read_file(folder.path() / name), "new");
  }
}

}  // namespace
}  // namespace shapejit
