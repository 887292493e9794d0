#include "semcortex/voxelwise/publishing.hpp"

#include <cmath>

#include "semcortex/stats/multiple_tests.hpp"

namespace semcortex::voxelwise {
namespace {

using Values = Eigen::ArrayXd;
using Flags = Eigen::ArrayX<bool>;

double mean_of_known(const Values& values) {
  return values.isFinite().select(values, 0.0).sum() / static_cast<double>(values.isFinite().count());
}

double largest_known(const Values& values) { return values.maxCoeff<Eigen::PropagateNumbers>(); }

double median_of_known(const Values& values) {
  std::vector<double> known;
  std::ranges::copy_if(values, std::back_inserter(known), [](double value) { return std::isfinite(value); });
  std::ranges::nth_element(known, known.begin() + std::ssize(known) / 2);
  return known.empty() ? not_a_number : known[known.size() / 2];
}

class Publisher {
 public:
  Publisher(job::Result& result, const Experiment& experiment, const FitSettings& settings)
      : result_(result), file_(result.hdf5()), experiment_(experiment), settings_(settings) {}

  void publish(const std::vector<double>& grid, const std::optional<VectorF>& nested_r) {
    store_experiment(experiment_, file_);
    file_.write("fold_onsets", encoding::first_rows_of(settings_.folds_of(experiment_.training.runs)));
    if (!grid.empty()) file_.write("penalties", grid);
    if (nested_r) file_.write("cv_r_nested", *nested_r);
    if (file_.has("p")) file_.write("q", VectorF(stats::fdr_q(values_of(column("p"))).cast<float>()));
    label_and_map();
    describe_voxels();
    describe_cv_r();
    if (file_.has("r")) describe_test();
    describe_penalties();
    if (file_.has("space_r2")) describe_spaces();
  }

 private:
  [[nodiscard]] Values column(const std::string& name) const { return file_.read_matrix(name); }

  void label_and_map() {
    for (const char* name : {"penalty", "cv_r", "cv_r_nested", "r", "p", "q", "r_ceiling", "r_corrected"}) {
      if (!file_.has(name)) continue;
      file_.label_axes(name, "voxel");
      experiment_.layout.write_map(result_, name, column(name).cast<float>());
    }
    for (const auto& [name, axes] : {std::pair{"weights", "voxel, delay, feature"},
                                     {"nuisance_weights", "voxel, delay, nuisance feature"},
                                     {"penalty_scores", "voxel, penalty"},
                                     {"space_penalty", "voxel, space"},
                                     {"space_r2", "voxel, modelled space"},
                                     {"space_share", "voxel, modelled space"}})
      if (file_.has(name)) file_.label_axes(name, axes);
  }

  void describe_voxels() {
    const Index fitted = column("penalty").isFinite().count();
    if (fitted == 0) throw InputError("every voxel is constant or not finite in some training run");
    const Index excluded = experiment_.voxels() - fitted;
    result_.summary().update({{"voxels", experiment_.voxels()},
                              {"fitted_voxels", fitted},
                              {"excluded_voxels", excluded},
                              {"confounds_removed", !experiment_.training.confounds.empty()},
                              {"delays", experiment_.delays}});
    if (excluded > 0)
      result_.finding(fmt::format("{} of {} voxels are constant or not finite in some run, and are NaN.",
                                  excluded, experiment_.voxels()));
  }

  void describe_cv_r() {
    const Values cv_r = column("cv_r");
    result_.summary().update({{"mean_cv_r", mean_of_known(cv_r)},
                              {"max_cv_r", largest_known(cv_r)},
                              {"cv_r_is_inflated", settings_.chooses()}});
    if (settings_.chooses())
      file_.set_attribute("cv_r", "caution",
                          "Inflated: the same folds chose the penalties. See r or cv_r_nested.");
    if (file_.has("cv_r_nested")) {
      const Values nested = column("cv_r_nested");
      result_.summary()["mean_cv_r_nested"] = mean_of_known(nested);
      result_.finding(fmt::format("Nested cross-validated r: mean {:.4f}, best {:.4f}.",
                                  mean_of_known(nested), largest_known(nested)));
    } else if (!file_.has("r")) {
      result_.finding(fmt::format("Cross-validated r: mean {:.4f}, best {:.4f}.", mean_of_known(cv_r),
                                  largest_known(cv_r)));
      if (settings_.chooses())
        result_.finding(
            "cv_r is inflated, because the same folds chose the penalties. For an estimate to report, "
            "add --nested or give test data.");
    }
  }

