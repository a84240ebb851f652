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
  // printable() shrinks a character by at most three to one, so no more than this can show.
  std::string text = printable(bytes.substr(0, 4 * kLongestJobText));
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
  const std::array texts{job_text(row.user), job_text(row.account), job_text(row.partition),
                         job_text(row.name)};
  const Job described{row.id, texts[0], texts[1], texts[2], texts[3]};
  const auto earlier = index_by_id_.find(row.id);
  const size_t index = earlier == index_by_id_.end() ? jobs_.size() : earlier->second;
  if (index < jobs_.size()) {
    check_rows_agree(jobs_[index], described);
  }
  const HostList hosts(row.hosts, room_for_hosts_);
  // The hosts' names are not built yet, so each counts as the longest.
  size_t bytes = row.id.size() + hosts.size() * hosts.longest_name();
  for (const std::string& text : texts) {
    bytes += text.size();
  }
  if (bytes_kept_ + bytes > kMostJobBytes) {
    throw Error(
        fmt::format("job {} takes the jobs' text past the limit of {} MB", row.id, kMostJobBytes >> 20));
  }

  room_for_hosts_ -= hosts.size();
  if (index == jobs_.size()) {
    jobs_.push_back({.id = keep(row.id)});
    index_by_id_.emplace(jobs_.back().id, index);
  }
  Job& job = jobs_[index];
  for (const auto text : kJobTexts) {
    if ((job.*text).empty()) {
      job.*text = keep(described.*text);
    }
  }
  for (size_t number = 0; number < hosts.size(); ++number) {
    if (const std::string host = hosts.name(number); !placed_.contains({index, host})) {
      placed_.emplace(index, job.hosts.emplace_back(keep(short_host_name(host))));
    }
  }
}

std::string_view JobListing::keep(std::string_view text) {
  if (text.empty()) {
    return "";
  }
  bytes_kept_ += text.size();
  auto* copy = static_cast<char*>(text_->allocate(text.size(), 1));
  std::copy(text.begin(), text.end(), copy);
  return {copy, text.size()};
}

void JobListing::require_reason_to_go_on(std::string_view source, const Deadline& deadline) const {
  if (bad_rows_ > kMostBadJobRows) {
    throw Error(fmt::format("{} (the first of more than {} bad rows)", first_problem_, kMostBadJobRows));
  }
  if (deadline.passed(system_clock())) {
    throw Error(printable(fmt::format("{} was not read within --collector.jobs.timeout{}{}", source,
                                      bad_rows_ == 0 ? "" : "; ", problem())));
  }
}

JobTable JobListing::into_table() && {
  index_by_id_ = decltype(index_by_id_)();
  placed_ = decltype(placed_)();
  return JobTable(std::move(jobs_), std::move(text_));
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
