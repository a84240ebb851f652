#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/text_serializer.h>

#include <memory>
#include <string>
#include <vector>

namespace ibscope::runtime {

// Declares the exporter's metrics about itself, as prometheus-cpp families. Unlike that library's Registry,
// which sorts families by type, this class writes them in the order of their declaration.
class Families {
 public:
  prometheus::Family<prometheus::Counter>& counter(const char* name, const char* help) {
    return declare<prometheus::Counter>(name, help);
  }
  prometheus::Family<prometheus::Gauge>& gauge(const char* name, const char* help) {
    return declare<prometheus::Gauge>(name, help);
  }
  prometheus::Family<prometheus::Histogram>& histogram(const char* name, const char* help) {
    return declare<prometheus::Histogram>(name, help);
  }

  std::string text() const {
    std::vector<prometheus::MetricFamily> collected;
    for (const auto& family : families_) {
      for (prometheus::MetricFamily& one : family->Collect()) {
        collected.push_back(std::move(one));
      }
    }
    return prometheus::TextSerializer().Serialize(collected);
  }

 private:
  template <typename T>
  prometheus::Family<T>& declare(const char* name, const char* help) {
    auto family = std::make_shared<prometheus::Family<T>>(name, help, prometheus::Labels{});
    families_.push_back(family);
    return *family;
  }

  std::vector<std::shared_ptr<prometheus::Collectable>> families_;
};

}  // namespace ibscope::runtime
