#include "fabric/state/state_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "support/atomic_file.h"
#include "support/log.h"

namespace ibscope {
namespace {

constexpr size_t kMaxStateBytes = size_t{1} << 30;

void set_aside(const std::string& path, std::string_view damage) {
  std::string aside = path + ".damaged";
  for (int number = 2; access(aside.c_str(), F_OK) == 0; ++number) {
    aside = fmt::format("{}.damaged.{}", path, number);
  }
  if (std::rename(path.c_str(), aside.c_str()) != 0) {
    throw Error(
        fmt::format("{}: damaged ({}), and cannot be set aside: {}", path, damage, errno_text(errno)));
  }
  log::warn("{} is damaged ({}); set aside as {}, so accumulated counts start again", path, damage, aside);
}

}  // namespace

StateFile::StateFile(std::string path) : path_(std::move(path)) {
  if (enabled()) {
    lock_against_other_processes();
    load();
  }
}

void StateFile::lock_against_other_processes() {
  // The state file itself is replaced on each write, so it cannot carry the lock.
  const std::string lock_path = path_ + ".lock";
  lock_file_ = FileDescriptor(open(lock_path.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644));
  if (!lock_file_ && errno != ENOSPC && errno != EDQUOT) {
    throw Error(fmt::format("{}: cannot keep state there: {}", path_, errno_text(errno)));
  }
  if (lock_file_ && flock(lock_file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error(fmt::format("{}: in use by another ibscope; each needs a state file of its own", path_));
  }
}

void StateFile::load() {
  if (access(path_.c_str(), F_OK) != 0 && errno == ENOENT) {
    return;
  }
  const std::string text = read_file(path_, kMaxStateBytes);
  try {
    state_ = parse_state(text);
  } catch (const NewerStateError& error) {
    throw Error(
        fmt::format("{}: {}; upgrade ibscope, or give --state.file another path", path_, error.what()));
  } catch (const Error& error) {
    set_aside(path_, error.what());
  }
  rendered_topology_ = render_topology(state_.topology);
}

Topology StateFile::topology_at_start() const {
  const std::lock_guard lock(mutex_);
  return state_.topology;
}

Topology StateFile::take_topology() {
  const std::lock_guard lock(mutex_);
  return std::exchange(state_.topology, {});
}

SavedCounters StateFile::saved_counters(const std::string& collector) const {
  const std::lock_guard lock(mutex_);
  const auto found = state_.counters.find(collector);
  return found == state_.counters.end() ? SavedCounters() : found->second;
}

void StateFile::save(const Topology& topology) {
  if (!enabled()) {
    return;
  }
  std::string rendered = render_topology(topology);
  const std::lock_guard lock(mutex_);
  const bool changed = rendered != rendered_topology_;
  rendered_topology_ = std::move(rendered);
  write_if(changed);
}

void StateFile::save(const std::string& collector, SavedCounters saved) {
  if (!enabled()) {
    return;
  }
  const std::lock_guard lock(mutex_);
  SavedCounters& kept = state_.counters[collector];
  const bool changed = saved != kept;
  kept = std::move(saved);
  write_if(changed);
}

std::optional<bool> StateFile::last_write_succeeded() const {
  const Write last = last_write_;
  return last == Write::kUntried ? std::nullopt : std::optional(last == Write::kSucceeded);
}

void StateFile::write_if(bool changed) {
  const bool failing = last_write_ == Write::kFailed;
  if (!changed && !failing) {
    return;
  }
  try {
    replace_file(path_, render_state(rendered_topology_, state_.counters));
    last_write_ = Write::kSucceeded;
    if (failing) {
      log::info("{} is being written again", path_);
    }
  } catch (const Error& error) {
    last_write_ = Write::kFailed;
    if (!failing) {
      log::warn("{}; serving goes on, but a restart would lose the counts accumulated from now on",
                error.what());
    }
  }
}

}  // namespace ibscope
