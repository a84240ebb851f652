#include <sys/resource.h>

#include <thread>

#include "fabric/sysfs/directory.h"
#include "host.h"
#include "open_watch.h"

namespace ibscope::test {
namespace {

class SysfsKeptFiles : public SysfsHost {
 protected:
  SysfsKeptFiles() { put("a/counters", {{"x", "1"}}); }

  std::string read(const std::string& name) {
    return sysfs::Directory(path("a"), &kept).child("counters").read(name).text;
  }

  // Reads until the directories have settled and the file has had its second read.
  void settle() {
    while (read("x"), !kept.settled || !kept.children["counters"].settled) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    read("x");
  }

  bool is_opened_to_read() {
    const OpenWatch watch(path("a/counters"), IN_OPEN);
    EXPECT_NE(read("x"), "");
    return !watch.opened_files().empty();
  }

  sysfs::KeptFiles kept;
};

TEST_F(SysfsKeptFiles, AnOpenFileGivesEachNewValue) {
  settle();
  put("a/counters", {{"x", "22"}});
  EXPECT_EQ(read("x"), "22");
  EXPECT_FALSE(is_opened_to_read());
}

TEST_F(SysfsKeptFiles, AFileOrADirectoryThatIsReplacedIsOpenedAgain) {
  settle();
  std::filesystem::rename(root.write("next", "2"), path("a/counters/x"));
  EXPECT_EQ(read("x"), "2");

  settle();
  remove("a/counters");
  EXPECT_EQ(read("x"), "");
  put("a/counters", {{"x", "3"}});
  EXPECT_EQ(read("x"), "3");
}

TEST_F(SysfsKeptFiles, ANewFileIsListedAndRead) {
  const auto names = [&] {
    return std::vector(sysfs::Directory(path("a"), &kept).child("counters").names());
  };
  settle();
  EXPECT_EQ(read("y") + read("y"), "");
  EXPECT_EQ(names(), std::vector<std::string>{"x"});
  put("a/counters", {{"y", "5"}});
  EXPECT_EQ(names(), (std::vector<std::string>{"x", "y"}));
  EXPECT_EQ(read("y"), "5");
}

TEST_F(SysfsKeptFiles, NoneIsKeptUnderALowLimitOnOpenFiles) {
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const rlimit low{512, usual.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);
  settle();
  EXPECT_TRUE(is_opened_to_read());
  ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
}

}  // namespace
}  // namespace ibscope::test
