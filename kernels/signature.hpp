#pragma once

#include <compare>
#include <cstddef>
#include <string>

namespace shapejit::kernels {

/// Every sum runs over this many interleaved partial sums: see reference.hpp.
inline constexpr std::size_t partial_sums = 4;

/// Longer shapelets loop over their terms, which bounds compile time and the number of kernels.
inline constexpr std::size_t max_unrolled_length = 16;

/// The routines that are compiled together. abi.hpp says what each does.
enum class Family {
  direct,    ///< normalize, profile, scan
  refine,    ///< refine_*, lay_out_*
  screen16,  ///< normalize*, sum_windows, choose_*, estimate_*, sift*; for float32 also tally
  screen32,  ///< The same on a 32-bit grid, without envelopes or rough windows.
  pool8,     ///< normalize, pool, trace: the pooled model's normalized shapelets
  pool16,    ///< sum_windows, pool, trace: its raw ones
};
inline constexpr unsigned family_count = 6;

/// What a kernel computes. Dilation, channel count and series length are run-time arguments.
struct Signature {
  Family family = Family::direct;
  bool float32 = false;
  /// The terms that are written out. If `looped`, they follow a loop over whole groups of four.
  unsigned unrolled = 0;
  bool looped = false;
  /// Shapelets have a list of channels. Otherwise they use channel 0.
  bool multivariate = false;

  static Signature of(Family family, bool float32, std::size_t length, bool multivariate);

  /// Such as "screen16-f64-L11-univariate" or "direct-f32-L4n+2-multivariate".
  std::string name() const;

  /// A number below signature_count. It names the signature within one build of the library.
  unsigned id() const;
  static Signature with_id(unsigned id);

  auto operator<=>(const Signature&) const = default;
};

inline constexpr unsigned signature_count = family_count * 8 * (max_unrolled_length + 1);

}  // namespace shapejit::kernels
