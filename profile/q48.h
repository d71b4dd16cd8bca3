// Q48.16 fixed point, in which every probability, threshold and modelled cost
// is worked out, so that all machines make the same predictions.

#ifndef FORTHSIGHT_PROFILE_Q48_H_
#define FORTHSIGHT_PROFILE_Q48_H_

#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

namespace forthsight::profile {

// For intermediate products.
using Wide = __uint128_t;

// Never negative. A result that does not fit becomes the greatest value.
class Q48 {
 public:
  static constexpr int kFractionBits = 16;
  static constexpr uint64_t kRawOne = uint64_t{1} << kFractionBits;

  constexpr Q48() = default;

  static constexpr Q48 FromRaw(Wide raw) {
    return Q48(raw > kRawMost ? kRawMost : static_cast<uint64_t>(raw));
  }
  static constexpr Q48 One() { return Q48(kRawOne); }
  static constexpr Q48 FromInteger(Wide whole) {
    return FromRaw(whole << kFractionBits);
  }
  // Rounded to the nearest.
  static constexpr Q48 FromHundredths(uint64_t hundredths) {
    return FromRaw(((Wide{hundredths} << kFractionBits) + 50) / 100);
  }
  // Rounded to the nearest. A negative number or a NaN gives 0.
  static Q48 FromDouble(double value) {
    if (!(value > 0)) return Q48();
    if (value >= 0x1p48) return Q48(kRawMost);
    return Q48(static_cast<uint64_t>(std::round(value * kRawOne)));
  }
  // Rounded down. 0 if `whole` is 0.
  static constexpr Q48 Ratio(uint64_t part, uint64_t whole) {
    return whole == 0 ? Q48() : FromRaw((Wide{part} << kFractionBits) / whole);
  }

  constexpr uint64_t raw() const { return raw_; }
  constexpr double ToDouble() const {
    return static_cast<double>(raw_) / kRawOne;
  }

  // Rounded down.
  friend constexpr Q48 operator*(Q48 a, Q48 b) {
    return FromRaw((Wide{a.raw_} * b.raw_) >> kFractionBits);
  }
  friend constexpr auto operator<=>(Q48, Q48) = default;

 private:
  static constexpr uint64_t kRawMost = std::numeric_limits<uint64_t>::max();

  explicit constexpr Q48(uint64_t raw) : raw_(raw) {}

  uint64_t raw_ = 0;
};

}  // namespace forthsight::profile

#endif  // FORTHSIGHT_PROFILE_Q48_H_
