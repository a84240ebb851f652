#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "fabric/sysfs/host_reader.h"
#include "host.h"
#include "open_watch.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

class SysfsFaults : public SysfsHost {
 protected:
  // A pipe stands in for firmware that does not answer.
  std::string add_hung_adapter(const std::string& name) const {
    add_adapter(name);
    std::string pipe = path(name + "/ports/1/counters/link_downed");
    EXPECT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    return pipe;
  }

  // Lets the run's time end once the reader is stuck. It stays so for as long as `writer` is open.
  collectors::Collected collect_until_stuck(const std::string& pipe, FileDescriptor& writer) {
    const std::jthread firmware([&] {
      writer = FileDescriptor(open(pipe.c_str(), O_WRONLY | O_CLOEXEC));
      rig.clock.advance(1min);
    });
    return rig.collect("sysfs");
  }
};

TEST_F(SysfsFaults, AFileThatFailsCostsOnlyItsOwnSample) {
  add_adapter("a");
  remove("a/ports/1/counters/port_rcv_data");
  put("a/ports/1/counters", {{"symbol_error", "N/A (no PMA)"},
                             {"port_rcv_data/fails_to_read", ""},
                             {"link_downed", "-1"},
                             {"port_rcv_errors", "18446744073709551616"},
                             {"port_xmit_discards", ""}});
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.count("local_errors_total"), 0U);
  EXPECT_EQ(metrics.count("local_receive_bytes_total"), 0U);
  EXPECT_EQ(metrics.value("local_transmit_bytes_total"), 4000);
  EXPECT_EQ(metrics.value("local_read_errors_total"), 5);

  EXPECT_EQ(scrape().value("local_read_errors_total"), 10);
  EXPECT_EQ(logged.count(), 1U);
  EXPECT_EQ(logged.count("link_downed holds '-1', and 4 more"), 1U);
}

TEST_F(SysfsFaults, AFileThatKeepsFailingIsLeftAloneAndComesBack) {
  add_adapter("a");
  put("a/ports/1/counters", {{"symbol_error", "N/A (no PMA)"}});
  const OpenWatch watch(path("a/ports/1/counters/symbol_error"));
  int tries = 0;
  for (int quarter_minute = 0; quarter_minute < 4 * 60; ++quarter_minute) {
    scrape();
    tries += watch.was_opened() ? 1 : 0;
    rig.clock.advance(15s);
  }
  // Three in a row, then after 0.5, 1, 2, 4, 8, 16 and 16 minutes.
  EXPECT_EQ(tries, 10);

  put("a/ports/1/counters", {{"symbol_error", "3"}});
  rig.clock.advance(16min);
  EXPECT_EQ(errors(scrape(), "symbol_error"), 3);
}

TEST_F(SysfsFaults, FailingFilesAreTriedAtOnceWhenTheLinkComesUp) {
  add_adapter("a");
  put("a/ports/1", {{"state", "1: DOWN"}, {"rate", "invalid"}});
  for (int run = 0; run < 5; ++run) {
    scrape();
  }
  put("a/ports/1", {{"state", "4: ACTIVE"}, {"rate", "200 Gb/sec (4X HDR)"}});
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.value("local_read_errors_total"), 3);
  EXPECT_EQ(metrics.value("local_capacity_bytes_per_second"), 25e9);
}

TEST_F(SysfsFaults, NothingOfAnExcludedDeviceIsOpened) {
  for (const char* name : {"mlx5_0", "mlx5_1", "irdma0"}) {
    add_adapter(name);
  }
  const OpenWatch wanted(path("mlx5_0"));
  const OpenWatch excluded(path("mlx5_1"));
  const OpenWatch not_included(path("irdma0"));
  start({{"collector.sysfs.device-include", "^(mlx4|mlx5)"}, {"collector.sysfs.device-exclude", "_[1-9]+$"}});

  EXPECT_EQ(scrape().all("local_up").at(0).labels.at("device"), "mlx5_0");
  EXPECT_EQ(scrape().value("local_devices"), 1);
  EXPECT_TRUE(wanted.was_opened());
  EXPECT_FALSE(excluded.was_opened());
  EXPECT_FALSE(not_included.was_opened());
}

TEST_F(SysfsFaults, AHungDeviceIsNamedKeepsOneThreadAndRecovers) {
  const std::string pipe = add_hung_adapter("hung");
  FileDescriptor writer;
  start();
  EXPECT_TRUE(collect_until_stuck(pipe, writer).failure.starts_with("hung did not answer in time"));

  // Simulated time stands still from here on, so a run that waited for the device would never end.
  add_adapter("sound");
  const OpenWatch watch(path("hung/fw_ver"));
  for (int run = 0; run < 3; ++run) {
    const Scrape metrics(rig.collect("sysfs").snapshot);
    EXPECT_EQ(metrics.value("local_device_responding", {{"device", "hung"}}), 0);
    EXPECT_EQ(metrics.count("local_up", {{"device", "hung"}}), 0U);
    EXPECT_EQ(metrics.value("local_transmit_bytes_total", {{"device", "sound"}}), 4000);
  }
  EXPECT_FALSE(watch.was_opened());

  // The stuck read has seen the old firmware version; its late result must not be served.
  put("hung", {{"fw_ver", "new"}});
  remove("hung/ports/1/counters/link_downed");
  writer = FileDescriptor();
  collectors::Collected collected;
  do {
    collected = rig.collect("sysfs");
  } while (!collected.failure.empty());
  EXPECT_EQ(Scrape(collected.snapshot).count("local_device_info", {{"firmware_version", "new"}}), 1U);
}

TEST_F(SysfsFaults, ADeviceThatHangsStaysInItsShard) {
  add_adapter("hung");
  put("hung", {{"node_guid", "0000:0000:0000:0abc"}});
  scrape();
  FileDescriptor writer;
  const collectors::Collected collected = collect_until_stuck(add_hung_adapter("hung"), writer);
  const metrics::Family& responding = collected.snapshot.families().at(1);
  EXPECT_EQ(Scrape(collected.snapshot).value("local_device_responding"), 0);
  EXPECT_EQ(responding.samples.at(0).labels.subject(), 0xabcU) << responding.name;
}

TEST_F(SysfsFaults, AHungDeviceDoesNotHoldUpTheEnd) {
  const std::string pipe = add_hung_adapter("hung");
  FileDescriptor writer;
  start();
  EXPECT_NE(collect_until_stuck(pipe, writer).failure, "");
  restart();
  // There is still a reader.
  EXPECT_TRUE(FileDescriptor(open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)));
}

TEST_F(SysfsFaults, ManyHungDevicesDoNotKeepASoundOneFromItsTurn) {
  constexpr size_t kHung = 18;
  std::vector<FileDescriptor> writers;
  for (size_t index = 0; index < kHung; ++index) {
    writers.emplace_back(open(add_hung_adapter("hung" + std::to_string(index)).c_str(), O_RDWR | O_CLOEXEC));
  }
  add_adapter("sound");
  // On however slow a machine, some deadline is long enough.
  sysfs::HostReading reading;
  for (Duration time = 100ms; reading.devices.empty() && time < 1min; time *= 4) {
    sysfs::HostReader reader(
        root.path(), [](const std::string& /*device*/) { return true; }, system_clock());
    reading = reader.read({system_clock().now() + time});
  }
  ASSERT_EQ(reading.devices.size(), 1U);
  EXPECT_EQ(reading.devices.front().name, "sound");
  EXPECT_EQ(reading.unread.size(), kHung);
  remove("");
}

}  // namespace
}  // namespace ibscope::test
