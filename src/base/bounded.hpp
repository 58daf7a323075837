#pragma once

#include <limits>

namespace shapejit {

/// The smooth bound of LinearModel. It is a polynomial, so it has the same bits everywhere.
template <class T>
class Bound {
 public:
  /// 0 means none.
  explicit Bound(double bound)
      : limit_(bound > 0 ? static_cast<T>(bound) : std::numeric_limits<T>::infinity()),
        bend_(bound > 0 ? static_cast<T>(1 / (3 * bound * bound)) : 0) {}

  [[gnu::always_inline]] T operator()(T z) const {
    const T above = z > -limit_ ? z : -limit_;
    const T t = above < limit_ ? above : limit_;
    return t - bend_ * t * t * t;
  }

 private:
  T limit_;
  T bend_;
};

}  // namespace shapejit
