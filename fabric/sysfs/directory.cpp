#include "fabric/sysfs/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "support/error.h"
#include "support/text.h"

namespace ibscope::sysfs {
namespace {

constexpr int kDirectoryFlags = O_RDONLY | O_DIRECTORY | O_CLOEXEC;
using Page = std::array<char, 4096>;

// Returns errno after a failed call on `directory` or its `entry`, or throws if the failure is our own.
int error_of_file(const std::string& directory, std::string_view entry = {}) {
  const int error = errno;
  if (error == EMFILE || error == ENFILE || error == ENOMEM) {
    throw Error(fmt::format(
        "{}{}{}: cannot read: {}{}", directory, entry.empty() ? "" : "/", entry, errno_text(error),
        error == EMFILE ? "; raise the limit on open files (LimitNOFILE, ulimit -n)" : ""));
  }
  return error;
}

}  // namespace

Directory::Directory(const std::string& path) : Directory(AT_FDCWD, path, path) {}

Directory::Directory(int parent, const std::string& name, std::string path)
    : path_(std::move(path)),
      handle_(openat(parent, name.c_str(), kDirectoryFlags)),
      error_(handle_ ? 0 : error_of_file(path_)) {}

Directory Directory::child(const std::string& name) const {
  Directory child(handle_.get(), name, path_ + '/' + name);
  if (error_ != 0) {
    child.error_ = error_;
  }
  return child;
}

Directory::Stamp Directory::stamp() const {
  struct stat status {};
  if (fstat(handle_.get(), &status) != 0) {
    return {};
  }
  return {status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

std::vector<std::string> Directory::names() const {
  // The stream needs its own descriptor, since it takes it over and moves its position.
  const int descriptor = openat(handle_.get(), ".", kDirectoryFlags);
  if (descriptor < 0) {
    error_of_file(path_);
    return {};
  }
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(descriptor), closedir);
  if (!stream) {
    const FileDescriptor unused(descriptor);
    error_of_file(path_);
    return {};
  }
  std::vector<std::string> names;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
  while (const dirent* entry = readdir(stream.get())) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") {
      names.emplace_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

bool Directory::has(const std::string& name) const {
  struct stat status {};
  if (fstatat(handle_.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    error_of_file(path_, name);
    return false;
  }
  return true;
}

std::string Directory::link_name(const std::string& name) const {
  Page buffer{};
  const ssize_t length = readlinkat(handle_.get(), name.c_str(), buffer.data(), buffer.size());
  const std::string_view target(buffer.data(), std::max<ssize_t>(length, 0));
  return std::string(target.substr(target.rfind('/') + 1));
}

Directory::Contents Directory::read(const std::string& name) const {
  if (error_ != 0) {
    return {.error = error_};
  }
  const FileDescriptor file(openat(handle_.get(), name.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) {
    return {.error = error_of_file(path_, name)};
  }
  // sysfs gives a whole value in one read.
  Page buffer{};
  const ssize_t length = TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size()));
  if (length < 0) {
    return {.error = error_of_file(path_, name)};
  }
  return {.text = std::string(trim({buffer.data(), static_cast<size_t>(length)}))};
}

}  // namespace ibscope::sysfs
