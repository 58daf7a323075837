#include <cstring>

#include "linalg/band_form.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/integer_gram.hpp"
#include "linalg/loops.hpp"
#include "linalg/products.hpp"
#include "linalg/rounded_rows.hpp"
#include "support/problems.hpp"

namespace shapejit::linalg {
namespace {

Matrix random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed = 0) {
  Random random(seed);
  Matrix matrix(rows, columns);
  for (double& value : matrix.values()) value = random.uniform() - 0.5;
  return matrix;
}

Matrix times_own_transpose(const Matrix& a) {
  Matrix product(a.rows(), a.rows());
  multiply(mapped(a), mapped(a).transpose(), mapped(product));
  return product;
}

TEST(Products, MultipliesRowMajorMatricesAndTheirTransposes) {
  const double values[] = {1, 2, 3, 4, 5, 6};
  const In<double> a = mapped(values, 2, 3);
  Matrix small(2, 2);
  multiply(a, a.transpose(), mapped(small));
  EXPECT_THAT(std::vector(small.values().begin(), small.values().end()),
              testing::ElementsAre(14, 32, 32, 77));
  multiply(a.leftCols(2).transpose(), a.middleCols(1, 2), mapped(small), 2, -1);
  EXPECT_THAT(std::vector(small.values().begin(), small.values().end()),
              testing::ElementsAre(30, 22, 26, -5));
}

std::vector<const Loops*> runnable_loops() {
  std::vector all{&baseline_loops};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) all.push_back(&avx2_loops);
  if (__builtin_cpu_supports("avx512vl")) all.push_back(&avx512_loops);
  if (__builtin_cpu_supports("avx512vnni")) all.push_back(&vnni_loops);
#endif
  return all;
}

TEST(Products, EveryInstructionSetAgreesWithEigenAndTheFusedOnesBitForBit) {
  for (const auto [rows, depth, columns] :
       {std::array<Index, 3>{1, 1, 1}, {3, 40, 413}, {15, 300, 7}, {47, 513, 215}}) {
    for (const int transposed : {0, 1, 2, 3}) {
      const Matrix left = random_matrix(rows, depth, 1);
      const Matrix right = random_matrix(depth, columns, 2);
      const auto view = [](const Matrix& m, bool flip) {
        return flip ? Factor<double>(mapped(m.values().data(), m.columns(), m.rows()).transpose())
                    : Factor<double>(mapped(m));
      };
      const Factor<double> a = view(left, (transposed & 1) != 0);
      const Factor<double> b = view(right, (transposed & 2) != 0);
      const Mat<double> expected = (2 * a.lazyProduct(b)).array() + 0.5;
      Mat<double> fused;
      for (const Loops* loops : runnable_loops()) {
        Mat<double> result = Mat<double>::Ones(rows, columns);
        Mat<double> scratch(std::min(depth, block_depth), std::min(columns, block_width) + 64);
        loops->multiply64({{a.data(), a.rowStride(), a.colStride()},
                           {b.data(), b.rowStride(), b.colStride()},
                           result.data(),
                           columns,
                           rows,
                           columns,
                           depth,
                           2,
                           0.5,
                           false,
                           scratch.data()});
        EXPECT_LT((result - expected).cwiseAbs().maxCoeff(), 1e-12);
        EXPECT_TRUE(fused.size() == 0 || fused == result);
        if (loops != &baseline_loops) fused = result;
      }
    }
  }
}

/// Whole numbers, so that every order of a sum gives the same result.
template <class T>
Mat<T> small_integers(Index rows, Index columns, std::uint64_t seed) {
  const Matrix values = random_matrix(rows, columns, seed);
  return (100 * mapped(values)).array().round().cast<T>();
}

