#include "tests/support/files.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "support/atomic_file.h"
#include "support/error.h"
#include "support/file.h"

namespace ibscope::test {
namespace {

// In memory where possible: the property tests sync a state file thousands of times.
std::filesystem::path scratch_root() {
  return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : std::filesystem::temp_directory_path();
}

}  // namespace

TempDir::TempDir(const std::map<std::string, std::string>& files)
    : path_(scratch_root() / "ibscope-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) {
    throw Error("cannot create " + path_);
  }
  for (const auto& [relative, contents] : files) {
    write(relative, contents);
  }
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::path(std::string_view relative) const {
  return std::filesystem::path(path_) / relative;
}

std::string TempDir::write(std::string_view relative, std::string_view contents) const {
  const std::filesystem::path file = path(relative);
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  return file;
}

std::string source_path(std::string_view relative) {
  return std::filesystem::path(IBSCOPE_SOURCE_DIR) / relative;
}

std::optional<std::string> capture_path(std::string_view relative) {
  const auto path = std::filesystem::path(source_path("../shared/data")) / relative;
  return std::filesystem::exists(path) ? std::optional(path.string()) : std::nullopt;
}

void expect_golden(std::string_view name, const std::string& actual) {
  const std::string path = source_path("tests/golden/").append(name);
  if (secure_getenv("IBSCOPE_UPDATE_GOLDEN") != nullptr) {
    replace_file(path, actual);
  }
  EXPECT_EQ(actual, read_file(path, 1U << 24)) << "IBSCOPE_UPDATE_GOLDEN=1 rewrites " << path;
}

}  // namespace ibscope::test
