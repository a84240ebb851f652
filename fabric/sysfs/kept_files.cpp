#include "fabric/sysfs/kept_files.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>

namespace ibscope::sysfs {
namespace {

// A directory's time moves only with the kernel's tick, and a new one may still be getting its files.
constexpr std::chrono::milliseconds kSettledAfter{50};
constexpr std::chrono::minutes kCompleteAfter{5};
// These are left for clients, umad devices and everything else.
constexpr rlim_t kOtherDescriptors = 512;
// The kernel holds a page for each open file in sysfs.
constexpr rlim_t kMostKernelBytes = 4 << 20;

std::atomic<rlim_t> files_kept_open = 0;

rlim_t files_within_kernel_bytes() {
  return kMostKernelBytes / sysconf(_SC_PAGESIZE);
}

rlim_t most_kept_files() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur <= kOtherDescriptors) {
    return 0;
  }
  return std::min<rlim_t>(limit.rlim_cur - kOtherDescriptors, files_within_kernel_bytes());
}

}  // namespace

void make_room_for_kept_files() {
  if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur += std::min(limit.rlim_max - limit.rlim_cur, files_within_kernel_bytes());
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void KeptFile::keep(FileDescriptor file) {
  close();
  struct stat status {};
  if (++files_kept_open <= most_kept_files() && fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode)) {
    file_ = std::move(file);
  } else {
    --files_kept_open;
  }
}

void KeptFile::close() {
  if (file_) {
    file_ = FileDescriptor();
    --files_kept_open;
  }
}

void KeptFiles::check_against(const DirectoryStamp& present) {
  const auto age = std::chrono::abs(std::chrono::system_clock::now().time_since_epoch() -
                                    std::chrono::nanoseconds(present.changed_nanoseconds));
  complete = age > kCompleteAfter;
  if (!settled || present != stamp) {
    stamp = present;
    settled = age > kSettledAfter;
    names.clear();
    files.clear();
    children.clear();
  }
}

}  // namespace ibscope::sysfs
