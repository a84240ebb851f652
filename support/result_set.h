#pragma once

#include <map>
#include <memory>
#include <typeindex>

namespace ibscope {

// Immutable values that are found by their type, at most one of each.
class ResultSet {
 public:
  using Values = std::map<std::type_index, std::shared_ptr<const void>>;

  ResultSet() = default;
  template <typename... T>
  explicit ResultSet(std::shared_ptr<T>... values) : values_{{typeid(T), std::move(values)}...} {}

  void put(std::type_index type, std::shared_ptr<const void> value) { values_[type] = std::move(value); }
  template <typename T>
  void put(std::shared_ptr<T> value) {
    put(typeid(T), std::move(value));
  }

  // Returns null if the set has no value of that type.
  template <typename T>
  std::shared_ptr<const T> find() const {
    const auto found = values_.find(typeid(T));
    return found == values_.end() ? nullptr : std::static_pointer_cast<const T>(found->second);
  }
  const Values& values() const { return values_; }

 private:
  Values values_;
};

}  // namespace ibscope
