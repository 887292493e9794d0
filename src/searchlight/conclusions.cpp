#include "semcortex/searchlight/conclusions.hpp"

#include <utility>

#include "searchlight/cluster_table.hpp"
#include "searchlight/stored_maps.hpp"
#include "semcortex/rsa/map_findings.hpp"

namespace semcortex::searchlight {
namespace {

using Maps = rsa::SearchlightMaps;

constexpr std::array named_maps{std::pair{"rho", &Maps::rho},
                                std::pair{"z", &Maps::z},
                                std::pair{"t", &Maps::t},
                                std::pair{"p", &Maps::p},
                                std::pair{"q", &Maps::q},
                                std::pair{"p_fwe", &Maps::p_fwe},
                                std::pair{"p_cluster", &Maps::p_cluster},
                                std::pair{"p_cluster_size", &Maps::p_cluster_size},
                                std::pair{"tfce", &Maps::tfce},
                                std::pair{"p_tfce", &Maps::p_tfce}};

const Vector& corrected_p(const Maps& maps, Correction correction) {
  return *std::array{&maps.q, &maps.p_fwe, &maps.p_cluster, &maps.p_tfce}[std::to_underlying(correction)];
}

class Conclusions {
 public:
  explicit Conclusions(job::Result& result)
      : result_(result),
        file_(result.hdf5()),
        criteria_(Criteria::stored_in(result.summary())),
        space_(Space::stored_in(file_)),
        adjacency_(space_.adjacency(criteria_.connectivity)),
        table_(space_, adjacency_, file_) {}

  void draw() {
    state_inference();
    for (const std::string& name : file_.read_strings("maps")) conclude_map(name);
    table_.write(result_);
    write_overlap(result_, space_, adjacency_, models_, model_clusters_);
    if (!file_.has("noise_ceiling")) return;
    for (const std::string bound : {"lower", "upper"})
      space_.write_map(result_, "noise_ceiling_" + bound, stored_vector(file_, "noise_ceiling/" + bound));
  }

 private:
  [[nodiscard]] bool by_subjects() const { return criteria_.inference == rsa::Inference::subjects; }
  [[nodiscard]] bool exhaustive() const { return result_.summary().at("exhaustive").get<bool>(); }
  [[nodiscard]] double level_of(Correction correction) const {
    return correction == Correction::fdr ? criteria_.fdr : criteria_.alpha;
  }
  [[nodiscard]] Index passing(const Maps& maps, Correction correction) const {
    return (corrected_p(maps, correction).array() <= level_of(correction)).count();
  }
  [[nodiscard]] job::Json& summary_of(const std::string& map) const {
    return result_.summary()["models"][map];
  }

  void state_inference() {
    const std::string count =
        fmt::format("{}{}", exhaustive() ? "all " : "", result_.summary().at("shuffles").get<Index>());
    const bool blocks = result_.summary().at("shuffles_within_blocks").get<bool>();
    result_.finding(
        by_subjects()
            ? fmt::format("Inference is by {} sign flips over subjects, and so speaks of other subjects too, "
                          "but of these conditions only.",
                          count)
            : fmt::format("Inference is by {} label shuffles{}, and so speaks of these subjects only.", count,
                          blocks ? " within blocks" : ""));
  }

  [[nodiscard]] rsa::MapMethod method_of(const std::string& name) const {
    const std::string maximum = file_.text_attribute(map_path(name), "maximum_of").value();
    return criteria_.applied_to({.maximum_of = cli::Value<rsa::SphereTests::Maximum>::parse(maximum, {}),
                                 .subjects = file_.shape("subjects").at(0),
                                 .two_sided = file_.number_attribute(map_path(name), "two_sided") == 1,
                                 .exhaustive = exhaustive()},
                                space_.on_surface());
  }

  void conclude_map(const std::string& name) {
    const rsa::MapMethod method = method_of(name);
    Maps maps;
    maps.rho = stored_vector(file_, map_path(name, "rho"));
    if (by_subjects()) maps.t = stored_vector(file_, map_path(name, "t"));
    maps.z = by_subjects() ? rsa::z_of_t(maps.t, method.subjects) : stored_vector(file_, map_path(name, "z"));
    rsa::add_p_values(maps, stored_null(file_, name), method, adjacency_);
    for (const auto& [suffix, part] : named_maps) {
      if ((maps.*part).size() == 0) continue;
      if (!file_.has(map_path(name, suffix))) store_labelled(file_, map_path(name, suffix), maps.*part);
      space_.write_map(result_, fmt::format("{}_{}", name, suffix), maps.*part);
    }
    summarise(name, maps, method.two_sided);
    list_clusters(name, maps, method.two_sided);
    if (file_.has(map_path(name, "expected"))) judge_recovery(name, maps);
  }

