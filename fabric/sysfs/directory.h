#pragma once

#include <string>
#include <vector>

#include "support/file.h"

namespace ibscope::sysfs {

// An open directory. Everything goes through openat, because ibsim's preload library takes over open and
// opendir under /sys/class/infiniband and is not thread-safe there.
//
// Any call throws Error if this process or host has run out of descriptors or memory. Such a failure says
// nothing about the file, so it must not look like a file that is absent or broken.
class Directory {
 public:
  struct Contents {
    std::string text = {};  // Trimmed, and no more than the page that sysfs allows.
    int error = 0;          // An errno.
  };

  // Tells a directory from one that had its name before. An inode's number alone may be used again.
  struct Stamp {
    uint64_t inode = 0;
    int64_t changed_seconds = 0;
    int64_t changed_nanoseconds = 0;

    bool operator==(const Stamp&) const = default;
  };

  explicit Directory(const std::string& path);
  // Follows symbolic links. A directory that cannot be opened acts as an empty one.
  Directory child(const std::string& name) const;

  explicit operator bool() const { return error_ == 0; }
  // The errno from opening the directory, or 0.
  int error() const { return error_; }
  const std::string& path() const { return path_; }

  Stamp stamp() const;
  // Returns the names of the entries, sorted.
  std::vector<std::string> names() const;
  bool has(const std::string& name) const;
  // The last part of a symbolic link's target, or nothing.
  std::string link_name(const std::string& name) const;
  // May block for as long as the device's firmware does.
  Contents read(const std::string& name) const;

 private:
  Directory(int parent, const std::string& name, std::string path);

  std::string path_;
  FileDescriptor handle_;
  int error_;
};

}  // namespace ibscope::sysfs
