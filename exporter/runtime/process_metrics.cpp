#include "exporter/runtime/process_metrics.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <ctime>
#include <optional>

#include "exporter/runtime/families.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/file.h"
#include "support/text.h"

namespace ibscope::runtime {
namespace {

double seconds_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// Returns the fields numbered as in proc(5), or none if /proc is not there.
std::vector<double> read_stat_fields() {
  std::string text;
  try {
    text = read_file("/proc/self/stat", 4096);
  } catch (const Error&) {
    return {};
  }
  std::vector<double> fields(3);
  // The second field is the program's name in brackets, which may hold spaces.
  for (size_t space = text.find(' ', text.rfind(')')); space != std::string::npos;) {
    const size_t next = text.find(' ', space + 1);
    fields.push_back(static_cast<double>(
        parse_unsigned(std::string_view(text).substr(space + 1, next - space - 1)).value_or(0)));
    space = next;
  }
  return fields;
}

void add_stat_metrics(Families& families) {
  const std::vector<double> stat = read_stat_fields();
  if (stat.size() <= 24) {
    return;
  }
  // The start time is worked out once, because jitter would look like restarts.
  static const double start_time = seconds_on(CLOCK_REALTIME) - seconds_on(CLOCK_BOOTTIME) +
                                   stat[22] / static_cast<double>(sysconf(_SC_CLK_TCK));
  families.gauge("process_start_time_seconds", "When the process started, in Unix time.")
      .Add({})
      .Set(start_time);
  families.gauge("process_threads", "Threads in the process.").Add({}).Set(stat[20]);
  families.gauge("process_virtual_memory_bytes", "Size of the address space.").Add({}).Set(stat[23]);
  families.gauge("process_resident_memory_bytes", "Memory that is resident.")
      .Add({})
      .Set(stat[24] * static_cast<double>(sysconf(_SC_PAGESIZE)));
}

std::optional<double> count_open_descriptors() {
  constexpr const char* kPath = "/proc/self/fd";
  // From Linux 6.2 the size is the count. Listing hundreds of open sysfs files costs a tenth of a scrape.
  if (struct stat status{}; stat(kPath, &status) == 0 && status.st_size > 0) {
    return static_cast<double>(status.st_size);
  }
  DIR* directory = opendir(kPath);
  if (directory == nullptr) {
    return std::nullopt;
  }
  int entries = 0;
  while (readdir(directory) != nullptr) {  // NOLINT(concurrency-mt-unsafe): the stream is ours alone.
    ++entries;
  }
  closedir(directory);
  // The count leaves out ".", ".." and the directory's own descriptor.
  return entries - 3;
}

void add_limit(Families& families, const char* name, const char* help, int resource) {
  if (rlimit limit{}; getrlimit(resource, &limit) == 0) {
    families.gauge(name, help).Add({}).Set(static_cast<double>(limit.rlim_cur));
  }
}

}  // namespace

std::string process_metrics() {
  Families families;
  families.counter("process_cpu_seconds_total", "User and system CPU time, without the walker's.")
      .Add({})
      .Increment(seconds_on(CLOCK_PROCESS_CPUTIME_ID));
  add_stat_metrics(families);
  if (const std::optional<double> descriptors = count_open_descriptors()) {
    families.gauge("process_open_fds", "Open file descriptors.").Add({}).Set(*descriptors);
  }
  add_limit(families, "process_max_fds", "Limit on open file descriptors.", RLIMIT_NOFILE);
  add_limit(families, "process_virtual_memory_max_bytes", "Limit on the address space.", RLIMIT_AS);
  return families.text();
}

}  // namespace ibscope::runtime
