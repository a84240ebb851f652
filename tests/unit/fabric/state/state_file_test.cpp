#include "fabric/state/state_file.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "support/atomic_file.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"
#include "tests/support/log_capture.h"

namespace ibscope {
namespace {

class StateFileTest : public testing::Test {
 protected:
  static SavedCounters some_ledger() {
    return {{{"0x0000000000000200/1", "symbol_error", UINT64_MAX - 1, 20}},
            {{"0x0000000000001000/8", 1000000000, 0.1 + 0.2, 1.28e-9}}};
  }

  std::string contents(const std::string& name = "state") const { return read_file(dir.path(name), 1 << 20); }

  test::TempDir dir;
  const std::string path = dir.path("state");
  test::LogCapture logged;
};

// The fixture is never to be changed: every later release must open it whole.
TEST_F(StateFileTest, OpensFormatVersion1) {
  const std::string saved = read_file(test::source_path("tests/fixtures/state-v1.json"), 1 << 20);
  dir.write("state", saved);
  StateFile state(path);
  EXPECT_EQ(state.saved_counters("perf"), some_ledger());
  EXPECT_EQ(state.saved_counters("sysfs").counts.at(0).port, "mlx5_0/1");

  const Topology topology = state.take_topology();
  ASSERT_EQ(topology.ports().size(), 3U);
  EXPECT_EQ(topology.nodes()[0].description, "nœud \"b\"");
  EXPECT_EQ(topology.nodes()[1].device_id, 0xd2f0);
  const Port& down = topology.ports()[0];
  EXPECT_EQ(down.link, LinkStatus::kDown);
  EXPECT_EQ(down.peer, (PortId{0x1000, 2}));
  EXPECT_EQ(down.rate, (LinkRate{Speed::kHdr, 2}));
  EXPECT_EQ(down.missing_since, WallTime(std::chrono::seconds(1'700'000'000)));
  EXPECT_EQ(render_state(render_topology(topology), parse_state(saved).counters), saved);
}

TEST_F(StateFileTest, KeepsTheLedgersOfCollectorsThatAreOff) {
  StateFile(path).save("details", some_ledger());
  StateFile(path).save("perf", {{{"port", "counter", 1, 2}}, {}});
  EXPECT_EQ(StateFile(path).saved_counters("details"), some_ledger());
}

TEST_F(StateFileTest, WritesOnlyWhenSomethingChanged) {
  StateFile state(path);
  state.save("perf", some_ledger());
  unlink(path.c_str());
  state.save("perf", some_ledger());
  state.save(Topology());
  EXPECT_NE(access(path.c_str(), F_OK), 0);
}

TEST_F(StateFileTest, SetsEachDamagedFileAsideAndStartsAfresh) {
  StateFile(path).save("perf", some_ledger());
  const std::string good = contents();
  const std::vector<std::string> damaged{good.substr(0, good.size() / 2), "", "[]",
                                         R"({"format":"other","version":9})",
                                         std::string(good).replace(good.find(",20]"), 4, ",-1]")};
  for (size_t index = 0; index < damaged.size(); ++index) {
    dir.write("state", damaged[index]);
    EXPECT_EQ(StateFile(path).saved_counters("perf"), SavedCounters());
    EXPECT_EQ(contents(index == 0 ? "state.damaged" : "state.damaged." + std::to_string(index + 1)),
              damaged[index]);
  }
  EXPECT_EQ(logged.count("is damaged"), damaged.size());
}

TEST_F(StateFileTest, RefusesANewerVersionAndLeavesItAlone) {
  const std::string newer = R"({"format":"ibscope-state","nodes":[{"anything":true}],"version":2})";
  dir.write("state", newer);
  EXPECT_ERROR(StateFile{path}, path + ": format version 2 is newer");
  EXPECT_EQ(contents(), newer);
}

TEST_F(StateFileTest, RefusesAFileInUseAndADirectoryThatIsNotThere) {
  const StateFile first(path);
  EXPECT_ERROR(StateFile{path}, "in use by another ibscope");
  EXPECT_ERROR(StateFile{dir.path("no/such")}, "cannot keep state there");
}

TEST_F(StateFileTest, AFailedWriteIsToldOnceAndMadeUpFor) {
  StateFile state(path);
  const std::string obstacle = dir.write("state.tmp/obstacle", "");
  state.save("perf", some_ledger());
  state.save("perf", some_ledger());
  EXPECT_EQ(state.last_write_succeeded(), false);
  EXPECT_EQ(logged.count("serving goes on"), 1U);
  unlink(obstacle.c_str());
  rmdir(dir.path("state.tmp").c_str());
  state.save("perf", some_ledger());
  EXPECT_EQ(state.last_write_succeeded(), true);
  EXPECT_EQ(parse_state(contents()).counters.at("perf"), some_ledger());
}

TEST_F(StateFileTest, EveryNameOfAFileLeadsToOneLockAndNoLinkIsReplaced) {
  namespace fs = std::filesystem;
  fs::create_directories(dir.path("disk/deep"));
  fs::create_directory_symlink("disk/deep", dir.path("folder"));
  fs::create_symlink("../state", dir.path("disk/deep/up"));
  fs::create_symlink("folder/up", dir.path("chain"));
  fs::create_symlink(dir.path("disk/state"), dir.path("absolute"));
  const std::vector<std::string> names{"chain", "absolute", "folder/up", "folder/../state", "disk/state"};
  // The links dangle in the first round.
  for (uint64_t round = 0; round < names.size(); ++round) {
    StateFile state(dir.path(names[round]));
    for (const std::string& other : names) {
      EXPECT_ERROR(StateFile{dir.path(other)}, "in use by another ibscope");
    }
    const SavedCounters saved{{{"port", "counter", round, 2}}, {}};
    state.save("perf", saved);
    EXPECT_EQ(parse_state(contents("disk/state")).counters.at("perf"), saved);
  }
  for (const char* link : {"chain", "absolute", "folder", "disk/deep/up"}) {
    EXPECT_TRUE(fs::is_symlink(dir.path(link))) << link;
  }
}

TEST_F(StateFileTest, SetsADamagedFileAsideAndNotTheLinkToIt) {
  std::filesystem::create_symlink(dir.write("disk/real", "nonsense"), path);
  StateFile(path).save("perf", some_ledger());
  EXPECT_EQ(contents("disk/real.damaged"), "nonsense");
  EXPECT_EQ(parse_state(contents("disk/real")).counters.at("perf"), some_ledger());
}

TEST_F(StateFileTest, RefusesALinkThatCannotLeadToAFile) {
  std::filesystem::create_symlink("loop", dir.path("loop"));
  std::filesystem::create_symlink("unmounted/state", dir.path("lost"));
  std::filesystem::create_symlink(".", dir.path("folder"));
  EXPECT_ERROR(StateFile{dir.path("loop")}, "Too many levels of symbolic links");
  EXPECT_ERROR(StateFile{dir.path("lost")}, "/unmounted/state: cannot keep state there: No such file");
  EXPECT_ERROR(StateFile{dir.path("folder")}, "not a regular file");
}

TEST_F(StateFileTest, ADiskThatHangsHoldsUpNoCallerAndGetsTheLatestStateAfterwards) {
  std::promise<void> disk_answers;
  const auto writes = std::make_shared<std::atomic<int>>(0);
  const auto replace = [writes, answered = disk_answers.get_future().share()](const std::string& name,
                                                                              std::string_view text) {
    ++*writes;
    answered.wait();
    replace_file(name, text);
  };
  StateFile state(path, {replace, std::chrono::milliseconds(500)});
  state.save("perf", {{{"port", "counter", 1, 2}}, {}});
  state.save("perf", some_ledger());
  EXPECT_EQ(state.last_write_succeeded(), false);
  EXPECT_LE(*writes, 1);
  EXPECT_EQ(logged.count("the disk has not answered in 0.5 s"), 1U);

  disk_answers.set_value();
  const TimePoint give_up = system_clock().now() + std::chrono::minutes(1);
  while (state.last_write_succeeded() != true && system_clock().now() < give_up) {
    state.save("perf", some_ledger());
    std::this_thread::yield();
  }
  EXPECT_EQ(parse_state(contents()).counters.at("perf"), some_ledger());
}

}  // namespace
}  // namespace ibscope