  void describe_test() {
    const Values r = column("r");
    const Index significant = (column("q") < 0.05).count();
    result_.summary().update({{"tested_voxels", r.isFinite().count()},
                              {"mean_r", mean_of_known(r)},
                              {"max_r", largest_known(r)},
                              {"voxels_p_below_05", (column("p") < 0.05).count()},
                              {"voxels_q_below_05", significant},
                              {"test_repeats", experiment_.test_repeats.size()},
                              {"voxels_with_ceiling", column("r_corrected").isFinite().count()},
                              {"mean_r_corrected", mean_of_known(column("r_corrected"))}});
    result_.finding(
        fmt::format("Held-out r: mean {:.4f}, best {:.4f}; {} of {} voxels are predicted at q < .05.",
                    mean_of_known(r), largest_known(r), significant, r.isFinite().count()));
  }

  void describe_penalties() {
    const Values penalty = column("penalty");
    const Flags good = well_predicted(file_, experiment_.samples());
    result_.summary().update(
        {{"median_penalty", median_of_known(penalty)}, {"well_predicted_voxels", good.count()}});
    if (settings_.penalties.size() < 2) return;
    const auto [smallest, largest] = std::ranges::minmax(settings_.penalties);
    for (const auto& [edge, value] : {std::pair{"smallest", smallest}, {"largest", largest}}) {
      const double share =
          static_cast<double>((good && penalty == value).count()) / static_cast<double>(good.count());
      result_.summary()[fmt::format("share_at_{}_penalty", edge)] = share;
      if (share > 0.1)
        result_.finding(
            fmt::format("{:.0f}% of the well-predicted voxels chose the {} penalty, {:g}. Widen --penalties.",
                        100 * share, edge, value));
    }
  }

  void describe_spaces() {
    const Matrix split = file_.read_matrix("space_r2");
    const Matrix share = file_.read_matrix("space_share");
    const Flags good = well_predicted(file_, experiment_.samples());
    const double whole = mean_of_known(good.select(split.rowwise().sum().array(), not_a_number));
    std::vector<std::string> names;
    for (const encoding::FeatureSpace& space : experiment_.spaces) {
      if (space.nuisance) continue;
      const Index index = std::ssize(names);
      names.push_back(space.name);
      experiment_.layout.write_map(result_, space.name + "_r2", split.col(index).cast<float>());
      experiment_.layout.write_map(result_, space.name + "_share", share.col(index).cast<float>());
      const double part = mean_of_known(good.select(split.col(index).array(), not_a_number));
      result_.summary()["spaces"][space.name] = {
          {"mean_r2", mean_of_known(split.col(index))},
          {"share_in_well_predicted", whole > 0 ? part / whole : not_a_number}};
    }
    file_.write("modelled_spaces", names);
  }

  job::Result& result_;
  io::Hdf5File& file_;
  const Experiment& experiment_;
  const FitSettings& settings_;
};

}  // namespace

Eigen::ArrayX<bool> well_predicted(const io::Hdf5File& file, Index samples) {
  if (file.has("q")) return Values(file.read_matrix("q")) < 0.05;
  return Values(file.read_matrix("cv_r")) > std::max(0.1, 3 / std::sqrt(static_cast<double>(samples)));
}

void publish_fit(job::Result& result, const Experiment& experiment, const FitSettings& settings,
                 const std::vector<double>& grid, const std::optional<VectorF>& nested_r) {
  Publisher(result, experiment, settings).publish(grid, nested_r);
}

}  // namespace semcortex::voxelwise
