#include "collectors/results.h"

#include <stdexcept>

namespace ibscope::collectors {

const Input& Inputs::declaration_of(std::type_index type) const {
  for (const Input& input : declared_) {
    if (input.type == type) {
      return input;
    }
  }
  throw std::logic_error(std::string("it reads a result that it has not declared: ") + type.name());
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

std::shared_ptr<const void> ResultStore::find(const Input& input, TimePoint now) const {
  const std::lock_guard lock(mutex_);
  const auto found = stored_.find(input.type);
  const bool usable = found != stored_.end() && (input.even_if_expired || now <= found->second.expires);
  return usable ? found->second.result : nullptr;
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
