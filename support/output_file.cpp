#include "support/output_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "support/error.h"

namespace ibscope {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  create();
  discard();
}

void OutputFile::write(std::string_view bytes) {
  if (!file_) {
    create();
  }
  write_all(file_.get(), path_, bytes);
}

void OutputFile::commit() {
  write("");
  if (fsync(file_.get()) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    fail();
  }
  file_ = FileDescriptor();
}

void OutputFile::create() {
  struct stat old {};
  const bool exists = lstat(path_.c_str(), &old) == 0;
  // A rename would replace /dev/null, or the link /dev/stdout, itself.
  if (exists && !S_ISREG(old.st_mode)) {
    throw Error(fmt::format("{}: cannot write: not a regular file", path_));
  }
  // Runs that overlap have a name each, and none ends as the file's does.
  temporary_ = path_ + ".tmp-XXXXXX";
  file_ = FileDescriptor(mkostemp(temporary_.data(), O_CLOEXEC));
  if (!file_) {
    fail();
  }
  // Best effort: some file systems have no permissions.
  fchmod(file_.get(), exists ? old.st_mode & 0777 : 0644);
  if (exists) {
    [[maybe_unused]] const int result = fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid);
  }
}

void OutputFile::discard() {
  if (file_) {
    unlink(temporary_.c_str());
    file_ = FileDescriptor();
  }
}

void OutputFile::fail() const {
  const int code = errno;
  throw Error(fmt::format("{}: cannot write: {}", path_, errno_text(code)));
}

}  // namespace ibscope