template <class Stored>
void expect_thin_products(void (*Loops::*combine)(const ThinProduct<Stored>&),
                          void (*Loops::*project)(const ThinProduct<Stored>&)) {
  for (const auto [count, rows, columns] :
       {std::array<Index, 3>{1, 1, 1}, {2, 8, 16}, {5, 19, 45}, {17, 35, 203}}) {
    const Mat<Stored> large = small_integers<Stored>(rows, columns, 1);
    for (const bool projects : {false, true}) {
      const Mat<float> factor = projects ? Mat<float>(large.template cast<float>().transpose())
                                         : Mat<float>(large.template cast<float>());
      const auto product = [&](const Loops* loops, const Mat<float>& few) {
        Mat<float> result = Mat<float>::Ones(count, factor.cols());
        (loops->*(projects ? project : combine))({few.data(), few.cols(), count, large.data(),
                                                  columns, rows, columns, result.data(),
                                                  result.cols()});
        return result;
      };
      const Mat<float> few = small_integers<float>(count, factor.rows(), 2);
      const Mat<float> expected = few.lazyProduct(factor).array() + 1;
      for (const Loops* loops : runnable_loops()) {
        EXPECT_EQ(product(loops, few), expected);
        if (loops != &baseline_loops) {
          EXPECT_EQ(product(loops, few / 7), product(runnable_loops().back(), few / 7));
        }
      }
    }
  }
}

TEST(Products, ThinOnesAreRightAndTheFusedOnesAgreeBitForBit) {
  expect_thin_products<float>(&Loops::combine32, &Loops::project32);
  expect_thin_products<std::int16_t>(&Loops::combine16, &Loops::project16);
}

