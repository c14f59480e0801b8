#include "saddle.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
#include <utility>

#include "cost.hpp"

namespace deephinge::solve {
namespace {

using SparseMatrix = Eigen::SparseMatrix<double>;

/// The upper triangle of [I Aᵀ; A I].
SparseMatrix assemble(const Layout& layout, const Component& component) {
  const int variables = static_cast<int>(component.variables.size());
  const int size = variables + static_cast<int>(component.swept_rows());
  SparseMatrix matrix(size, size);
  std::vector<std::pair<int, double>> column;
  for (int i = 0; i < size; ++i) {
    column.assign(1, {i, 1.0});
    if (i >= variables) {
      for_terms(layout.terms(packed_row(component, i - variables)), [&](std::uint32_t k) {
        column.emplace_back(layout.columns[k] - component.variables.begin, layout.coefficients[k]);
      });
    }
    std::sort(column.begin(), column.end());
    matrix.startVec(i);
    for (const auto& [row, value] : column) matrix.insertBack(row, i) = value;
  }
  matrix.finalize();
  return matrix;
}

/// Walks the elimination tree, as the library would, but gives up before a factor that is too large is allocated.
double count_work(const SparseMatrix& upper) {
  const auto size = static_cast<std::size_t>(upper.cols());
  std::ptrdiff_t room = 4'000'000 + 4 * upper.nonZeros();
  std::vector<int> parents(size, -1);
  std::vector<int> visits(size);
  std::vector<int> counts(size);
  double work = 0;
  for (int k = 0; k < upper.cols(); ++k) {
    visits[k] = k;
    for (SparseMatrix::InnerIterator entry(upper, k); entry; ++entry) {
      for (int i = entry.index(); visits[i] != k; i = parents[i]) {
        if (parents[i] < 0) parents[i] = k;
        visits[i] = k;
        work += ++counts[i];
        --room;
      }
    }
    if (room < 0) return infinity;
  }
  return work;
}

}  // namespace

/// Of the symmetric [D Aᵀ; A −E], which needs no pivoting.
struct SaddleSystem::Factorisation {
  std::size_t variables = 0;
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  SparseMatrix upper;
  double work = 0;
  bool analysed = false;
  Eigen::SimplicialLDLT<SparseMatrix, Eigen::Upper, Eigen::NaturalOrdering<int>> ldlt;

  int place(std::size_t i) const { return order.indices()[static_cast<Eigen::Index>(i)]; }
  double sign(std::size_t i) const { return i < variables ? 1 : -1; }
};

SaddleSystem::SaddleSystem(const Layout& layout, const Component& component) : own_(std::make_unique<Factorisation>()) {
  const SparseMatrix matrix = assemble(layout, component);
  Eigen::PermutationMatrix<Eigen::Dynamic> inverse;
  Eigen::AMDOrdering<int>()(matrix.selfadjointView<Eigen::Upper>(), inverse);
  own_->variables = component.variables.size();
  own_->order = inverse.inverse();
  SparseMatrix lower(matrix.rows(), matrix.cols());
  lower.selfadjointView<Eigen::Lower>() = matrix.selfadjointView<Eigen::Upper>().twistedBy(own_->order);
  own_->upper = lower.transpose();  // This sorts each column, which puts its diagonal entry last.
  own_->work = count_work(own_->upper);
}

SaddleSystem::~SaddleSystem() = default;

double SaddleSystem::work() const { return own_->work; }

bool SaddleSystem::factor(std::span<const double> diagonal) {
  SparseMatrix& upper = own_->upper;
  for (std::size_t i = 0; i < diagonal.size(); ++i) {
    upper.valuePtr()[upper.outerIndexPtr()[own_->place(i) + 1] - 1] = own_->sign(i) * diagonal[i];
  }
  if (!std::exchange(own_->analysed, true)) own_->ldlt.analyzePattern(upper);
  own_->ldlt.factorize(upper);
  if (own_->ldlt.info() != Eigen::Success) return false;
  // Exact elimination only makes a pivot larger.
  const Eigen::VectorXd pivots = own_->ldlt.vectorD();
  for (std::size_t i = 0; i < diagonal.size(); ++i) {
    if (!(own_->sign(i) * pivots[own_->place(i)] > 0.25 * diagonal[i])) return false;
  }
  return true;
}

void SaddleSystem::solve(std::span<double> vector) const {
  Eigen::VectorXd right(vector.size());
  for (std::size_t i = 0; i < vector.size(); ++i) right[own_->place(i)] = own_->sign(i) * vector[i];
  const Eigen::VectorXd solution = own_->ldlt.solve(right);
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] = solution[own_->place(i)];
}

}  // namespace deephinge::solve
