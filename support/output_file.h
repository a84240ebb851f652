#pragma once

#include <string>
#include <string_view>

#include "support/file.h"

namespace ibscope {

// A file that is written in pieces and appears whole or not at all. Anyone may read it, unless it replaces
// one with other permissions. All of these throw an Error that names it.
class OutputFile {
 public:
  // Checks that it can be written. Nothing is left on disk until the first write.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without commit(), the old file stays.
  ~OutputFile() { discard(); }

  void write(std::string_view bytes);
  void commit();

 private:
  void create();
  void discard();
  [[noreturn]] void fail() const;

  const std::string path_;
  std::string temporary_;
  FileDescriptor file_;
};

}  // namespace ibscope
