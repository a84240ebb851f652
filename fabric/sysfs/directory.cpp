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

DirectoryStamp stamp_of(const struct stat& status) {
  return {status.st_ino, status.st_nlink, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

}  // namespace

Directory::Directory(const std::string& path, KeptFiles* kept)
    : path_(path),
      handle_(openat(AT_FDCWD, path.c_str(), kDirectoryFlags)),
      first_(handle_.get()),
      error_(handle_ ? 0 : error_of_file(path_)),
      kept_(kept) {
  if (struct stat status{}; kept_ != nullptr) {
    kept_->check_against(handle_ && fstat(first_, &status) == 0 ? stamp_of(status) : DirectoryStamp());
  }
}

Directory::Directory(const Directory& parent, const std::string& name)
    : path_(parent.path_ + '/' + name),
      first_(parent.first_),
      from_first_(parent.from_first_ + name + '/'),
      error_(parent.error_),
      kept_(parent.kept_ != nullptr ? &parent.kept_->children[name] : nullptr) {
  struct stat status {};
  if (error_ == 0 && fstatat(first_, from_first_.c_str(), &status, 0) != 0) {
    error_ = error_of_file(path_);
  }
  if (kept_ != nullptr) {
    kept_->check_against(stamp_of(status));
  }
}

Directory Directory::child(const std::string& name) const {
  return {*this, name};
}

const std::vector<std::string>& Directory::names() const {
  std::vector<std::string>& names = kept_ != nullptr ? kept_->names : names_;
  if (error_ == 0 && names.empty()) {
    names = list();
  }
  return names;
}

std::vector<std::string> Directory::list() const {
  // The stream needs its own descriptor, since it takes it over and moves its position.
  const int descriptor = openat(first_, (from_first_ + '.').c_str(), kDirectoryFlags);
  if (descriptor < 0) {
    error_ = error_of_file(path_);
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
  if (error_ != 0) {
    return false;
  }
  if (fstatat(first_, (from_first_ + name).c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    error_of_file(path_, name);
    return false;
  }
  return true;
}

std::string Directory::link_name(const std::string& name) const {
  if (error_ != 0) {
    return {};
  }
  Page buffer;
  const ssize_t length = readlinkat(first_, (from_first_ + name).c_str(), buffer.data(), buffer.size());
  const std::string_view target(buffer.data(), std::max<ssize_t>(length, 0));
  return std::string(target.substr(target.rfind('/') + 1));
}

// A file is kept from its second read on. The stamp says nothing of a file in another directory.
KeptFile* Directory::place_to_keep(const std::string& name) const {
  if (kept_ == nullptr || name.find('/') != std::string::npos) {
    return nullptr;
  }
  const auto [entry, is_new] = kept_->files.try_emplace(name);
  return is_new ? nullptr : &entry->second;
}

Directory::Contents Directory::read(const std::string& name) const {
  if (error_ != 0) {
    return {.error = error_};
  }
  Page buffer;
  // sysfs gives a whole value in one read.
  const auto contents = [&](ssize_t length) {
    return length < 0 ? Contents{.error = error_of_file(path_, name)}
                      : Contents{.text = std::string(trim({buffer.data(), static_cast<size_t>(length)}))};
  };
  KeptFile* const kept = place_to_keep(name);
  if (kept != nullptr && kept->absent) {
    return {.error = ENOENT};
  }
  if (kept != nullptr && kept->descriptor()) {
    Contents again =
        contents(TEMP_FAILURE_RETRY(pread(kept->descriptor().get(), buffer.data(), buffer.size(), 0)));
    // sysfs says ENODEV of a file that it has removed, and may have another by that name.
    if (again.error != ENODEV) {
      return again;
    }
    kept->close();
    kept_->settled = false;
  }
  FileDescriptor file(openat(first_, (from_first_ + name).c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  Contents first = contents(file ? TEMP_FAILURE_RETRY(::read(file.get(), buffer.data(), buffer.size())) : -1);
  if (kept != nullptr && first.error == 0) {
    kept->keep(std::move(file));
  } else if (kept != nullptr) {
    kept->absent = first.error == ENOENT && kept_->complete;
  }
  return first;
}

}  // namespace ibscope::sysfs
