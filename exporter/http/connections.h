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

// Holds the open connections to their limits. Each has a thread, and all calls but drain() are about the
// calling thread's. A watchdog ends a connection by shutting its socket down, which wakes that thread.
class Connections {
 public:
  explicit Connections(const Limits& limits);

  // `socket` must stay open until close(). If it is -1, the connection ends only at its next write.
  void open(int socket);
  // Says why, if the client was dropped.
  std::optional<Drop> close();

  // The request has arrived. False if the server is draining.
  bool begin_answer(Duration allowed);
  // Waits to be one of those that are answered at a time, and then starts the allowed time anew. False if
  // the client is to be turned away.
  bool wait_for_turn();
  // Runs one write to the client, unless it has been dropped.
  bool write(const std::function<bool()>& send);

  // Begins no more answers, and waits up to `patience` for those under way.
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
