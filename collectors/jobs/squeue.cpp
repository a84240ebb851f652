#include "collectors/jobs/squeue.h"

#include <fmt/core.h>
#include <sys/random.h>

#include <array>
#include <cerrno>

#include "fabric/formats/line_reader.h"
#include "support/error.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace ibscope::collectors {
namespace {

constexpr size_t kLargestSqueueOutput = size_t{48} << 20;

// squeue prints names and accounts as their owners typed them, line breaks included. So no fixed separator is
// safe, and each run uses a random one.
std::string new_field_marker() {
  uint64_t secret = 0;
  if (getrandom(&secret, sizeof secret, 0) != sizeof secret) {
    throw Error("cannot get random bytes: " + errno_text(errno));
  }
  return fmt::format("<{:016x}>", secret);
}

std::string describe_squeue_failure(const std::string& program, const CommandResult& result) {
  if (result.end == CommandResult::End::kCutOff) {
    return fmt::format("{} did not finish within --collector.jobs.timeout", program);
  }
  const std::vector<std::string_view> lines = split_lines(trim(result.errors));
  return printable(fmt::format("{} ended with {} {}{}{}", program,
                               result.end == CommandResult::End::kSignalled ? "signal" : "status",
                               result.code, lines.empty() ? "" : ": ", lines.empty() ? "" : lines.back()));
}

}  // namespace

JobListing parse_squeue_output(std::string_view output, std::string_view marker, const Deadline& deadline) {
  JobListing listing;
  for (output = trim(output); !output.empty(); output = trim(output)) {
    listing.require_reason_to_go_on("squeue's output", deadline);
    const std::string_view row = output;
    std::array<std::string_view, 6> fields;
    for (std::string_view& field : fields) {
      const size_t end = output.find(marker);
      if (end == std::string_view::npos) {
        listing.note_bad_row(fmt::format("squeue printed {}, which is not a whole row", excerpt(row)));
        return listing;
      }
      field = trim(output.substr(0, end));
      output.remove_prefix(end + marker.size());
    }
    const auto [id, hosts, user, account, partition, name] = fields;
    // A job can hold a burst buffer and no node.
    if (hosts.empty()) {
      continue;
    }
    try {
      listing.add({id, hosts, user, account == "(null)" ? "" : account, partition, name});
    } catch (const Error& error) {
      listing.note_bad_row(fmt::format("squeue, job {}: {}", excerpt(id), error.what()));
    }
  }
  return listing;
}

JobListing run_squeue(const std::string& program, const Deadline& deadline) {
  const std::string marker = new_field_marker();
  // The format goes in the environment to keep the marker secret: any user can read a command line.
  const std::string format = fmt::format("SQUEUE_FORMAT=%i{0}%N{0}%u{0}%a{0}%P{0}%j{0}", marker);
  const CommandResult result = run_command({.program = program,
                                            .arguments = {program, "--all", "--noheader", "--states=RUNNING"},
                                            .max_output_bytes = kLargestSqueueOutput,
                                            .variables = {format}},
                                           deadline);
  if (!result.succeeded()) {
    throw Error(describe_squeue_failure(program, result));
  }
  return parse_squeue_output(result.output, marker, deadline);
}

}  // namespace ibscope::collectors
