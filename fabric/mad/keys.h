#pragma once

#include "fabric/mad/mad_class.h"

namespace ibscope {

// A management key. It converts to nothing and has no formatter, so code that would log or export it does not
// compile. The default is 0, which a fabric without keys accepts.
class Key {
 public:
  Key() = default;
  explicit Key(uint64_t secret) : secret_(secret) {}

  // Only for the encoder, and for the libraries that send SMPs for a walk.
  uint64_t reveal_for_sending() const { return secret_; }

  bool operator==(const Key&) const = default;

 private:
  uint64_t secret_ = 0;
};

// The keys that the operator gave: one for each class, for the whole fabric.
class KeyStore {
 public:
  void set(MadClass mad_class, Key key) { keys_[mad_class] = key; }
  Key find(MadClass mad_class) const { return keys_[mad_class]; }

 private:
  ByMadClass<Key> keys_;
};

}  // namespace ibscope
