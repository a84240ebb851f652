#include "fabric/state/state_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "support/atomic_file.h"
#include "support/log.h"
#include "support/thread.h"

namespace ibscope {
namespace {

constexpr size_t kMaxStateBytes = size_t{1} << 30;
constexpr std::chrono::seconds kLongestStateWrite{5};

[[noreturn]] void refuse_state_path(std::string_view path, std::string_view cause) {
  throw Error(fmt::format("{}: cannot keep state there: {}", path, cause));
}

// Returns the file that `given` leads to, which need not exist yet. Every name of a file then leads to the
// same lock, and a write replaces the file and not a link.
std::string real_state_path(const std::string& given) {
  namespace fs = std::filesystem;
  // The kernel goes first, because it refuses loops, and links that strangers have planted in /tmp.
  struct stat status {};
  if (stat(given.c_str(), &status) != 0 && errno != ENOENT) {
    refuse_state_path(given, errno_text(errno));
  }
  // Anything else would be read as a damaged file, and renamed.
  if (status.st_mode != 0 && !S_ISREG(status.st_mode)) {
    refuse_state_path(given, "not a regular file");
  }
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path path = given;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  // The directory is fixed too, so that the file stays beside its lock if a link is changed later. A relative
  // path can work where the absolute one is forbidden.
  const fs::path directory = fs::canonical("." / path.parent_path(), error);
  return fs::exists(directory, error) ? directory / path.filename() : path;
}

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

StateFile::StateFile(const std::string& path) : StateFile(path, {replace_file, kLongestStateWrite}) {}

StateFile::StateFile(const std::string& path, Disk disk)
    : path_(path.empty() ? path : real_state_path(path)), disk_(std::move(disk)) {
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
    refuse_state_path(path_, errno_text(errno));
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
    write();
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

// A write has a thread of its own, so that a disk that hangs stops no collector.
void StateFile::write() {
  const auto ends_within = [this](Duration time) {
    return writing_.wait_for(time) == std::future_status::ready;
  };
  if (!writing_.valid() || ends_within(Duration::zero())) {
    const auto task = std::make_shared<std::packaged_task<void()>>(
        [replace = disk_.replace, path = path_,
         text = render_state(rendered_topology_, state_.counters)]() mutable {
          // The future keeps this function alive, but need not keep the text.
          replace(path, std::exchange(text, {}));
        });
    std::jthread thread = start_thread([task](const std::stop_token&) { (*task)(); });
    writing_ = task->get_future();
    if (ends_within(disk_.patience)) {
      thread.join();
      writing_.get();
      return;
    }
    thread.detach();
  }
  throw Error(fmt::format("{}: cannot write: the disk has not answered in {:g} s", path_,
                          to_seconds(disk_.patience)));
}

}  // namespace ibscope
