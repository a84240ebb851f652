#include "exporter/http/connections.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <algorithm>
#include <vector>

#include "support/thread.h"

// Keeps slow or idle clients from starving the others. A connection starts in kReading, and is kAnswering
// once its request has arrived. Any request but a health check then needs one of a few turns: it queues in
// kWaiting, and moves on to kHasTurn, or back to kAnswering to be refused. Turns bound the memory
// and processor time that answers take. A slow reader takes little time, so each adds a turn, up to twice
// the usual number.
//
// A watchdog thread cuts connections that pass their deadline. It also cuts idle ones when threads run short,
// and the slowest readers when others wait for a turn. Cutting shuts the socket down, which wakes the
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

// An eighth of the threads never have or wait for a turn, so that a health check finds a free thread.
size_t most_busy_of(unsigned threads) {
  return threads - std::max(1U, threads / 8);
}

}  // namespace

Connections::Connections(const Limits& limits)
    : limits_(limits),
      most_threads_(limits.connections),
      watchdog_(start_thread([this](const std::stop_token& stop) { watch(stop); })) {}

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
  const bool was_cut = connection.cut;
  if (connection.stage == Stage::kHasTurn) {
    --turns_taken_;
  }
  open_.erase(std::this_thread::get_id());
  // After a cut, the newest waiting client gets the turn. Stalled clients tend to come in groups, and a good
  // client should not wait for each of them to be cut.
  give_turns(was_cut);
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

bool Connections::wait_for_turn(bool is_prometheus) {
  std::unique_lock lock(mutex_);
  Connection& connection = own();
  connection.stage = Stage::kWaiting;
  connection.is_prometheus = is_prometheus;
  waiting_.push_back(&connection);
  give_turns(false);
  if (!waiting_.empty() && turns_taken_ + waiting_.size() > most_busy_of(limits_.connections)) {
    stop_waiting(first_to_refuse(), Stage::kAnswering);
  }
  connection.no_longer_waiting.wait(lock, [&] { return connection.stage != Stage::kWaiting; });
  return connection.stage == Stage::kHasTurn;
}

bool Connections::write(size_t bytes, const std::function<bool()>& send) {
  std::unique_lock lock(mutex_);
  Connection& connection = own();
  if (connection.cut) {
    return false;
  }
  connection.writing = true;
  connection.last_progress = real_now();
  lock.unlock();
  const bool sent = send();
  lock.lock();
  const TimePoint now = real_now();
  connection.time_in_writes = connection.waited_for_client(now);
  connection.bytes_written += bytes;
  connection.writing = false;
  connection.last_progress = now;
  return sent;
}

void Connections::set_most_threads(unsigned threads) {
  const std::lock_guard lock(mutex_);
  most_threads_ = threads;
}

bool Connections::has_stuck_answer() {
  const std::lock_guard lock(mutex_);
  const TimePoint now = real_now();
  return std::any_of(open_.begin(), open_.end(), [&](const auto& entry) {
    const Connection& connection = entry.second;
    return connection.stage == Stage::kHasTurn && !connection.writing &&
           now - connection.last_progress >= limits_.stuck_time;
  });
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

size_t Connections::most_extra_turns() const {
  // One thread is left to wait in, because only a waiting client gets a slow reader cut.
  const size_t most_turns = std::min(size_t{2} * limits_.requests, most_busy_of(limits_.connections) - 1);
  return most_turns - std::min<size_t>(most_turns, limits_.requests);
}

// Returns the connections with a turn that have waited so long for their clients, and are not yet cut.
std::vector<Connections::Connection*> Connections::readers_slower_than(Duration waited, TimePoint now) {
  std::vector<Connection*> readers;
  for (auto& [thread, connection] : open_) {
    if (connection.stage == Stage::kHasTurn && !connection.cut &&
        connection.waited_for_client(now) >= waited) {
      readers.push_back(&connection);
    }
  }
  return readers;
}

void Connections::give_turns(bool newest_first) {
  if (waiting_.empty()) {
    return;
  }
  const size_t slow = readers_slower_than(limits_.slow_time, real_now()).size();
  while (!waiting_.empty() && turns_taken_ < limits_.requests + std::min(slow, most_extra_turns())) {
    std::vector<Connection*> order(waiting_.begin(), waiting_.end());
    if (newest_first) {
      std::reverse(order.begin(), order.end());
    }
    const auto prometheus =
        std::find_if(order.begin(), order.end(), [](const Connection* one) { return one->is_prometheus; });
    stop_waiting(prometheus != order.end() ? **prometheus : *order.front(), Stage::kHasTurn);
  }
}

Connections::Connection& Connections::first_to_refuse() const {
  const auto other = std::find_if(waiting_.begin(), waiting_.end(),
                                  [](const Connection* one) { return !one->is_prometheus; });
  return other != waiting_.end() ? **other : *waiting_.front();
}

void Connections::stop_waiting(Connection& connection, Stage next) {
  std::erase(waiting_, &connection);
  connection.stage = next;
  connection.last_progress = real_now();
  connection.deadline = connection.last_progress + connection.allowed;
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
  const size_t most_open = most_threads_ - std::max(1U, most_threads_ / 16);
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

// Cuts the slowest readers, until a turn is coming free for each client that waits and a thread for a health
// check.
void Connections::cut_slow(TimePoint now) {
  const ptrdiff_t coming_free = std::count_if(open_.begin(), open_.end(), [](const auto& entry) {
    return entry.second.stage == Stage::kHasTurn && entry.second.cut;
  });
  // Cutting a reader who has added a turn would take that turn away again.
  const ptrdiff_t in_the_way =
      std::ssize(readers_slower_than(limits_.slow_time, now)) - static_cast<ptrdiff_t>(most_extra_turns());
  const ptrdiff_t turns_wanted = std::min(std::ssize(waiting_) - coming_free, in_the_way);
  const ptrdiff_t threads_wanted =
      ptrdiff_t{turns_taken_} - coming_free - static_cast<ptrdiff_t>(most_busy_of(most_threads_));

  std::vector<Connection*> readers = readers_slower_than(limits_.stall_time, now);
  const auto rate = [&](const Connection* reader) {
    return static_cast<double>(reader->bytes_written) / to_seconds(reader->waited_for_client(now));
  };
  std::sort(readers.begin(), readers.end(), [&](auto* a, auto* b) { return rate(a) < rate(b); });
  readers.resize(std::clamp<ptrdiff_t>(std::max(turns_wanted, threads_wanted), 0, std::ssize(readers)));
  for (Connection* reader : readers) {
    cut(*reader, Drop::kStalled);
  }
}

// With fewer threads than were asked for, an ordinary burst of scrapes fills them. So a waiting client is
// refused only if the queue has not moved on.
void Connections::refuse_surplus(TimePoint now) {
  while (!waiting_.empty() && turns_taken_ + waiting_.size() > most_busy_of(most_threads_)) {
    Connection& connection = first_to_refuse();
    if (now - (connection.deadline - connection.allowed) < limits_.stall_time) {
      return;
    }
    stop_waiting(connection, Stage::kAnswering);
  }
}

void Connections::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (opened_.wait(lock, stop, [this] { return !open_.empty(); }) && !stop.stop_requested()) {
    opened_.wait_for(lock, stop, kWatchdogPeriod, [] { return false; });
    const TimePoint now = real_now();
    cut_overdue(now);
    cut_idle(now);
    give_turns(true);
    cut_slow(now);
    refuse_surplus(now);
  }
}

}  // namespace ibscope::http
