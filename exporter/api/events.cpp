#include <algorithm>

#include "exporter/api/answers.h"
#include "exporter/api/event_words.h"
#include "fabric/events/recent_events.h"
#include "support/error.h"

namespace ibscope::api {
namespace {

constexpr size_t kUsualEventLimit = 100;
constexpr size_t kUsualEndLimit = 64;

void write_noted_end(JsonWriter& json, const NotedEnd& end) {
  json.object([&] {
    json.field("guid", format_guid(end.node->guid));
    json.field("name", end.node->name);
    json.field("display_name", end.node->display_name);
    json.field("kind", to_string(end.node->kind));
    json.field("host", end.node->host);
    json.field("tier", end.node->tier);
    json.field("port", end.port == 0 ? std::nullopt : std::optional(end.port));
  });
}

void write_event_jobs(JsonWriter& json, const ChosenEvent& chosen) {
  std::map<std::string_view, const JobCopy*> jobs;
  bool known = false;
  for (const Change* change : chosen.changes) {
    if (change->jobs) {
      known = true;
      for (const auto& job : *change->jobs) {
        jobs.emplace(job->id, job.get());
      }
    }
  }
  if (!known) {
    json.field("jobs", std::nullopt);
    return;
  }
  json.key("jobs").array(
      jobs, [&](const auto& entry) { json.object([&] { write_job_fields(json, entry.second->view()); }); });
}

void write_event(JsonWriter& json, const ChosenEvent& chosen, size_t end_limit) {
  std::vector<const NotedEnd*> ends;
  std::set<std::string_view> hosts;
  for (const Change* change : chosen.changes) {
    for (const NotedEnd& end : change->ends) {
      ends.push_back(&end);
    }
    hosts.insert(change->hosts.begin(), change->hosts.end());
  }
  json.field("id", chosen.event->id);
  json.field("kind", kEventKindNames.at(static_cast<size_t>(chosen.event->kind)));
  write_timestamp(json, "timestamp_seconds", chosen.first);
  write_timestamp(json, "last_timestamp_seconds", chosen.last);
  json.field("count", chosen.count);
  json.field("summary", event_summary(chosen));
  json.field("end_count", ends.size());
  json.key("ends").array(std::span(ends).first(std::min(end_limit, ends.size())),
                         [&](const NotedEnd* end) { write_noted_end(json, *end); });
  json.key("hosts").array(hosts);
  write_event_jobs(json, chosen);
  json.key("errors").object([&, rises = errors_of(chosen)] {
    for (const CounterSpec& spec : kCounters) {
      if (const std::optional<uint64_t> rise = rises.get(spec.id)) {
        json.field(spec.label, std::to_string(*rise));
      }
    }
  });
}

struct EventsAnswer {
  const View& view;
  std::shared_ptr<const RecentEvents> recent;
  EventFilter filter;
  size_t limit = 0;
  size_t end_limit = 0;

  void operator()(JsonWriter& json) const {
    write_timestamp(json, "known_since_timestamp_seconds", recent->known_since);
    write_timestamp(json, "known_until_timestamp_seconds", recent->known_until);
    json.key("unwatched_kinds").array(wanted_kinds([this](EventKind kind) { return !is_watched(kind); }));
    json.key("blind_spots").array(recent->blind_spots, [&](const BlindSpot& spot) {
      write_spot(json, spot);
    });
    const std::vector<ChosenEvent> events = filter.choose(*recent->events);
    json.field("event_count", events.size());
    json.key("events").array(
        std::span(events).first(std::min(limit, events.size())),
        [&](const ChosenEvent& chosen) { json.object([&] { write_event(json, chosen, end_limit); }); });
  }

  bool is_on(EventSource source) const {
    return view.status_of(kEventSourceNames.at(static_cast<size_t>(source))) != nullptr;
  }

  bool is_watched(EventKind kind) const {
    for (size_t index = 0; index < kEventSourceNames.size(); ++index) {
      if (const auto source = static_cast<EventSource>(index); depends_on(kind, source) && !is_on(source)) {
        return false;
      }
    }
    return true;
  }

  std::vector<std::string_view> wanted_kinds(const std::function<bool(EventKind)>& applies) const {
    std::vector<std::string_view> names;
    for (size_t index = 0; index < kEventKindNames.size(); ++index) {
      if (const auto kind = static_cast<EventKind>(index); filter.wants(kind) && applies(kind)) {
        names.push_back(kEventKindNames.at(index));
      }
    }
    return names;
  }

  void write_spot(JsonWriter& json, const BlindSpot& spot) const {
    // Without the jobs no event is missed, except by a search for a job.
    const bool hides_all = spot.source == EventSource::kJobs && filter.needs_jobs();
    const std::vector<std::string_view> kinds = wanted_kinds(
        [&](EventKind kind) { return is_watched(kind) && (hides_all || depends_on(kind, spot.source)); });
    const WallTime until = spot.until.value_or(WallTime::max());
    if (kinds.empty() || until < recent->known_since || !filter.overlaps(spot.from, until)) {
      return;
    }
    json.object([&] {
      json.field("collector", kEventSourceNames.at(static_cast<size_t>(spot.source)));
      write_timestamp(json, "since_timestamp_seconds", spot.from);
      write_timestamp(json, "until_timestamp_seconds", spot.until);
      json.key("kinds").array(kinds);
    });
  }
};

}  // namespace

Answer answer_events(const View& view, const http::NamedValues& query) {
  const Parameters parameters(
      query, {"since", "until", "guid", "name", "host", "job", "kind", "limit", "end_limit"});
  EventsAnswer answer{view, view.results.find<RecentEvents>(), EventFilter(parameters, view.wall_time),
                      parameters.number("limit").value_or(kUsualEventLimit),
                      parameters.number("end_limit").value_or(kUsualEndLimit)};
  if (!answer.recent) {
    throw Unavailable(view.why_missing("events"));
  }
  if (answer.filter.needs_jobs() && !answer.is_on(EventSource::kJobs)) {
    throw Unavailable(view.why_missing("jobs"));
  }
  return answer;
}

}  // namespace ibscope::api
