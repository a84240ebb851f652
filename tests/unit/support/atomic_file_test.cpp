#include "support/atomic_file.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

TEST(ReplaceFile, KeepsTheOldContentsWhenItFails) {
  const test::TempDir dir;
  replace_file(dir.path("file"), "old");
  dir.write("file.tmp/in-the-way", "");
  EXPECT_ERROR(replace_file(dir.path("file"), "new"), "cannot create");
  EXPECT_EQ(read_file(dir.path("file"), 100), "old");
}

TEST(AtomicFile, ShowsTheOldContentsUntilItIsCommittedAndLeavesNothingBehind) {
  for (const AtomicFile::Kind kind : {AtomicFile::Kind::kState, AtomicFile::Kind::kOutput}) {
    const test::TempDir dir;
    const std::string path = dir.write("file", "old");
    AtomicFile(path, kind).write("abandoned");
    AtomicFile file(path, kind);
    file.write("ne");
    file.write("w");
    EXPECT_EQ(read_file(path, 100), "old");
    file.commit();
    EXPECT_EQ(read_file(path, 100), "new");
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path("")), {}), 1);
  }
}

}  // namespace
}  // namespace ibscope
