// Scorers that read each restaurant's profile: a short dense row, such as its LSI coordinates.
#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "maitre/plugin.h"
#include "plugins/algebra/kernel.h"
#include "plugins/scorers/biases.h"
#include "plugins/scorers/kernels.h"
#include "plugins/scorers/scorers.h"

namespace maitre::plugins {
namespace {

using Vector = Eigen::VectorXf;

class Profiles {
 public:
  explicit Profiles(const sdk::Call& call) : call_(call), block_(call.blocks().front()) {
    if (call.blocks().size() != 1 || block_.starts != nullptr) {
      throw std::invalid_argument("it takes one dense block, such as words > tfidf > lsi > unit");
    }
  }

  const MaitreBlock& block() const { return block_; }
  Eigen::Index width() const { return block_.columns; }

  Eigen::Map<const Vector> Of(uint32_t restaurant) const {
    return {sdk::RowOf(block_, restaurant).values, width()};
  }

  float Along(const float* direction, uint32_t restaurant) const {
    return Dot(direction, Of(restaurant).data(), width());
  }

  // Writes one signal: the dot product of each candidate's profile with `direction`.
  void Project(const Vector& direction, float* out) const {
    for (size_t i = 0; i < call_.candidate_count(); ++i)
      out[i] = Along(direction.data(), call_.candidate(i));
  }

 private:
  const sdk::Call& call_;
  const MaitreBlock& block_;
};

// Below this many rows, a call to BLAS costs more than their dot products.
constexpr Eigen::Index kFewRows = 16;

// Ridge regression through the origin, solved on the smaller side of `rows`.
Vector Regress(const Matrix& rows, const Vector& targets, float lambda) {
  const bool wide = rows.rows() < rows.cols();
  const Eigen::Index size = std::min(rows.rows(), rows.cols());
  Eigen::MatrixXf system = lambda * Eigen::MatrixXf::Identity(size, size);
  if (!wide) {
    system.noalias() += rows.transpose() * rows;
  } else if (size >= kFewRows) {
    system.noalias() += rows * rows.transpose();
  } else {
    for (Eigen::Index i = 0; i < size; ++i) {
      for (Eigen::Index j = 0; j <= i; ++j)
        system(i, j) += Dot(rows.row(i).data(), rows.row(j).data(), rows.cols());
    }
  }
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXf>> factor(system);  // Reads the lower half.
  if (wide) return rows.transpose() * Vector(factor.solve(targets));
  return factor.solve(Vector(rows.transpose() * targets));
}

class ProfileRidge : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "profile_ridge",
        .kind = MAITRE_SCORER,
        .help =
            "Predicts from a restaurant's features whether the user will rate it higher than "
            "others do, by a ridge regression on their ratings. Another signal does the same for "
            "all regular reviewers together.",
        .parameters = Biases::Parameters(
            {sdk::Number("lambda", "3", 1e-3, 1e9,
                         "The L2 penalty of the regression for one user."),
             sdk::Number("regulars_lambda", "30", 1e-3, 1e9,
                         "The L2 penalty of the regression for regular reviewers."),
             sdk::Integer("regular", "5", 1, 1e6,
                          "The number of ratings that makes a user a regular reviewer.")}),
        .abilities = MAITRE_NEEDS_FEATURES,
    };
  }

  explicit ProfileRidge(const sdk::Settings& settings)
      : biases_(settings),
        lambda_(settings.Number("lambda")),
        regulars_lambda_(settings.Number("regulars_lambda")),
        regular_(settings.Integer("regular")) {}

  void Fit(const sdk::Call& call) override {
    const Profiles profiles(call);
    const uint32_t count = call.restaurant_count();
    biases_.Fit(call.ratings(), count);
    Vector visits = Vector::Zero(count);
    Vector sums = Vector::Zero(count);
    ForUsers(call.ratings(), [&](Ratings history) {
      if (history.size() < regular_) return;
      const std::vector<float> residuals = biases_.Residuals(history);
      for (size_t i = 0; i < history.size(); ++i) {
        visits[history[i].restaurant] += 1;
        sums[history[i].restaurant] += residuals[i];
      }
    });
    // A restaurant's ratings share its profile, so they merge into one weighted row.
    Matrix rows(count, profiles.width());
    for (uint32_t i = 0; i < count; ++i) rows.row(i) = std::sqrt(visits[i]) * profiles.Of(i);
    const Vector taste =
        Regress(rows, sums.cwiseQuotient(visits.cwiseMax(1).cwiseSqrt()), regulars_lambda_);
    regulars_taste_.assign(taste.begin(), taste.end());
    for (uint32_t i = 0; i < count; ++i)
      regulars_scores_.push_back(profiles.Along(taste.data(), i));
  }

  void Apply(const sdk::Call& call) const override {
    const Profiles profiles(call);
    const size_t count = call.candidate_count();
    float* out = call.WriteDense(2, count).data();
    WriteSignal(call, regulars_scores_, out, [&](uint32_t restaurant) {
      return profiles.Along(regulars_taste_.data(), restaurant);
    });
    const Ratings history = call.ratings();
    if (history.empty()) return;
    Matrix rows(history.size(), profiles.width());
    for (size_t i = 0; i < history.size(); ++i) rows.row(i) = profiles.Of(history[i].restaurant);
    const std::vector<float> residuals = biases_.Residuals(history);
    profiles.Project(
        Regress(rows, Eigen::Map<const Vector>(residuals.data(), residuals.size()), lambda_),
        out + count);
  }

  void Transfer(sdk::State& state) override { state(biases_, regulars_taste_, regulars_scores_); }
  std::string ColumnName(uint32_t signal) const override {
    return signal == 0 ? "regulars' taste" : "own taste";
  }

 private:
  Biases biases_;
  float lambda_;
  float regulars_lambda_;
  size_t regular_;
  std::vector<float> regulars_taste_;
  std::vector<float> regulars_scores_;  // Of the restaurants known in training.
};

class Similar : public sdk::Component {
 public:
  static sdk::Description Describe() {
    return {
        .name = "similar",
        .kind = MAITRE_SCORER,
        .help =
            "Scores how similar a restaurant's features are to those of the restaurants that the "
            "user rated well.",
        .abilities = MAITRE_NEEDS_FEATURES,
        .state_version = 2,
    };
  }

  void Fit(const sdk::Call& call) override { coarse_ = CoarseRows(Profiles(call).block()); }

  void Apply(const sdk::Call& call) const override {
    const Profiles profiles(call);
    Vector centre = Vector::Zero(profiles.width());
    for (const MaitreRating& rating : call.ratings())
      centre += Pull(rating.stars) * profiles.Of(rating.restaurant);
    centre.normalize();
    coarse_.Project(call, profiles.block(), centre.data(),
                    call.WriteDense(1, call.candidate_count()).data());
  }

  void Transfer(sdk::State& state) override { state(coarse_); }

 private:
  CoarseRows coarse_;
};

}  // namespace

const MaitreComponent* ProfileRidgeComponent() { return sdk::Export<ProfileRidge>(); }
const MaitreComponent* SimilarComponent() { return sdk::Export<Similar>(); }

}  // namespace maitre::plugins
