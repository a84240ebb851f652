#include "exporter/runtime/process_metrics.h"

#include <dirent.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>

#include "support/clock.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace ibscope::metrics {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// Numbered as in proc(5). Empty if /proc is not there.
std::vector<uint64_t> read_stat_fields() {
  std::string text;
  try {
    text = read_file("/proc/self/stat", 4096);
  } catch (const Error&) {
    return {};
  }
  std::vector<uint64_t> fields(3);
  // The second field is the program's name in brackets, which may hold spaces.
  for (size_t space = text.find(' ', text.rfind(')')); space != std::string::npos;) {
    const size_t next = text.find(' ', space + 1);
    fields.push_back(parse_unsigned(std::string_view(text).substr(space + 1, next - space - 1)).value_or(0));
    space = next;
  }
  return fields;
}

void add_stat_metrics(Snapshot& snapshot) {
  const std::vector<uint64_t> stat = read_stat_fields();
  if (stat.size() <= 24) {
    return;
  }
  // Worked out once, so that it does not jitter and look like restarts.
  static const double start_time = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
                                   static_cast<double>(stat[22]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  snapshot.add({"process_start_time_seconds", Type::kGauge, "When the process started, in Unix time."}, {},
               start_time);
  snapshot.add({"process_threads", Type::kGauge, "Threads in the process."}, {}, stat[20]);
  snapshot.add({"process_virtual_memory_bytes", Type::kGauge, "Size of the address space."}, {}, stat[23]);
  snapshot.add({"process_resident_memory_bytes", Type::kGauge, "Memory that is resident."}, {},
               stat[24] * static_cast<uint64_t>(sysconf(_SC_PAGESIZE)));
}

void add_open_descriptors(Snapshot& snapshot) {
  DIR* directory = opendir("/proc/self/fd");
  if (directory == nullptr) {
    return;
  }
  int entries = 0;
  while (readdir(directory) != nullptr) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone.
    ++entries;
  }
  closedir(directory);
  // Less ".", ".." and the directory's own.
  snapshot.add({"process_open_fds", Type::kGauge, "Open file descriptors."}, {}, entries - 3);
}

void add_limit(Snapshot& snapshot, const Metric& metric, int resource) {
  if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
    snapshot.add(metric, {}, limit.rlim_cur);
  }
}

}  // namespace

void add_process_metrics(Snapshot& snapshot) {
  snapshot.add(
      {"process_cpu_seconds_total", Type::kCounter, "User and system CPU time, without the walker's."}, {},
      seconds_on(CLOCK_PROCESS_CPUTIME_ID));
  add_stat_metrics(snapshot);
  add_open_descriptors(snapshot);
  add_limit(snapshot, {"process_max_fds", Type::kGauge, "Limit on open file descriptors."}, RLIMIT_NOFILE);
  add_limit(snapshot, {"process_virtual_memory_max_bytes", Type::kGauge, "Limit on the address space."},
            RLIMIT_AS);
}

}  // namespace ibscope::metrics
