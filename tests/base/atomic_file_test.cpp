#include "base/atomic_file.hpp"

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

TEST(AtomicFile, NamesTheFileAndTheCause) {
  const test::TemporaryDirectory folder;
  EXPECT_THAT([&] { const AtomicFile file(folder.path() / "absent" / "result"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("absent/result: No such file")));
}

}  // namespace
}  // namespace shapejit
