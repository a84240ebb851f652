#pragma once

#include <string>
#include <vector>

#include "fabric/sysfs/kept_files.h"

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

  // `kept` serves this directory and those below it, from one Directory of that path to the next.
  explicit Directory(const std::string& path, KeptFiles* kept = nullptr);
  // Follows symbolic links. A directory that cannot be opened acts as an empty one. The child must not
  // outlive this object.
  Directory child(const std::string& name) const;

  explicit operator bool() const { return error_ == 0; }
  // The errno from opening or listing the directory, or 0.
  int error() const { return error_; }
  const std::string& path() const { return path_; }

  // Returns the names of the entries, sorted. They last as long as this object, or until its path is opened
  // again.
  const std::vector<std::string>& names() const;
  bool has(const std::string& name) const;
  // The last part of a symbolic link's target, or nothing.
  std::string link_name(const std::string& name) const;
  // May block for as long as the device's firmware does.
  Contents read(const std::string& name) const;

 private:
  Directory(const Directory& parent, const std::string& name);

  std::vector<std::string> list() const;
  KeptFile* place_to_keep(const std::string& name) const;

  std::string path_;
  // A child is not opened. It goes by its path from the first directory, which ends in a slash.
  FileDescriptor handle_;
  int first_;
  std::string from_first_;
  mutable int error_ = 0;
  KeptFiles* kept_;
  mutable std::vector<std::string> names_;  // Unless they are kept.
};

}  // namespace ibscope::sysfs
