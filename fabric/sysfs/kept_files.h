#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/file.h"

namespace ibscope::sysfs {

// Tells a directory from one that had its name before, and from itself with other entries.
struct DirectoryStamp {
  uint64_t inode = 0;
  uint64_t links = 0;  // sysfs leaves the time as it is when an entry is added.
  int64_t changed_nanoseconds = 0;

  bool operator==(const DirectoryStamp&) const = default;
};

// A file that stays open between readings. The process has only so many places for them.
class KeptFile {
 public:
  KeptFile() = default;
  KeptFile(const KeptFile&) = delete;
  KeptFile& operator=(const KeptFile&) = delete;
  ~KeptFile() { close(); }

  // Closes `file` instead if it cannot be read again from its start, or if no place is free.
  void keep(FileDescriptor file);
  void close();
  const FileDescriptor& descriptor() const { return file_; }

  bool absent = false;  // From a directory that is complete.

 private:
  FileDescriptor file_;
};

// What a Directory keeps from one reading to the next, since opening a file costs several times as much as
// reading it. An open file in sysfs gives a new value at each read, and holds neither its device nor its
// driver.
struct KeptFiles {
  DirectoryStamp stamp;
  bool settled = false;                   // Any change after this reading will show in the stamp.
  bool complete = false;                  // It is so old that its driver will add no more files.
  std::vector<std::string> names;         // Empty until they are listed.
  std::map<std::string, KeptFile> files;  // Those that have been read, whether they are open or not.
  std::map<std::string, KeptFiles> children;

  // Forgets everything unless the directory is as it was.
  void check_against(const DirectoryStamp& present);
};

// Raises the soft limit on open files, so that those which are kept take nothing from clients and devices.
void make_room_for_kept_files();

}  // namespace ibscope::sysfs
