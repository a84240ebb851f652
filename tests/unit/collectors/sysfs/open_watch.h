#pragma once

#include <gtest/gtest.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <set>

#include "support/file.h"

namespace ibscope::test {

// Notices when a file, or a directory or any file in it, is opened or read. Each call tells of the time since
// the last.
class OpenWatch {
 public:
  using Names = std::set<std::string>;

  explicit OpenWatch(const std::string& path, uint32_t events = IN_OPEN | IN_ACCESS)
      : events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
    EXPECT_GE(inotify_add_watch(events_.get(), path.c_str(), events), 0) << path;
  }

  bool was_opened() const { return !take(0).empty(); }
  Names opened_files() const { return take(IN_ISDIR); }

 private:
  Names take(uint32_t unwanted) const {
    Names names;
    std::array<char, 4096> buffer{};
    for (ssize_t length = 0; (length = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
      inotify_event event{};
      for (size_t at = 0; at < static_cast<size_t>(length); at += sizeof(event) + event.len) {
        std::memcpy(&event, &buffer.at(at), sizeof(event));
        if ((event.mask & unwanted) == 0) {
          names.emplace(event.len == 0 ? "" : &buffer.at(at + sizeof(event)));
        }
      }
    }
    return names;
  }

  FileDescriptor events_;
};

}  // namespace ibscope::test
