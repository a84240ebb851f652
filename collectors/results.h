#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "support/clock.h"
#include "support/error.h"
#include "support/result_set.h"

namespace ibscope::collectors {

// Declares that a collector reads another collector's result.
struct Input {
  std::type_index type;
  bool even_if_expired = false;
};

// Declares an input that is missing once it is too old for /metrics.
template <typename Result>
Input current() {
  return {typeid(Result)};
}
// Declares an input that is of use at any age. Sweeps go on with an old topology while walks fail.
template <typename Result>
Input latest() {
  return {typeid(Result), true};
}

// The newest result of each type, and when it expires. Safe to use from any thread.
class ResultStore {
 public:
  // Replaces the stored result of this type. A null result withdraws it.
  void publish(std::type_index type, std::shared_ptr<const void> result, TimePoint expires);
  void renew(std::type_index type, TimePoint expires);

  // Returns null if the result is missing.
  std::shared_ptr<const void> find(const Input& input, TimePoint now) const;
  // Returns every result that has not expired.
  ResultSet current(TimePoint now) const;

 private:
  struct Stored {
    std::shared_ptr<const void> result;
    TimePoint expires;
  };

  mutable std::mutex mutex_;
  std::map<std::type_index, Stored> stored_;
};

// Gives a collector the results that it has declared, each as it is at the time of asking.
class Inputs {
 public:
  Inputs(const ResultStore& store, const Clock& clock, std::vector<Input> declared)
      : store_(store), clock_(clock), declared_(std::move(declared)) {}

  // Returns null if the result is missing. Asking for one that was not declared is a bug, and fails the run.
  template <typename Result>
  std::shared_ptr<const Result> find() const {
    return std::static_pointer_cast<const Result>(store_.find(declaration_of(typeid(Result)), clock_.now()));
  }
  // Throws Unavailable if the result is missing.
  template <typename Result>
  std::shared_ptr<const Result> get() const {
    std::shared_ptr<const Result> result = find<Result>();
    return result ? result : throw Unavailable("the collector that it builds on has no result");
  }

 private:
  const Input& declaration_of(std::type_index type) const;

  const ResultStore& store_;
  const Clock& clock_;
  const std::vector<Input> declared_;
};

}  // namespace ibscope::collectors
