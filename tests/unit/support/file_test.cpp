#include "support/file.h"

#include <gtest/gtest.h>

#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ibscope {
namespace {

using namespace std::string_literals;

TEST(ReadTextFile, DropsTheByteOrderMarkAndConvertsUtf16) {
  const test::TempDir dir({{"utf8", "\xEF\xBB\xBFok"}, {"utf16", "\xFF\xFEo\0k\0"s}, {"odd", "\xFF\xFEo"}});
  EXPECT_EQ(read_text_file(dir.path("utf8"), 100), "ok");
  EXPECT_EQ(read_text_file(dir.path("utf16"), 100), "ok");
  EXPECT_ERROR(read_text_file(dir.path("odd"), 100), "not valid UTF-16");
}

TEST(ReadFile, NamesTheFileAndTheCause) {
  const test::TempDir dir({{"large", "12345"}, {"folder/file", ""}});
  EXPECT_ERROR(read_file(dir.path("absent"), 100), "absent: cannot open: No such file");
  EXPECT_ERROR(read_file(dir.path("folder"), 1 << 20), "folder: cannot read: Is a directory");
  EXPECT_ERROR(read_file(dir.path("large"), 4), "larger than the limit of 4 bytes");
  EXPECT_ERROR(read_file("/dev/zero", 1 << 20), "larger than the limit of 1 MB");
}

}  // namespace
}  // namespace ibscope
