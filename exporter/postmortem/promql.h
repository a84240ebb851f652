#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "exporter/postmortem/grid.h"

// Writes the pieces of queries. Foreign text enters a query only through the matchers here.
namespace ibscope::postmortem::promql {

using Values = std::set<std::string>;

std::string equal(std::string_view label, std::string_view value);
std::string one_of(std::string_view label, const Values& values);
std::string one_of_in_any_case(std::string_view label, const Values& values);
// Matches the job, its array tasks and its heterogeneous parts.
std::string job_and_its_parts(std::string_view id);
// The same rule, for an id that has been read.
bool is_part_of_job(std::string_view part, std::string_view id);

// `metric` follows "infiniband_". Empty matchers are left out.
std::string selector(std::string_view metric, const std::vector<std::string>& matchers);

// How long the text is in a URL, at most.
size_t encoded_size(std::string_view text);
// Splits the values so that a query can hold the matcher of each batch twice.
std::vector<Values> in_batches(const Values& values, size_t most = 200);

// The samples of a span, for a query at the span's end.
std::string samples_in(std::string_view series, Span span);

// Thanos and Mimir may move a query's times to multiples of its step. So a grid is asked for at such
// multiples, this much later than its own edges, and the functions below take that back with `offset`.
Millis shift_of(const Grid& grid);

// The samples of each step, and of `more` time before it.
std::string in_step(std::string_view series, const Grid& grid, Millis more = {});
// The series that exist in each step. With steps shorter than the scrapes, those that exist at its end.
std::string present(std::string_view series, const Grid& grid);

// How far back a counter's earlier reading may lie, so that a short gap loses nothing.
constexpr Millis kLongestBridgedGap = std::chrono::minutes(15);

// How much counters rose in each step, for each exporter and each set of `labels`. Unlike increase(), it is
// exact and survives a node's renaming. A counter that falls, or is new, has not risen.
std::string rise(std::string_view series, std::string_view labels, const Grid& grid);
// The same for counters that may have no series until they are above 0. All of a new one's value is a rise
// if `total`, which goes by `total_labels`, was there before it.
std::string rise_or_first_count(std::string_view series, std::string_view labels, std::string_view total,
                                std::string_view total_labels, const Grid& grid);
// The same for counters that start at 0, so that all of a new one's value is a rise.
std::string rise_from_zero(std::string_view series, std::string_view labels, const Grid& grid);

}  // namespace ibscope::postmortem::promql
