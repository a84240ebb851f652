#include "exporter/http/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <vector>

// Keeps slow or idle clients from starving the others. A connection starts in kReading, and is kAnswering
// once its request has arrived. Any request but a health check then needs one of a few turns: it queues in
// kWaiting, and moves on to kHasTurn, or back to kAnswering to be refused.
//
// A watchdog thread cuts connections that pass their deadline. It also cuts idle ones when threads run short,
// and stalled readers when others wait for a turn. Cutting shuts the socket down, which wakes the
// connection's thread.
namespace ibscope::http {
namespace {

constexpr std::chrono::milliseconds kWatchdogPeriod{50};
// Without this limit the kernel queues megabytes for a client that has stopped reading, and hides the stall.
constexpr int kMostUnsentBytes = 256 << 10;

// The watchdog waits on the real clock.
TimePoint real_now() {
  return std::chrono::steady_clock::now();
}

}  // namespace

Connections::Connections(const Limits& limits)
    : limits_(limits), watchdog_([this](const std::stop_token& stop) { watch(stop); }) {}

void Connections::open(int socket) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = open_.try_emplace(std::this_thread::get_id());
  if (!is_new) {
    return;
  }
  if (socket >= 0) {
    setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kMostUnsentBytes, sizeof kMostUnsentBytes);
  }
  const TimePoint now = real_now();
  entry->second.socket = socket;
  entry->second.deadline = now + limits_.request_time;
  cut_idle(now);
  opened_.notify_one();
}

std::optional<Drop> Connections::close() {
  const std::lock_guard lock(mutex_);
  const Connection& connection = own();
  const std::optional<Drop> drop = connection.drop;
  if (connection.stage == Stage::kHasTurn) {
    --turns_taken_;
    if (!waiting_.empty()) {
      // After a cut, the newest waiting client gets the turn. Stalled clients tend to come in groups, and a
      // good client should not wait for each of them to be cut.
      stop_waiting(connection.cut ? *waiting_.back() : *waiting_.front(), Stage::kHasTurn);
    }
  }
  open_.erase(std::this_thread::get_id());
  closed_.notify_all();
  return drop;
}

bool Connections::begin_answer(Duration allowed) {
  const std::lock_guard lock(mutex_);
  Connection& connection = own();
  connection.stage = Stage::kAnswering;
  connection.allowed = allowed;
  connection.deadline = real_now() + allowed;
  return !draining_;
}

bool Connections::wait_for_turn() {
  std::unique_lock lock(mutex_);
  Connection& connection = own();
  connection.stage = Stage::kWaiting;
  waiting_.push_back(&connection);
  // An eighth of the threads never wait here, so that a health check finds a free thread.
  const size_t most_busy = limits_.connections - std::max(1U, limits_.connections / 8);
  if (turns_taken_ < limits_.requests) {
    stop_waiting(connection, Stage::kHasTurn);
  } else if (turns_taken_ + waiting_.size() > most_busy) {
    stop_waiting(*waiting_.front(), Stage::kAnswering);
  }
  connection.no_longer_waiting.wait(lock, [&] { return connection.stage != Stage::kWaiting; });
  return connection.stage == Stage::kHasTurn;
}

bool Connections::write(const std::function<bool()>& send) {
  std::unique_lock lock(mutex_);
  Connection& connection = own();
  if (connection.cut) {
    return false;
  }
  connection.writing_since = real_now();
  lock.unlock();
  const bool sent = send();
  lock.lock();
  connection.writing_since.reset();
  return sent;
}

void Connections::drain(Duration patience) {
  std::unique_lock lock(mutex_);
  draining_ = true;
  while (!waiting_.empty()) {
    stop_waiting(*waiting_.front(), Stage::kAnswering);
  }
  closed_.wait_for(lock, patience, [this] {
    return std::all_of(open_.begin(), open_.end(),
                       [](const auto& entry) { return entry.second.stage == Stage::kReading; });
  });
}

void Connections::stop_waiting(Connection& connection, Stage next) {
  std::erase(waiting_, &connection);
  connection.stage = next;
  connection.deadline = real_now() + connection.allowed;
  if (next == Stage::kHasTurn) {
    ++turns_taken_;
  } else if (!draining_) {
    connection.drop = Drop::kBusy;
  }
  connection.no_longer_waiting.notify_one();
}

void Connections::cut(Connection& connection, Drop reason) {
  connection.cut = true;
  connection.drop = reason;
  if (connection.socket < 0) {
    return;
  }
  if (connection.stage != Stage::kReading) {
    // Closing then resets the connection, and frees what is still unsent.
    const linger none{.l_onoff = 1, .l_linger = 0};
    setsockopt(connection.socket, SOL_SOCKET, SO_LINGER, &none, sizeof none);
  }
  shutdown(connection.socket, SHUT_RDWR);
}

void Connections::cut_overdue(TimePoint now) {
  for (auto& [thread, connection] : open_) {
    if (connection.cut || now < connection.deadline) {
      continue;
    }
    if (connection.stage == Stage::kWaiting) {
      stop_waiting(connection, Stage::kAnswering);
    } else {
      cut(connection, connection.stage == Stage::kReading ? Drop::kRequestTimeout : Drop::kResponseTimeout);
    }
  }
}

// When threads run short, cuts the connections that have been waiting longest for their request to arrive.
void Connections::cut_idle(TimePoint now) {
  const size_t most_open = limits_.connections - std::max(1U, limits_.connections / 16);
  if (open_.size() <= most_open) {
    return;
  }
  size_t staying = 0;
  std::vector<Connection*> idle;
  for (auto& [thread, connection] : open_) {
    staying += connection.cut ? 0 : 1;
    const TimePoint opened = connection.deadline - limits_.request_time;
    if (!connection.cut && connection.socket >= 0 && connection.stage == Stage::kReading &&
        now - opened >= limits_.idle_time) {
      idle.push_back(&connection);
    }
  }
  std::sort(idle.begin(), idle.end(), [](auto* a, auto* b) { return a->deadline < b->deadline; });
  for (size_t index = 0; index < idle.size() && staying - index > most_open; ++index) {
    cut(*idle[index], Drop::kIdle);
  }
}

// Cuts clients that have stopped reading, until a turn is coming free for each client that waits.
void Connections::cut_stalled(TimePoint now) {
  size_t coming_free = std::count_if(open_.begin(), open_.end(), [](const auto& entry) {
    return entry.second.stage == Stage::kHasTurn && entry.second.cut;
  });
  for (auto& [thread, connection] : open_) {
    if (coming_free < waiting_.size() && connection.stage == Stage::kHasTurn && !connection.cut &&
        now - connection.writing_since.value_or(now) >= limits_.stall_time) {
      cut(connection, Drop::kStalled);
      ++coming_free;
    }
  }
}

void Connections::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (opened_.wait(lock, stop, [this] { return !open_.empty(); }) && !stop.stop_requested()) {
    opened_.wait_for(lock, stop, kWatchdogPeriod, [] { return false; });
    const TimePoint now = real_now();
    cut_overdue(now);
    cut_idle(now);
    cut_stalled(now);
  }
}

}  // namespace ibscope::http
