#include "fabric/sysfs/host_reader.h"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <exception>
#include <set>
#include <tuple>

#include "fabric/sysfs/directory.h"
#include "support/error.h"
#include "support/log.h"
#include "support/thread.h"

// A card's functions share one queue of firmware commands, so a host with many cannot read them all in time,
// and reading more at once only makes each slower. A round therefore reads a few at a time: the physical
// functions, then the virtual ones, and within each kind those that have waited longest. A device that is
// stuck keeps its thread and gives up its place, and later rounds pass it over until its read returns.
namespace ibscope::sysfs {
namespace {

constexpr size_t kDevicesAtOnce = 3;
// With this many of its virtual functions stuck, the card is at fault, and each further one would cost a
// thread.
constexpr size_t kMostStuckOfOneCard = 3;
// How often a round looks at its deadline and for stuck devices.
constexpr std::chrono::milliseconds kDeviceWaitSlice{10};
// A thread that has ended counts against the limit on tasks for a moment longer.
constexpr unsigned kTriesToStartAThread = 5;

void take_skipped_files(const std::vector<PortName>& wanted, const Device& later, Device& device) {
  device.read_errors = later.read_errors;
  device.new_failures.insert(device.new_failures.end(), later.new_failures.begin(), later.new_failures.end());
  for (DevicePort& port : device.ports) {
    for (const DevicePort& again : later.ports) {
      if (again.number == port.number &&
          std::count(wanted.begin(), wanted.end(), PortName(device.name, port.number)) != 0) {
        port.counters = again.counters;
        port.skipped = {};
      }
    }
  }
}

}  // namespace

class HostReader::Round {
 public:
  Round(HostReader& reader, std::vector<DeviceWorker*> devices, SkippedFiles skipped)
      : reader_(reader), devices_(std::move(devices)), skipped_(std::move(skipped)) {
    for (DeviceWorker* device : devices_) {
      if (!device->busy()) {
        queue_.push_back(device);
      } else if (device->stuck() || !device->physical_function) {
        unresponsive_.insert(device);
      }
    }
    std::stable_sort(queue_.begin(), queue_.end(), [](const DeviceWorker* one, const DeviceWorker* other) {
      return std::tuple(one->physical_function.has_value(), one->last_turn) <
             std::tuple(other->physical_function.has_value(), other->last_turn);
    });
  }

  void run(const Deadline& deadline, Duration overtime) {
    const Deadline extended{deadline.time + overtime, deadline.stop};
    WorkerSignal& signal = *reader_.signal_;
    bool over = false;
    std::exception_ptr failure;
    // This runs on whichever thread has just finished a device, and on this one when it is due.
    const auto advance = [&] {
      try {
        over = over || !step(deadline, extended);
      } catch (...) {
        failure = std::current_exception();
        over = true;
      }
      if (over) {
        signal.finished.notify_one();
      }
      return !over;
    };
    std::unique_lock lock(signal.mutex);
    signal.on_result = advance;
    while (advance()) {
      signal.finished.wait_for(lock, kDeviceWaitSlice);
    }
    signal.on_result = nullptr;
    if (failure) {
      std::rethrow_exception(failure);
    }
    for (DeviceWorker* device : running_) {
      device->abandon();
      if (device->stuck() || !device->physical_function) {
        unresponsive_.insert(device);
      }
    }
  }

  HostReading conclude() && {
    for (DeviceWorker* device : devices_) {
      if (const auto read = read_.find(device); read == read_.end()) {
        reading_.unread.push_back({.name = device->name,
                                   .last_guid = device->last_guid,
                                   .virtual_function = device->physical_function.has_value(),
                                   .deferred = !unresponsive_.contains(device)});
      } else if (std::optional<Device>& found = read->second) {
        device->last_guid = found->guid;
        reading_.devices.push_back(std::move(*found));
      }
    }
    return std::move(reading_);
  }

 private:
  static bool is_physical(const DeviceWorker* device) { return !device->physical_function; }

  // Returns whether there is more to wait for.
  bool step(const Deadline& deadline, const Deadline& extended) {
    take_results();
    if ((owes_a_turn() ? extended : deadline).passed(reader_.clock_)) {
      return false;
    }
    start_what_fits(deadline.time - reader_.clock_.now());
    return !queue_.empty() || !running_.empty();
  }

  // Whether only virtual functions are left, and none has been read.
  bool owes_a_turn() const {
    return !read_a_virtual_function_ && std::none_of(queue_.begin(), queue_.end(), is_physical) &&
           std::none_of(running_.begin(), running_.end(), is_physical);
  }

  void take_results() {
    std::erase_if(running_, [this](DeviceWorker* device) {
      std::optional<DeviceWorker::Result> result = device->take_result();
      if (!result) {
        return false;
      }
      if (result->own_failure.empty()) {
        read_.emplace(device, std::move(result->device));
      } else if (reading_.own_failure.empty()) {
        reading_.own_failure = result->own_failure;
      }
      device->last_turn = ++reader_.turns_;
      longest_read_ = std::max(longest_read_, reader_.clock_.now() - device->started());
      read_a_virtual_function_ = read_a_virtual_function_ || !is_physical(device);
      return true;
    });
  }

  void start_what_fits(Duration time_left) {
    while (!queue_.empty()) {
      DeviceWorker* device = queue_.front();
      if (!is_physical(device) && stuck_on_card_of(*device) >= kMostStuckOfOneCard) {
        queue_.pop_front();
      } else if (!has_room_for(*device, time_left) || !start(*device)) {
        return;
      }
    }
  }

