#include "exporter/http/server.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <atomic>
#include <future>

#include "support/file.h"

namespace ibscope::http {
namespace {

using namespace std::chrono_literals;

// A real server on loopback. /stuck waits for the test, and /endless streams until it is cut.
class ServerTest : public testing::Test {
 protected:
  void start(const Limits& limits) {
    const auto respond = [this, released = release.get_future().share()](const HttpRequest& request) {
      if (request.path == "/stuck") {
        ++stuck;
        released.wait();
      }
      return HttpResponse{.body = "answer",
                          .stream = request.path == "/endless" ? stream_endlessly : nullptr};
    };
    server.emplace(std::vector<std::string>{"127.0.0.1:0"}, limits, security,
                   Server::Handlers{respond, [this](Drop drop) { ++drops.at(static_cast<size_t>(drop)); }});
  }

  static bool stream_endlessly(const metrics::Sink& sink) {
    const std::string piece(1 << 16, 'x');
    while (sink(piece)) {
    }
    return false;
  }

  int ask(const std::string& path, const std::string& header = "") {
    const std::string& address = server->addresses().front();
    sockaddr_in peer{};
    peer.sin_family = AF_INET;
    peer.sin_port = htons(static_cast<uint16_t>(std::stoi(address.substr(address.find(':') + 1))));
    peer.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    const int client = clients.emplace_back(socket(AF_INET, SOCK_STREAM, 0)).get();
    const timeval patience{60, 0};
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&peer), sizeof peer), 0);
    write_all(client, "socket", "GET " + path + " HTTP/1.0\r\n" + header + "\r\n");
    return client;
  }

  static std::string status_from(int client) {
    std::string line(12, ' ');
    recv(client, line.data(), line.size(), MSG_WAITALL);
    return line.substr(9);
  }

  static bool eventually(const std::function<bool()>& condition) {
    for (const TimePoint give_up = system_clock().now() + 1min; system_clock().now() < give_up;) {
      if (condition()) {
        return true;
      }
      std::this_thread::sleep_for(10ms);
    }
    return false;
  }

  int dropped(Drop reason) const { return drops.at(static_cast<size_t>(reason)); }

  std::atomic<int> stuck = 0;
  std::array<std::atomic<int>, kDropNames.size()> drops{};
  WebSecurity security{""};
  std::optional<Server> server;
  std::promise<void> release;
  std::vector<FileDescriptor> clients;
};

TEST_F(ServerTest, IsUnhealthyWhileARequestIsStuckInside) {
  start({.stuck_time = 10ms});
  EXPECT_EQ(status_from(ask("/-/healthy")), "200");
  const int client = ask("/stuck");
  EXPECT_TRUE(eventually([&] { return status_from(ask("/-/healthy")) == "503"; }));
  release.set_value();
  EXPECT_EQ(status_from(client), "200");
  EXPECT_TRUE(eventually([&] { return status_from(ask("/-/healthy")) == "200"; }));
}

TEST_F(ServerTest, SlowReadersLeaveTheirTurnsToOthersAndAreNoIllHealth) {
  start({.requests = 2, .response_time = 1h, .stall_time = 1h, .slow_time = 3s, .stuck_time = 2s});
  for (int reader = 0; reader < 2; ++reader) {
    EXPECT_EQ(status_from(ask("/endless")), "200");
  }
  EXPECT_EQ(status_from(ask("/metrics")), "200");
  EXPECT_EQ(status_from(ask("/-/healthy")), "200");
  EXPECT_EQ(dropped(Drop::kStalled), 0);
}

TEST_F(ServerTest, KeepsAtMostTwiceTheTurnsByCuttingSlowReaders) {
  start({.requests = 2, .response_time = 1h, .stall_time = 200ms});
  for (int reader = 0; reader < 7; ++reader) {
    EXPECT_EQ(status_from(ask("/endless")), "200");
  }
  EXPECT_TRUE(eventually([&] { return dropped(Drop::kStalled) == 3; }));
}

TEST_F(ServerTest, RefusesOtherClientsBeforePrometheusAndGivesItTheNextTurn) {
  start({.connections = 4, .requests = 1, .response_time = 1h, .stall_time = 1h, .slow_time = 1h});
  ask("/stuck");
  ASSERT_TRUE(eventually([&] { return stuck == 1; }));
  const int prometheus = ask("/metrics", "X-Prometheus-Scrape-Timeout-Seconds: 10\r\n");
  for (int reader = 0; reader < 5; ++reader) {
    ask("/endless");
  }
  ASSERT_TRUE(eventually([&] { return dropped(Drop::kBusy) == 4; }));
  release.set_value();
  EXPECT_EQ(status_from(prometheus), "200");
}

}  // namespace
}  // namespace ibscope::http
