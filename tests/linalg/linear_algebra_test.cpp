#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "linalg/band_form.hpp"
#include "linalg/products.hpp"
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

TEST(Blas, MultipliesRowMajorMatricesAndTheirTransposes) {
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

// OpenBLAS's own allocator gives two threads the same workspace within this many calls.
TEST(Blas, ThreadsAndForkedChildrenDoNotShareAWorkspace) {
  std::atomic<int> wrong = 0;
  const auto work = [&](std::uint64_t seed, int calls) {
    const Matrix a = random_matrix(12, 12, seed);
    Matrix expected(12, 12);
    Matrix product(12, 12);
    multiply_by_transpose(mapped(a), mapped(expected), 0);
    for (int i = 0; i < calls; ++i) {
      multiply_by_transpose(mapped(a), mapped(product), 0);
      if (product(0, 11) != expected(0, 11) || product(11, 11) != expected(11, 11)) ++wrong;
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) threads.emplace_back(work, t, 50'000);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(wrong, 0);

  work(8, 1);
  const pid_t child = fork();
  work(child == 0 ? 9 : 10, 1000);
  if (child == 0) _exit(wrong);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(wrong, 0);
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
