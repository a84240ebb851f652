#include "exporter/runtime/instruments.h"

#include <mutex>

#include "exporter/runtime/families.h"
#include "exporter/runtime/version.h"
#include "support/standard_error.h"

namespace ibscope::runtime {
namespace {

// In the order of ReplyKind.
constexpr std::array kReplyResults{"ok", "unsupported", "rejected", "busy", "redirect", "malformed", "late"};

constexpr std::chrono::seconds kLongestReload{10};

// The series of one MAD class. They are looked up once, because every MAD updates them.
struct ClassInstruments {
  prometheus::Counter& gets;
  prometheus::Counter& sets;
  prometheus::Counter& timeouts;
  prometheus::Histogram& round_trips;
  std::vector<prometheus::Counter*> replies = {};
};

}  // namespace

struct Instruments::Held {
  ClassInstruments& of(MadClass mad_class) { return classes[static_cast<size_t>(mad_class)]; }

  Families families;
  std::vector<ClassInstruments> classes;
  std::vector<prometheus::Counter*> dropped_clients;
  prometheus::Gauge* reload_succeeded = nullptr;
  prometheus::Gauge* reload_time = nullptr;
  prometheus::Counter* dropped_lines = nullptr;

  std::mutex mutex;
  TimePoint reload_overdue = TimePoint::max();
};

Instruments::Instruments() : held_(std::make_unique<Held>()) {
  Families& families = held_->families;
  auto& sent = families.counter("infiniband_exporter_mads_sent_total",
                                "MADs sent, retries included. Walks are not counted.");
  auto& replies =
      families.counter("infiniband_exporter_mad_replies_total", "Replies to MADs, by what they said.");
  auto& timeouts =
      families.counter("infiniband_exporter_mad_timeouts_total", "MADs that got no reply in time.");
  auto& dropped = families.counter("infiniband_exporter_http_clients_dropped_total",
                                   "Clients that were cut off or turned away, by the limit that they met.");
  auto& dropped_lines = families.counter("infiniband_exporter_log_lines_dropped_total",
                                         "Log lines that were dropped because standard error took no more.");
  auto& reload_succeeded =
      families.gauge("infiniband_exporter_config_last_reload_successful",
                     "1 if all files were good at the last SIGHUP, or there has been none.");
  auto& reload_time = families.gauge("infiniband_exporter_config_last_reload_success_timestamp_seconds",
                                     "When all files were last loaded, at a SIGHUP or at the start.");
  auto& build = families.gauge("infiniband_exporter_build_info", "The version of ibscope.");
  auto& round_trips = families.histogram("infiniband_exporter_mad_round_trip_seconds",
                                         "Time from sending a MAD to reading its reply.");

  const prometheus::Histogram::BucketBoundaries buckets{25e-6, 1e-4,  25e-5, 1e-3, 25e-4,
                                                        0.01,  0.025, 0.1,   0.25, 1};
  for (const MadClassSpec& spec : kMadClasses) {
    const std::string label(spec.label);
    ClassInstruments series{.gets = sent.Add({{"class", label}, {"method", "get"}}),
                            .sets = sent.Add({{"class", label}, {"method", "set"}}),
                            .timeouts = timeouts.Add({{"class", label}}),
                            .round_trips = round_trips.Add({{"class", label}}, buckets)};
    for (const char* result : kReplyResults) {
      series.replies.push_back(&replies.Add({{"class", label}, {"result", result}}));
    }
    held_->classes.push_back(std::move(series));
  }
  for (const char* reason : http::kDropNames) {
    held_->dropped_clients.push_back(&dropped.Add({{"reason", reason}}));
  }
  held_->dropped_lines = &dropped_lines.Add({});
  held_->reload_succeeded = &reload_succeeded.Add({});
  held_->reload_time = &reload_time.Add({});
  build.Add({{"version", std::string(version())}, {"revision", std::string(revision())}}).Set(1);
  reloaded(true);
}

Instruments::~Instruments() = default;

void Instruments::sent(MadClass mad_class, MadMethod method) {
  const ClassInstruments& instruments = held_->of(mad_class);
  (method == MadMethod::kSet ? instruments.sets : instruments.gets).Increment();
}

void Instruments::received(MadClass mad_class, ReplyKind kind) {
  held_->of(mad_class).replies.at(static_cast<size_t>(kind))->Increment();
}

void Instruments::round_trip(MadClass mad_class, Duration duration) {
  held_->of(mad_class).round_trips.Observe(to_seconds(duration));
}

void Instruments::timed_out(MadClass mad_class) {
  held_->of(mad_class).timeouts.Increment();
}

void Instruments::dropped_client(http::Drop reason) {
  held_->dropped_clients.at(static_cast<size_t>(reason))->Increment();
}

void Instruments::reloading() {
  const std::lock_guard lock(held_->mutex);
  held_->reload_overdue = system_clock().now() + kLongestReload;
}

void Instruments::reloaded(bool succeeded) {
  const std::lock_guard lock(held_->mutex);
  held_->reload_overdue = TimePoint::max();
  if (succeeded) {
    held_->reload_time->Set(to_seconds(system_clock().wall_time().time_since_epoch()));
  }
  held_->reload_succeeded->Set(succeeded ? 1 : 0);
}

std::string Instruments::text() const {
  {
    const std::lock_guard lock(held_->mutex);
    if (system_clock().now() >= held_->reload_overdue) {
      held_->reload_succeeded->Set(0);
    }
    held_->dropped_lines->Increment(static_cast<double>(standard_error::dropped_lines()) -
                                    held_->dropped_lines->Value());
  }
  return held_->families.text();
}

}  // namespace ibscope::runtime
