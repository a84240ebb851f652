#include "support/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "support/error.h"

namespace ibscope {
namespace {

[[noreturn]] void throw_too_large(std::string_view name, size_t max_bytes) {
  const bool megabytes = max_bytes >= (1U << 20);
  throw Error(fmt::format("{}: larger than the limit of {} {}", name, megabytes ? max_bytes >> 20 : max_bytes,
                          megabytes ? "MB" : "bytes"));
}

std::string utf16_to_utf8(const std::string& path, std::string& bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* input = bytes.data();
  char* output = text.data();
  size_t input_left = bytes.size();
  size_t output_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw_file_error(path, "convert from UTF-16");
  }
  iconv(converter, &input, &input_left, &output, &output_left);
  iconv_close(converter);
  if (input_left != 0) {
    throw Error(fmt::format("{}: starts as UTF-16 but is not valid UTF-16; save it as UTF-8", path));
  }
  text.resize(text.size() - output_left);
  return text;
}

}  // namespace

void throw_file_error(std::string_view name, std::string_view action) {
  const int code = errno;
  throw Error(fmt::format("{}: cannot {}: {}", name, action, errno_text(code)));
}

FileDescriptor::~FileDescriptor() {
  if (fd_ >= 0) {
    close(fd_);
  }
}

std::string read_all(int fd, std::string_view name, size_t max_bytes) {
  std::string bytes;
  // A string that grows by itself takes twice the file's size.
  if (struct stat status{}; fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
    bytes.reserve(std::min(static_cast<size_t>(status.st_size), max_bytes));
  }
  std::array<char, 16384> buffer{};
  while (true) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count == 0) {
      return bytes;
    }
    if (count > 0) {
      bytes.append(buffer.data(), static_cast<size_t>(count));
    } else if (errno != EINTR) {
      throw_file_error(name, "read");
    }
    if (bytes.size() > max_bytes) {
      throw_too_large(name, max_bytes);
    }
  }
}

void write_all(int fd, std::string_view name, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(static_cast<size_t>(count));
    } else if (errno == EAGAIN) {
      // Another process that shares the descriptor may have made it non-blocking.
      pollfd room{fd, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      throw_file_error(name, "write");
    }
  }
}

std::string read_file(const std::string& path, size_t max_bytes) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) {
    throw_file_error(path, "open");
  }
  if (S_ISREG(status.st_mode) && static_cast<size_t>(status.st_size) > max_bytes) {
    throw_too_large(path, max_bytes);
  }
  return read_all(file.get(), path, max_bytes);
}

std::string read_text_file(const std::string& path, size_t max_bytes) {
  std::string bytes = read_file(path, max_bytes);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return utf16_to_utf8(path, bytes);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) {
    bytes.erase(0, 3);
  }
  return bytes;
}

}  // namespace ibscope
