#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>
#include <thread>

#include "fabric/sysfs/host_reader.h"
#include "host.h"
#include "support/error.h"
#include "support/file.h"
#include "tests/support/scrape_lines.h"

namespace ibscope::test {
namespace {

using namespace std::chrono_literals;

// Hosts with many functions, and a process that is short of threads or descriptors.
class SysfsTurns : public SysfsHost {
 protected:
  // A pipe stands in for a file that the firmware must answer.
  std::string add_slow_function(const std::string& name, bool is_virtual) const {
    add_adapter(name);
    if (is_virtual) {
      make_virtual(name);
    }
    std::string pipe = path(name + "/ports/1/counters/link_downed");
    EXPECT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    return pipe;
  }

  // Answers one pipe at a time, and lets `each` of the simulated time pass for it.
  std::jthread run_firmware(const std::vector<std::string>& pipes, Duration each) {
    return std::jthread([this, pipes, each](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        for (const std::string& pipe : pipes) {
          if (const FileDescriptor end(open(pipe.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)); end) {
            rig.clock.advance(each);
            // With a new pipe, the reader is answered once however late it wakes.
            unlink(pipe.c_str());
            mkfifo(pipe.c_str(), 0600);
            write_all(end.get(), pipe, "0");
          }
        }
        std::this_thread::sleep_for(1ms);
      }
    });
  }

  // Waits until no reading is left over from a round that was cut short.
  static void wait_for_threads(size_t count) {
    while (thread_count() > count) {
      std::this_thread::sleep_for(1ms);
    }
  }

  static size_t thread_count() {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  }

  std::string failure_thrown() {
    try {
      return "no exception: " + rig.collect("sysfs").failure;
    } catch (const Error& error) {
      return error.what();
    }
  }
};

TEST_F(SysfsTurns, PhysicalFunctionsAreReadEachTimeAndVirtualOnesInTurn) {
  constexpr size_t kVirtual = 24;
  // By name, the physical functions come last.
  std::vector<std::string> pipes{add_slow_function("z0", false), add_slow_function("z1", false)};
  for (size_t index = 0; index < kVirtual; ++index) {
    pipes.push_back(add_slow_function("vf" + std::to_string(index), true));
  }
  const std::jthread firmware = run_firmware(pipes, 200ms);
  const size_t threads = thread_count();
  start();

  std::set<std::string> served;
  for (size_t run = 0; run < kVirtual && served.size() < kVirtual + 2; ++run) {
    const Scrape metrics(rig.collect("sysfs").snapshot);
    wait_for_threads(threads);
    EXPECT_EQ(metrics.count("local_up", {{"device", "z0"}}) + metrics.count("local_up", {{"device", "z1"}}),
              2U);
    EXPECT_GT(metrics.count("local_device_deferred"), 0U);
    EXPECT_EQ(metrics.value("local_devices"), kVirtual + 2);
    EXPECT_EQ(metrics.count("local_device_responding"), kVirtual + 2);
    for (const auto& sample : metrics.all("local_up")) {
      served.insert(sample.labels.at("device"));
    }
  }
  EXPECT_EQ(served.size(), kVirtual + 2);

  const health::Report report = check();
  wait_for_threads(threads);
  EXPECT_EQ(report.status, health::Severity::kUnknown);
  EXPECT_EQ(report.findings.at(0).kind, "devices_deferred");
}

TEST_F(SysfsTurns, OneVirtualFunctionIsReadEvenIfThePhysicalOnesLeaveTooLittleTime) {
  const std::jthread slow_firmware = run_firmware({add_slow_function("pf", false)}, 1150ms);
  const std::jthread firmware = run_firmware({add_slow_function("vf", true)}, 100ms);
  EXPECT_EQ(scrape().count("local_up"), 2U);
}

TEST_F(SysfsTurns, ACardWhoseFunctionsAllHangCostsFewThreadsAndNoOtherCard) {
  std::vector<FileDescriptor> writers;
  writers.reserve(12);
  for (int index = 0; index < 12; ++index) {
    writers.emplace_back(
        open(add_slow_function("hung" + std::to_string(index), true).c_str(), O_RDWR | O_CLOEXEC));
  }
  add_adapter("sound");
  make_virtual("sound", "0000:af:00.0");
  sysfs::HostReader reader(
      root.path(), [](const std::string& /*device*/) { return true; }, system_clock());
  sysfs::HostReading reading;
  for (int run = 0; run < 200 && reading.devices.empty(); ++run) {
    reading = reader.read({system_clock().now() + 300ms});
  }
  ASSERT_EQ(reading.devices.size(), 1U);
  EXPECT_GE(std::count_if(reading.unread.begin(), reading.unread.end(),
                          [](const sysfs::UnreadDevice& device) { return device.deferred; }),
            7);
  remove("");
}

TEST_F(SysfsTurns, AnAdapterWhoseTurnDidNotComeIsNotMissingAndFailsTheRun) {
  add_adapter("a");
  collectors::CollectorSpec spec = collectors::sysfs_collector();
  spec.flags.at(0).set(root.path());
  const std::unique_ptr<collectors::Collector> collector = spec.create(rig.context());
  collectors::ResultStore store;

  const collectors::Inputs inputs(store, rig.clock, {});
  collector->collect(inputs, {rig.clock.now() + 2s});

  const collectors::Collected late = collector->collect(inputs, {rig.clock.now()});
  EXPECT_EQ(late.failure, "no time was left to read a: raise --collector.sysfs.timeout");
  expect_golden("sysfs_deferred.prom",
                lines_with(Scrape(late.snapshot), {"_device_deferred", "_device_missing"}));
}

TEST_F(SysfsTurns, WithoutAThreadTheRunFailsAndSaysSo) {
  add_adapter("a");
  start();
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_getattr_default_np(&impossible);
  pthread_attr_setstacksize(&impossible, size_t{1} << 60);
  pthread_setattr_default_np(&impossible);
  const std::string failure = failure_thrown();
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&impossible);
  pthread_attr_destroy(&usual);

  EXPECT_TRUE(failure.starts_with("cannot read a: cannot start a thread: ")) << failure;
  EXPECT_EQ(scrape().count("local_up"), 1U);
}

// The name keeps it from UBSan, which needs descriptors of its own.
using SlowSysfsDescriptors = SysfsTurns;

TEST_F(SlowSysfsDescriptors, WithTooFewTheRunFailsAndNoFileIsBlamed) {
  add_adapter("a");
  start();
  rlimit usual{};
  ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
  const int first_free = FileDescriptor(open("/", O_RDONLY | O_CLOEXEC)).get();
  // A file is open together with its device's directory.
  for (const rlim_t spare : {0, 1, 1, 1, 1}) {
    const rlimit few{first_free + spare, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &few), 0);
    const std::string failure = failure_thrown();
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
    EXPECT_NE(failure.find("Too many open files; raise the limit"), std::string::npos) << failure;
  }
  const Scrape metrics = scrape();
  EXPECT_EQ(metrics.value("local_transmit_bytes_total"), 4000);
  EXPECT_EQ(metrics.value("local_read_errors_total"), 0);
}

}  // namespace
}  // namespace ibscope::test
