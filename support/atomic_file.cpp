#include "support/atomic_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "support/error.h"

namespace ibscope {
namespace {

void sync_directory_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  const std::string directory = slash == std::string::npos ? "." : path.substr(0, slash + 1);
  const FileDescriptor handle(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  // Best effort: the rename has happened, and some file systems cannot sync a directory.
  if (handle) {
    fsync(handle.get());
  }
}

}  // namespace

void AtomicFile::check_writable() {
  write("");
  discard();
}

void AtomicFile::write(std::string_view bytes) {
  if (!file_ && kind_ == Kind::kState) {
    create_state_temporary();
  } else if (!file_) {
    create_output_temporary();
  }
  write_all(file_.get(), path_, bytes);
}

void AtomicFile::commit() {
  write("");
  if (fsync(file_.get()) != 0 || std::rename(temporary_.c_str(), path_.c_str()) != 0) {
    throw_file_error(path_, "write");
  }
  file_ = FileDescriptor();
  sync_directory_of(path_);
}

void AtomicFile::create_state_temporary() {
  temporary_ = path_ + ".tmp";
  // What a crash left is removed rather than opened, so that a planted link is not followed.
  unlink(temporary_.c_str());
  file_ = FileDescriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!file_) {
    throw_file_error(temporary_, "create");
  }
}

void AtomicFile::create_output_temporary() {
  struct stat old {};
  const bool exists = lstat(path_.c_str(), &old) == 0;
  // A rename would replace /dev/null, or the link /dev/stdout, itself.
  if (exists && !S_ISREG(old.st_mode)) {
    throw Error(fmt::format("{}: cannot write: not a regular file", path_));
  }
  // The temporary name has another suffix, so that a reader of *.prom skips it.
  temporary_ = path_ + ".tmp-XXXXXX";
  file_ = FileDescriptor(mkostemp(temporary_.data(), O_CLOEXEC));
  if (!file_) {
    throw_file_error(path_, "write");
  }
  // Failures are ignored: some file systems have no permissions.
  fchmod(file_.get(), exists ? old.st_mode & 0777 : 0644);
  if (exists) {
    [[maybe_unused]] const int result = fchown(file_.get(), static_cast<uid_t>(-1), old.st_gid);
  }
}

void AtomicFile::discard() {
  if (file_) {
    unlink(temporary_.c_str());
    file_ = FileDescriptor();
  }
}

void replace_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path, AtomicFile::Kind::kState);
  file.write(contents);
  file.commit();
}

}  // namespace ibscope