  size_t stuck_on_card_of(const DeviceWorker& device) const {
    return std::count_if(devices_.begin(), devices_.end(), [&](const DeviceWorker* other) {
      return other->stuck() && other->physical_function == device.physical_function;
    });
  }

  std::vector<DeviceWorker*> working() const {
    std::vector<DeviceWorker*> found;
    for (auto& [name, device] : reader_.workers_) {
      if (device.busy() && !device.stuck()) {
        found.push_back(&device);
      }
    }
    return found;
  }

  bool has_room_for(const DeviceWorker& device, Duration time_left) const {
    const std::vector<DeviceWorker*> others = working();
    if (others.empty() || is_physical(&device)) {
      return others.size() < kDevicesAtOnce;
    }
    // Near the end, one function by itself may finish where several together would not.
    return others.size() < kDevicesAtOnce && std::none_of(others.begin(), others.end(), is_physical) &&
           time_left > longest_read_ * kDevicesAtOnce;
  }

  // Starts the head of the queue, and returns whether it could.
  bool start(DeviceWorker& device) {
    try {
      device.start(reader_.clock_.now(), skipped_[device.name]);
    } catch (const NoThread& error) {
      if (working().empty() && ++failed_starts_ == kTriesToStartAThread) {
        reading_.own_failure = fmt::format("cannot read {}: {}", distinct_text(device.name), error.what());
        queue_.clear();
      }
      return false;
    }
    // A device that the deadline cuts short keeps its place in the order, unless it was the first of its
    // kind. Otherwise one that is always too slow would stay ahead of the others.
    if (kinds_started_.insert(is_physical(&device)).second) {
      device.last_turn = ++reader_.turns_;
    }
    failed_starts_ = 0;
    running_.push_back(&device);
    queue_.pop_front();
    return true;
  }

  HostReader& reader_;
  const std::vector<DeviceWorker*> devices_;  // By name.
  SkippedFiles skipped_;
  std::deque<DeviceWorker*> queue_;
  std::vector<DeviceWorker*> running_;
  std::map<const DeviceWorker*, std::optional<Device>> read_;
  std::set<const DeviceWorker*> unresponsive_;
  std::set<bool> kinds_started_;
  bool read_a_virtual_function_ = false;
  unsigned failed_starts_ = 0;
  Duration longest_read_{};
  HostReading reading_;
};

HostReader::HostReader(const std::string& root, Filter wanted, const Clock& clock)
    : class_path_(root + (root.ends_with('/') ? "" : "/") + "class/infiniband"),
      wanted_(std::move(wanted)),
      clock_(clock) {}

HostReading HostReader::read(const Deadline& deadline, Duration overtime, const SkippedFiles& skipped) {
  Round round(*this, list_devices(), skipped);
  round.run(deadline, overtime);
  HostReading reading = std::move(round).conclude();
  if (reading.devices.empty() && !reading.own_failure.empty()) {
    throw Error(reading.own_failure);
  }
  return reading;
}

void HostReader::read_skipped(const std::vector<PortName>& ports, const Deadline& deadline,
                              HostReading& reading) {
  if (ports.empty()) {
    return;
  }
  std::vector<DeviceWorker*> devices;
  for (auto& [name, worker] : workers_) {
    if (std::any_of(ports.begin(), ports.end(),
                    [&worker = worker](const PortName& port) { return port.first == worker.name; })) {
      devices.push_back(&worker);
    }
  }
  Round round(*this, std::move(devices), {});
  round.run(deadline, {});
  HostReading later = std::move(round).conclude();
  if (reading.own_failure.empty()) {
    reading.own_failure =
        later.unread.empty()
            ? later.own_failure
            : fmt::format("the MAD of {} failed, and its counter files could not be read in the time left",
                          distinct_text(later.unread.front().name));
  }
  for (Device& device : reading.devices) {
    const auto again = std::find_if(later.devices.begin(), later.devices.end(),
                                    [&](const Device& other) { return other.instance == device.instance; });
    if (again != later.devices.end()) {
      take_skipped_files(ports, *again, device);
    }
  }
}

// Nothing here reaches a device's firmware, so nothing can block.
std::vector<DeviceWorker*> HostReader::list_devices() {
  const Directory directory(class_path_);
  if (!directory && directory.error() != ENOENT) {
    throw Error(fmt::format("{}: cannot open: {}", class_path_, errno_text(directory.error())));
  }
  std::vector<std::string> names = directory.names();
  if (names.empty() && !said_there_are_none_) {
    log::info("no RDMA device in {}; any that appears will be read", class_path_);
  }
  said_there_are_none_ = names.empty();
  std::erase_if(names, [this](const std::string& name) { return !wanted_(name); });
  std::erase_if(workers_, [&](const auto& worker) {
    return !worker.second.busy() && !std::binary_search(names.begin(), names.end(), worker.first);
  });

  std::vector<DeviceWorker*> devices;
  for (const std::string& name : names) {
    DeviceWorker& device = workers_.try_emplace(name, class_path_, name, signal_).first->second;
    const std::string link = name + "/device/physfn";
    device.physical_function = directory.has(link) ? std::optional(directory.link_name(link)) : std::nullopt;
    devices.push_back(&device);
  }
  return devices;
}

}  // namespace ibscope::sysfs
