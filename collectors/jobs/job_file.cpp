#include "collectors/jobs/job_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "fabric/formats/line_reader.h"
#include "support/error.h"
#include "support/file.h"

namespace ibscope::collectors {
namespace {

constexpr size_t kLargestJobFile = size_t{32} << 20;

struct JobFileKey {
  std::string_view prefix;
  std::string_view JobRow::*value;
};
constexpr std::array<JobFileKey, 4> kJobFileKeys{{{"user=", &JobRow::user},
                                                  {"account=", &JobRow::account},
                                                  {"partition=", &JobRow::partition},
                                                  {"name=", &JobRow::name}}};

// Takes one value off the front of `rest`: a word, which may be empty, or anything between quotes.
std::string_view take_job_value(std::string_view& rest) {
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  const size_t end = quoted ? rest.find(rest.front(), 1) : std::min(rest.find_first_of(" \t"), rest.size());
  if (end == std::string_view::npos) {
    throw Error(fmt::format("{} lacks its closing quote", excerpt(rest)));
  }
  const std::string_view value = quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest = trim(rest.substr(quoted ? end + 1 : end));
  return value;
}

JobRow parse_job_line(std::string_view line) {
  std::string_view rest = line;
  const std::string_view id = take_job_value(rest);
  if (rest.empty() || rest.starts_with('#')) {
    throw Error(fmt::format("expected a job id, a space and a host list, but found {}", excerpt(line)));
  }
  JobRow row{.id = id, .hosts = take_job_value(rest)};
  while (!rest.empty() && !rest.starts_with('#')) {
    const auto* key = std::find_if(kJobFileKeys.begin(), kJobFileKeys.end(),
                                   [&](const JobFileKey& known) { return rest.starts_with(known.prefix); });
    if (key == kJobFileKeys.end()) {
      throw Error(fmt::format(
          "expected user=, account=, partition= or name= at {}; join hosts with commas alone, quote a value "
          "with spaces, and start a heading with #",
          excerpt(rest)));
    }
    if (!(row.*key->value).empty()) {
      throw Error(fmt::format("{} is given twice", key->prefix));
    }
    rest.remove_prefix(key->prefix.size());
    row.*key->value = take_job_value(rest);
  }
  return row;
}

}  // namespace

JobListing parse_job_file(std::string_view text, std::string_view file_name, const Deadline& deadline) {
  JobListing listing;
  for (LineReader reader(text, file_name); reader.next();) {
    listing.require_reason_to_go_on(file_name, deadline);
    try {
      listing.add(parse_job_line(reader.line()));
    } catch (const Error& error) {
      listing.note_bad_row(fmt::format("{}:{}: {}", file_name, reader.number(), error.what()));
    }
  }
  return listing;
}

JobFile load_job_file(const std::string& path, const Deadline& deadline) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) {
    throw Error(fmt::format("{}: cannot open: {}", path, errno_text(errno)));
  }
  // Opening a pipe could block for ever, and it cannot be read again.
  if (!S_ISREG(status.st_mode)) {
    throw Error(fmt::format("{}: not a regular file", path));
  }
  return {parse_job_file(read_text_file(path, kLargestJobFile), path, deadline),
          std::chrono::system_clock::from_time_t(status.st_mtime)};
}

}  // namespace ibscope::collectors
