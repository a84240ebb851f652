#include "collectors/jobs/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "collectors/jobs/host_list.h"
#include "fabric/formats/line_reader.h"
#include "support/error.h"
#include "support/text.h"

namespace ibscope::collectors {
namespace {

constexpr std::array kJobTexts{&Job::user, &Job::account, &Job::partition, &Job::name};

// An id must contain a digit, so that the first word of a heading line is not taken for one.
void check_job_id(std::string_view id) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-.[]@";
  if (id.size() > kLongestJobText || id.find_first_of("0123456789") == std::string_view::npos ||
      id.find_first_not_of(kAllowed) != std::string_view::npos) {
    throw Error(fmt::format("{} is not a job id, which has a digit, and otherwise only letters and _+-.[]@",
                            excerpt(id)));
  }
}

std::string job_text(std::string_view bytes) {
  std::string text = printable(bytes);
  size_t end = std::min(text.size(), kLongestJobText);
  const auto continues_a_character = [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) == 0x80U; };
  while (end < text.size() && continues_a_character(text[end])) {
    --end;
  }
  return std::string(trim(std::string_view(text).substr(0, end)));
}

void check_rows_agree(const Job& earlier, const Job& later) {
  for (const auto text : kJobTexts) {
    if (!(earlier.*text).empty() && !(later.*text).empty() && earlier.*text != later.*text) {
      throw Error(fmt::format("job {} has {} here but {} earlier", later.id, excerpt(later.*text),
                              excerpt(earlier.*text)));
    }
  }
}

}  // namespace

void JobListing::add(const JobRow& row) {
  check_job_id(row.id);
  const Job described{std::string(row.id), job_text(row.user), job_text(row.account), job_text(row.partition),
                      job_text(row.name)};
  if (const auto earlier = index_by_id_.find(described.id); earlier != index_by_id_.end()) {
    check_rows_agree(jobs_[earlier->second], described);
  }
  const std::vector<std::string> hosts = expand_host_list(row.hosts, room_for_hosts_);
  room_for_hosts_ -= hosts.size();
  if (std::any_of(hosts.begin(), hosts.end(),
                  [](const std::string& host) { return host.starts_with('.'); })) {
    throw Error(fmt::format("the host list {} has a domain without a host", excerpt(row.hosts)));
  }

  const auto [entry, is_new] = index_by_id_.try_emplace(described.id, jobs_.size());
  Job& job = is_new ? jobs_.emplace_back(described) : jobs_[entry->second];
  for (const auto text : kJobTexts) {
    if ((job.*text).empty()) {
      job.*text = described.*text;
    }
  }
  for (const std::string& host : hosts) {
    if (ids_with_hosts_.insert(job.id + ' ' + host_key(host)).second) {
      job.hosts.emplace_back(short_host_name(host));
    }
  }
}

void JobListing::note_bad_row(std::string_view problem) {
  if (bad_rows_++ == 0) {
    first_problem_ = printable(problem);
  }
}

std::string JobListing::problem() const {
  return bad_rows_ > 1 ? fmt::format("{} (the first of {} bad rows)", first_problem_, bad_rows_)
                       : first_problem_;
}

}  // namespace ibscope::collectors
