#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace ibscope {

class FileDescriptor {
 public:
  explicit FileDescriptor(int fd = -1) : fd_(fd) {}
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

// All of these throw an Error that names the file.

std::string read_all(int fd, std::string_view name, size_t max_bytes);
void write_all(int fd, std::string_view name, std::string_view bytes);

// A regular file that is too large is refused before any of it is read.
std::string read_file(const std::string& path, size_t max_bytes);

// For files that people save: drops a byte-order mark, and converts from UTF-16 where the mark says so.
std::string read_text_file(const std::string& path, size_t max_bytes);

// Throws "NAME: cannot ACTION: " and the text of errno.
[[noreturn]] void throw_file_error(std::string_view name, std::string_view action);

}  // namespace ibscope