TEST(Products, ThinOnesScaleAndKeepAcrossStrips) {
  const Mat<float> wide = small_integers<float>(9, 2'500, 1);
  const Mat<float> few = small_integers<float>(9, 4, 2);
  Mat<float> combined = Mat<float>::Ones(4, 2'500);
  multiply(few.transpose(), wide, combined, -2, 3);
  EXPECT_EQ(combined, Mat<float>(3 - 2 * few.transpose().lazyProduct(wide).array()));
  const Mat<float> signs = combined.array().sign();
  Mat<float> projected = Mat<float>::Constant(4, 9, NAN);
  multiply(signs, wide.transpose(), projected);
  EXPECT_EQ(projected, Mat<float>(signs.lazyProduct(wide.transpose())));
}

TEST(Products, EveryInstructionSetMultipliesIntegerPanels) {
  constexpr Index pairs = 5;
  Random random(1);
  std::vector<std::int16_t> values(3 * integer_rows * 2 * pairs);
  for (std::int16_t& value : values)
    value = static_cast<std::int16_t>(random.below(20'001)) - 10'000;
  std::vector<std::int32_t> panels(values.size() / 2);
  std::memcpy(panels.data(), values.data(), 2 * values.size());
  const auto at = [&](Index row, Index j) {
    return values[((row / 16 * pairs + j / 2) * 16 + row % 16) * 2 + j % 2];
  };
  std::vector<std::int32_t> expected(2 * integer_rows * integer_rows);
  for (Index i = 0; i < std::ssize(expected); ++i) {
    for (Index j = 0; j < 2 * pairs; ++j) expected[i] += at(i / 32, j) * at(16 + i % 32, j);
  }
  for (const Loops* loops : runnable_loops()) {
    std::vector<std::int32_t> products(expected.size());
    loops->multiply_panels(panels.data(), &panels[integer_rows * pairs], pairs, products.data());
    EXPECT_EQ(products, expected);
  }
}

TEST(Products, IntegerGramIsNearTheTrueOneWhateverARowsSize) {
  const RunOptions run{.threads = 3};
  Matrix a = random_matrix(70, 4'500);
  mapped(a).row(3) *= 1e6;
  mapped(a).row(4).setZero();
  mapped(a).row(5).setConstant(9);
  a(6, 7) = 1e4;
  Mat<double> gram = Mat<double>::Zero(70, 70);
  const auto read = [&](Index row, Index first, std::span<float> values) {
    std::copy_n(&a(row, first), values.size(), values.begin());
  };
  add_integer_gram({run, "test"}, read, 4'500, gram);
  const Matrix expected = times_own_transpose(a);
  for (Index i = 0; i < 70; ++i) {
    for (Index j = i; j < 70; ++j)
      ASSERT_NEAR(gram(i, j), expected(i, j), 5e-4 * std::sqrt(expected(i, i) * expected(j, j)));
  }
  const RunOptions alone{.threads = 1};
  Mat<double> again = Mat<double>::Zero(70, 70);
  add_integer_gram({alone, "test"}, read, 4'500, again);
  EXPECT_TRUE(again == gram);
}

/// The first rows are at the limits, where sums come closest to leaving 32 bits.
Mat<std::int16_t> extreme_levels(Index rows, Index columns) {
  const Matrix values = random_matrix(rows, columns, 1);
  Mat<std::int16_t> levels = (mapped(values) * 2 * greatest_large_level).cast<std::int16_t>();
  levels.topRows(rows / 2).setConstant(greatest_large_level);
  return levels;
}

TEST(RoundedProducts, AreThoseOfTheRoundedRowsOnEveryInstructionSet) {
  for (const auto [count, rows, columns] :
       {std::array<Index, 3>{1, 1, 1}, {3, 67, 45}, {4, 6, 1024}, {7, 35, 2101}}) {
    const Mat<std::int16_t> large = extreme_levels(rows, columns);
    const Matrix given = random_matrix(count, columns + rows);
    Mat<float> both = mapped(given).cast<float>();
    both.row(0).setOnes();
    const Mat<double> before = both.cast<double>();
    const RoundedRows directions = RoundedRows::of(both.leftCols(columns));
    const RoundedCoefficients coefficients(both.rightCols(rows));
    const Mat<double> after = both.cast<double>();
    EXPECT_LT((after - before).norm(), 2e-3 * before.norm());

    const Mat<double> wide = large.cast<double>();
    const auto expect_product = [](const Mat<float>& found, const Factor<double>& a,
                                   const Factor<double>& b) {
      Mat<double> rest = found.cast<double>();
      multiply(a, b, rest, -1, 1);
      EXPECT_LT(rest.norm(), 1e-6 * found.norm());
    };
    Mat<float> projected = Mat<float>::Zero(count, rows);
    directions.add_projections(Levels(large), projected);
    expect_product(projected, after.leftCols(columns), wide.transpose());
    Mat<float> combined = Mat<float>::Zero(count, columns);
    coefficients.add_combinations(Levels(large), combined);
    expect_product(combined, after.rightCols(rows), wide);

    // Steps that are powers of two leave nothing to fusing, so all sets give the same bits.
    const auto levels = directions.levels.all();
    const std::vector<float> steps(count * 3, 0.25F);
    const Mat<std::int16_t> small = extreme_levels(count, 96) / 8;
    Mat<float> first;
    for (const Loops* loops : runnable_loops()) {
      Mat<float> result = Mat<float>::Ones(count, rows + columns);
      loops->project_rounded({levels.data(), levels.rowStride(), count, steps.data(), large.data(),
                              columns, rows, columns, result.data(), result.cols()});
      loops->combine_rounded({small.data(), small.cols(), count, steps.data(), large.data(),
                              columns, rows, columns, &result(0, rows), result.cols()});
      if (first.size() == 0) first = result;
      EXPECT_TRUE(result == first);
    }
  }
}

TEST(RoundedProducts, OfPairedRowsAreThoseOfTheirLevelsOnEveryInstructionSet) {
  for (const auto [count, rows, columns] :
       {std::array<Index, 3>{1, 1, 1}, {3, 67, 45}, {4, 6, 1024}, {7, 35, 2101}}) {
    const Mat<std::int16_t> given = extreme_levels(rows, columns)
                                        .cwiseMin(greatest_paired_level)
                                        .cwiseMax(-greatest_paired_level);
    Mat<std::int16_t> memory((rows + 1) / 2, columns);
    for (Index i = 0; i < rows; i += 2)
      pair_rows(&given(i, 0), &given(std::min(i + 1, rows - 1), 0), columns, &memory(i / 2, 0));
    Mat<std::int16_t> room;
    const Mat<std::int16_t> plain =
        Levels(memory, rows, Packing::paired).plain(0, 0, rows, columns, room);
    EXPECT_LE((plain - given).cwiseAbs().maxCoeff(), paired_step / 2);

    Mat<std::int16_t> few = Mat<std::int16_t>::Zero(count, 2200 + 96);
    few.leftCols(columns) = extreme_levels(count, columns) / 64;
    few.middleCols(2200, rows) = extreme_levels(count, rows) / 8;
    const std::vector<float> steps(count * 3, 0.25F);
    for (const Loops* loops : runnable_loops()) {
      const auto products = [&](const Mat<std::int16_t>& large, auto project, auto combine) {
        Mat<float> result = Mat<float>::Ones(count, rows + columns);
        project({few.data(), few.cols(), count, steps.data(), large.data(), columns, rows, columns,
                 result.data(), result.cols()});
        combine({&few(0, 2200), few.cols(), count, steps.data(), large.data(), columns, rows,
                 columns, &result(0, rows), result.cols()});
        return result;
      };
      EXPECT_TRUE(products(memory, loops->project_paired, loops->combine_paired) ==
                  products(plain, loops->project_rounded, loops->combine_rounded));
    }
  }
}

TEST(Factorizations, InvertTheFactorAtEverySizeOfBlock) {
  const RunOptions run{.threads = 2};
  for (const Index size : {1, 24, 25, 193, 250, 800}) {
    const Matrix gram = times_own_transpose(random_matrix(size, size + 9));
    Mat<double> factor = mapped(gram);
    ASSERT_TRUE(invert_factor({run, "test"}, factor));
    Mat<double> halfway(size, size);
    Mat<double> rest = Mat<double>::Identity(size, size);
    multiply(factor, mapped(gram), halfway);
    multiply(halfway, factor.transpose(), rest, 1, -1);
    EXPECT_LT(rest.cwiseAbs().maxCoeff(), 1e-9) << size;
    Mat<float> narrow = mapped(gram).cast<float>();
    ASSERT_TRUE(invert_factor({run, "test"}, narrow));
    EXPECT_LT((narrow.cast<double>() - factor).norm(), 1e-2 * factor.norm()) << size;
    factor = -mapped(gram);
    EXPECT_FALSE(invert_factor({run, "test"}, factor));
  }
}

TEST(Products, GramMatrixIsRightAcrossTilesSlabsAndRounds) {
  const RunOptions run{.threads = 3};
  for (const auto& [rows, columns] : {std::pair{1, 1}, {7, 40'000}, {530, 50}, {515, 12'500}}) {
    const Matrix a = random_matrix(rows, columns);
    const Matrix expected = times_own_transpose(a);
    Mat<double> gram = gram_matrix({run, "test"}, mapped(a));
    for (Index i = 0; i < gram.rows(); ++i) {
      ASSERT_LT(test::largest_difference(std::span(&gram(i, i), gram.cols() - i),
                                         expected.row(i).subspan(i)),
                1e-9);
    }
  }
}

TEST(BandForm, SolvesShiftedSystemsOfEverySize) {
  const RunOptions run{.threads = 2};
  const Stage stage(run, "test");
  for (const std::size_t size : {1, 2, 8, 9, 10, 11, 16, 17, 18, 127, 129, 260, 400, 531}) {
    const Matrix a = random_matrix(size, size / 2 + 1);
    const BandForm form(stage, gram_matrix(stage, mapped(a)));
    const Matrix sides = random_matrix(size, 37, 1);
    Matrix solved = sides;
    form.solve(stage, form.factorize(0.25).value(), mapped(solved));

    Matrix back = solved;
    const Matrix gram = times_own_transpose(a);
    multiply(mapped(gram), mapped(solved), mapped(back), 1, 0.25);
    EXPECT_LT(test::largest_difference(back.values(), sides.values()), 1e-11) << size;
    EXPECT_FALSE(form.factorize(-1).has_value());
  }
}

}  // namespace
}  // namespace shapejit::linalg
