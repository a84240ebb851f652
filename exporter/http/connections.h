#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "exporter/http/limits.h"

namespace ibscope::http {

// Enforces the limits on open connections. Each connection has its own thread, and the calls from open() to
// write() act on the calling thread's connection.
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
  // client is to be turned away. Prometheus goes before other clients.
  bool wait_for_turn(bool is_prometheus);
  // Runs one write to the client. Returns false if it fails, or if the connection has been cut.
  bool write(size_t bytes, const std::function<bool()>& send);

  // Says how many threads there can be for connections, if the system allows fewer than Limits::connections.
  void set_most_threads(unsigned threads);
  // Returns true if an answer has had nothing to send for Limits::stuck_time. No client can cause that.
  bool has_stuck_answer();

  // Refuses new requests, and waits up to `patience` for the answers under way.
  void drain(Duration patience);

 private:
  enum class Stage { kReading, kAnswering, kWaiting, kHasTurn };

  struct Connection {
    int socket = -1;
    Stage stage = Stage::kReading;
    TimePoint deadline;
    Duration allowed = {};
    bool is_prometheus = false;
    bool writing = false;
    TimePoint last_progress;  // When its turn began, or a write last began or ended.
    Duration time_in_writes = {};
    size_t bytes_written = 0;
    bool cut = false;
    std::optional<Drop> drop;
    std::condition_variable no_longer_waiting;

    Duration waited_for_client(TimePoint now) const {
      return time_in_writes + (writing ? now - last_progress : Duration::zero());
    }
  };

  Connection& own() { return open_[std::this_thread::get_id()]; }
  size_t most_extra_turns() const;
  std::vector<Connection*> readers_slower_than(Duration waited, TimePoint now);
  void give_turns(bool newest_first);
  Connection& first_to_refuse() const;
  void stop_waiting(Connection& connection, Stage next);
  static void cut(Connection& connection, Drop reason);
  void cut_overdue(TimePoint now);
  void cut_idle(TimePoint now);
  void cut_slow(TimePoint now);
  void refuse_surplus(TimePoint now);
  void watch(const std::stop_token& stop);

  const Limits limits_;
  std::mutex mutex_;
  std::map<std::thread::id, Connection> open_;
  std::deque<Connection*> waiting_;  // The oldest first.
  unsigned most_threads_;
  unsigned turns_taken_ = 0;
  bool draining_ = false;
  std::condition_variable closed_;
  std::condition_variable_any opened_;
  std::jthread watchdog_;
};

}  // namespace ibscope::http
