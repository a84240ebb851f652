#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "exporter/http/limits.h"

namespace ibscope::http {

// Enforces the limits on open connections. Each connection has its own thread, and every call but drain()
// acts on the calling thread's connection.
class Connections {
 public:
  explicit Connections(const Limits& limits);

  // `socket` must stay open until close(). If it is -1, the connection ends only at its next write.
  void open(int socket);
  // Forgets the connection and passes its turn on. Returns the reason if the client was dropped.
  std::optional<Drop> close();

  // Called once the request has arrived, to start the time allowed for the answer. Returns false if the
  // server is draining.
  bool begin_answer(Duration allowed);
  // Waits for one of the Limits::requests turns, and then restarts the allowed time. Returns false if the
  // client is to be turned away.
  bool wait_for_turn();
  // Runs one write to the client. Returns false if it fails, or if the connection has been cut.
  bool write(const std::function<bool()>& send);

  // Refuses new requests, and waits up to `patience` for the answers under way.
  void drain(Duration patience);

 private:
  enum class Stage { kReading, kAnswering, kWaiting, kHasTurn };

  struct Connection {
    int socket = -1;
    Stage stage = Stage::kReading;
    TimePoint deadline;
    Duration allowed = {};
    std::optional<TimePoint> writing_since;
    bool cut = false;
    std::optional<Drop> drop;
    std::condition_variable no_longer_waiting;
  };

  Connection& own() { return open_[std::this_thread::get_id()]; }
  void stop_waiting(Connection& connection, Stage next);
  static void cut(Connection& connection, Drop reason);
  void cut_overdue(TimePoint now);
  void cut_idle(TimePoint now);
  void cut_stalled(TimePoint now);
  void watch(const std::stop_token& stop);

  const Limits limits_;
  std::mutex mutex_;
  std::map<std::thread::id, Connection> open_;
  std::deque<Connection*> waiting_;  // The oldest first.
  unsigned turns_taken_ = 0;
  bool draining_ = false;
  std::condition_variable closed_;
  std::condition_variable_any opened_;
  std::jthread watchdog_;
};

}  // namespace ibscope::http
