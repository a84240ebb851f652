#include "collectors/results.h"

#include <stdexcept>

namespace ibscope::collectors {

void Inputs::require_declared(std::type_index type) const {
  if (!results_.values().contains(type)) {
    throw std::logic_error(std::string("it reads a result that it has not declared: ") + type.name());
  }
}

void ResultStore::publish(std::type_index type, std::shared_ptr<const void> result, TimePoint expires) {
  // The old result may be large, and is freed after the lock is released.
  Stored replacement{std::move(result), expires};
  const std::lock_guard lock(mutex_);
  std::swap(stored_[type], replacement);
}

void ResultStore::renew(std::type_index type, TimePoint expires) {
  const std::lock_guard lock(mutex_);
  stored_[type].expires = expires;
}

Inputs ResultStore::select(const std::vector<Input>& inputs, TimePoint now) const {
  const std::lock_guard lock(mutex_);
  ResultSet selected;
  for (const Input& input : inputs) {
    const auto found = stored_.find(input.type);
    const bool usable = found != stored_.end() && (input.even_if_expired || now <= found->second.expires);
    selected.put(input.type, usable ? found->second.result : nullptr);
  }
  return Inputs(std::move(selected));
}

ResultSet ResultStore::current(TimePoint now) const {
  const std::lock_guard lock(mutex_);
  ResultSet results;
  for (const auto& [type, stored] : stored_) {
    if (now <= stored.expires) {
      results.put(type, stored.result);
    }
  }
  return results;
}

}  // namespace ibscope::collectors
