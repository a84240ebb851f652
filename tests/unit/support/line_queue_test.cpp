#include "support/line_queue.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <optional>

#include "support/file.h"

namespace ibscope {
namespace {

using namespace std::chrono_literals;

class LineQueueTest : public testing::Test {
 protected:
  LineQueueTest() {
    std::array<int, 2> ends{};
    EXPECT_EQ(pipe(ends.data()), 0);
    reader = FileDescriptor(ends[0]);
    writer = FileDescriptor(ends[1]);
    filling.assign(static_cast<size_t>(fcntl(writer.get(), F_GETPIPE_SZ)), '.');
    write_all(writer.get(), "pipe", filling);
  }

  void start(LineQueue::Limits limits) {
    queue.emplace(
        writer.get(), [](uint64_t lines) { return std::to_string(lines) + " dropped\n"; }, limits);
  }

  // Empties the pipe, and returns what followed its filling.
  std::string drain() {
    std::string text;
    std::thread reading([&] { text = read_all(reader.get(), "pipe", SIZE_MAX); });
    queue->flush(1h);
    queue.reset();
    writer = FileDescriptor();
    reading.join();
    return text.substr(filling.size());
  }

  FileDescriptor reader;
  FileDescriptor writer;
  std::string filling;
  std::optional<LineQueue> queue;
};

TEST_F(LineQueueTest, KeepsEveryLineInOrderForAReaderThatIsOnlyLate) {
  fcntl(writer.get(), F_SETFL, O_NONBLOCK);
  start({.stall_time = 1h});
  std::string all;
  for (int number = 0; number < 20000; ++number) {
    const std::string line = std::to_string(number) + '\n';
    queue->add(line);
    all += line;
  }
  EXPECT_EQ(queue->dropped(), 0U);
  EXPECT_TRUE(drain() == all);
}

TEST_F(LineQueueTest, DropsWhatDoesNotFitAndSaysSoInItsPlace) {
  start({.bytes = 10, .stall_time = 1h});
  for (const char* line : {"one\n", "two\n", "three\n", "four\n", "5\n", "six\n"}) {
    queue->add(line);
  }
  EXPECT_EQ(queue->dropped(), 3U);
  EXPECT_EQ(drain(), "one\ntwo\n2 dropped\n5\n1 dropped\n");
}

TEST_F(LineQueueTest, DropsNewLinesAndGivesUpAFlushOnceTheReaderHasStalled) {
  start({.stall_time = 10ms});
  queue->add("one\n");
  queue->flush(10ms);
  queue->add("two\n");
  queue->add("three\n");
  EXPECT_EQ(queue->dropped(), 2U);
  EXPECT_EQ(drain(), "one\n2 dropped\n");
}

TEST_F(LineQueueTest, CountsLinesForAReaderThatHasGone) {
  reader = FileDescriptor();
  start({.stall_time = 1h});
  queue->add("one\n");
  queue->add("two\n");
  queue->flush(1h);
  EXPECT_EQ(queue->dropped(), 2U);
}

}  // namespace
}  // namespace ibscope