  void summarise(const std::string& name, const Maps& maps, bool two_sided) {
    const rsa::MapSummary found = rsa::summarise(maps.rho, two_sided);
    const Eigen::Vector3d peak = space_.millimetres_of(found.peak);
    summary_of(name) = {{"mean_rho", found.mean_rho},
                        {"max_rho", maps.rho[found.peak]},
                        {"peak_mm", {peak[0], peak[1], peak[2]}},
                        {"significant_fdr", passing(maps, Correction::fdr)},
                        {"significant_fwe", passing(maps, Correction::max)}};
    std::string spatial;
    for (const auto& [correction, words] :
         {std::pair{Correction::cluster, "cluster mass"}, {Correction::tfce, "TFCE"}}) {
      if (!criteria_.uses(correction)) continue;
      summary_of(name)["significant_" + cli::name_of(correction)] = passing(maps, correction);
      spatial += fmt::format(", {} by {}", passing(maps, correction), words);
    }
    result_.finding(
        fmt::format("{}: {} of {} spheres pass FWE at {}{}, and {} FDR at {}{}; rho peaks at {:.3f}, at "
                    "({:.0f}, {:.0f}, {:.0f}) mm.",
                    name, passing(maps, Correction::max), found.defined, criteria_.alpha, spatial,
                    passing(maps, Correction::fdr), criteria_.fdr, two_sided ? ", two-sided" : "",
                    maps.rho[found.peak], peak[0], peak[1], peak[2]));
  }

  void list_clusters(const std::string& name, const Maps& maps, bool two_sided) {
    const Vector signs = maps.z.unaryExpr([&](double z) { return two_sided && z < 0 ? -1.0 : 1.0; });
    for (const Correction correction : criteria_.corrections) {
      const Vector& p = corrected_p(maps, correction);
      std::vector<std::int32_t> clusters =
          rsa::significant_clusters(adjacency_, p, level_of(correction), signs);
      table_.add(name, correction, maps, p, clusters);
      if (correction != criteria_.corrections.front()) continue;
      store_labelled(file_, map_path(name, "clusters"), clusters);
      space_.write_map(result_, name + "_clusters",
                       Eigen::Map<Eigen::VectorXi>(clusters.data(), space_.size()).cast<double>());
      summary_of(name)["clusters"] = std::ranges::max(clusters);
      if (file_.text_attribute(map_path(name), "kind") != cli::name_of(rsa::MapQuestion::Kind::model))
        continue;
      for (Index sphere = 0; sphere < space_.size(); ++sphere)
        if (signs[sphere] < 0) clusters[sphere] = 0;  // The overlap is of where models fit.
      models_.push_back(name);
      model_clusters_.push_back(std::move(clusters));
    }
  }

  void judge_recovery(const std::string& name, const Maps& maps) {
    const Correction first = criteria_.corrections.front();
    const rsa::Recovery found =
        rsa::recovery(corrected_p(maps, first == Correction::fdr ? Correction::max : first), criteria_.alpha,
                      file_.read<std::uint8_t>(map_path(name, "expected")));
    summary_of(name)["expected"] = {
        {"spheres", found.spheres_inside}, {"found", found.found_inside}, {"found_apart", found.found_apart}};
    result_.finding(fmt::format(
        "{}: the expected region was {}: {} of its {} spheres pass FWE, as do {} that do not touch it.", name,
        found.found_inside > 0 ? "found" : "NOT found", found.found_inside, found.spheres_inside,
        found.found_apart));
  }

  job::Result& result_;
  io::Hdf5File& file_;
  Criteria criteria_;
  Space space_;
  brain::Adjacency adjacency_;
  ClusterTable table_;
  std::vector<std::string> models_;
  std::vector<std::vector<std::int32_t>> model_clusters_;
};

}  // namespace

void conclude(job::Result& result) { Conclusions(result).draw(); }

}  // namespace semcortex::searchlight
