#include "mapping/space_stages.hpp"
#include "semcortex/io/table.hpp"
#include "semcortex/semantic/significance.hpp"

namespace semcortex::mapping {
namespace {

constexpr Index most_stored_components = 512;

template <class T>
void write_labelled(io::Hdf5File& file, const std::string& name, const T& values, const std::string& axes) {
  file.write(name, values);
  file.label_axes(name, axes);
}

class SpacePublisher {
 public:
  SpacePublisher(job::Result& result, const SpaceSettings& settings, const Group& group,
                 const SpaceFindings& found)
      : result_(result), file_(result.hdf5()), settings_(settings), group_(group), found_(found) {}

  void publish(const Hypotheses& hypotheses) {
    describe_group();
    write_pooled();
    for (const Member& member : group_.members) {
      write_components(member);
      write_variance(member);
      write_voxels(member);
    }
    variance_.save(result_.file("variance.tsv"));
    give_verdict();
    write_categories(hypotheses.categories);
    if (!hypotheses.names.empty()) write_hypotheses(hypotheses);
  }

 private:
  static std::string path_of(const Member& member, std::string_view name) {
    return fmt::format("subjects/{}/{}", member.name, name);
  }

  [[nodiscard]] MatrixF axes() const { return vectors_in(found_.pooled).topRows(group_.dimensions); }

  void describe_group() {
    std::vector<std::string> identities;
    std::vector<Index> counts;
    for (const Member& member : group_.members) {
      identities.push_back(member.subject.identity());
      counts.push_back(member.pooled.count);
    }
    file_.write("subject_names", group_.names());
    file_.write("subject_identities", identities);
    file_.write("subject_voxels", counts);
    file_.write("feature_names", group_.feature_names());
    file_.write("sources",
                std::vector<std::string>(semantic::source_names.begin(), semantic::source_names.end()));
    file_.label_axes("weights", "pooled voxel, feature");
    result_.summary().update({{"pooled_voxels", group_.pooled_voxels()},
                              {"tested_components", group_.components},
                              {"refitted", group_.refits},
                              {"penalty", group_.penalty}});
    if (group_.refits)
      result_.finding(fmt::format(
          "The voxels' penalties differed, so all were fitted again at the median, {:g}.", group_.penalty));
  }

  void write_pooled() {
    const VectorF variances = (*found_.pooled).col(0);
    const Index count = std::clamp<Index>((variances.array() > 1e-6F * variances[0]).count(),
                                          group_.components, most_stored_components);
    const VectorF shares = variances.head(count) / variances.sum();
    write_labelled(file_, "components", MatrixF(vectors_in(found_.pooled).topRows(count)),
                   "component, feature");
    write_labelled(file_, "explained_variance", VectorF(variances.head(count)), "component");
    write_labelled(file_, "explained_variance_ratio", shares, "component");
    result_.summary()["explained_variance_ratio"] =
        std::vector(shares.begin(), shares.begin() + group_.components);
  }

  void write_components(const Member& member) {
    const SpaceFindings::OfMember& own = found_.members[member.pooled.index];
    for (const auto& [name, spectrum] : {std::pair{"components", own.own},
                                         {"group_components", own.others},
                                         {"stimulus_components", own.stimulus}})
      write_labelled(file_, path_of(member, name), MatrixF(vectors_in(spectrum).topRows(group_.components)),
                     "component, feature");
    write_labelled(file_, path_of(member, "explained_variance"), VectorF((*own.own).col(0)), "component");
    write_labelled(file_, path_of(member, "voxels"), member.selected, "selected voxel");
  }

  void write_variance(const Member& member) {
    const SpaceFindings::OfMember& own = found_.members[member.pooled.index];
    const Index count = group_.components;
    const Index width = semantic::source_count * count;
    const MatrixF resampled =
        found_.shares.matrix<float>("shares").middleCols(member.pooled.index * width, width);
    MatrixF shares = semantic::explained_shares(*own.squares, MatrixF(MatrixF::Ones(1, member.pooled.count)));
    shares.resize(semantic::source_count, count);
    MatrixF low = shares;
    MatrixF high = shares;
    for (Index column = 0; column < width; ++column) {
      values_of(low)[column] =
          static_cast<float>(semantic::quantile(resampled.col(column).cast<double>(), 0.005));
      values_of(high)[column] =
          static_cast<float>(semantic::quantile(resampled.col(column).cast<double>(), 0.995));
    }
    for (const auto& [name, values] : {std::pair{"share", shares}, {"share_low", low}, {"share_high", high}})
      write_labelled(file_, path_of(member, name), values, "source, component");
    for (const semantic::Source source : {semantic::own, semantic::group}) {
      const auto tests = semantic::test_components(
          source, resampled, (*own.p_shift).row(source == semantic::own ? 0 : 1).transpose(),
          settings_.paper_verdict);
      write_tests(member, source, tests);
      for (Index at = 0; at < count; ++at)
        variance_.row(member.name, semantic::source_names.at(source), at + 1, shares(source, at),
                      low(source, at), high(source, at), shares(source + 1, at), tests[at].p_stimulus,
                      tests[at].p_shift, static_cast<int>(tests[at].significant));
      if (source == semantic::group) group_tests_.push_back(tests);
    }
    for (Index at = 0; at < count; ++at)
      variance_.row(member.name, "stimulus", at + 1, shares(semantic::stimulus, at),
                    low(semantic::stimulus, at), high(semantic::stimulus, at), "n/a", "n/a", "n/a", "n/a");
  }

  void write_tests(const Member& member, semantic::Source source,
                   const std::vector<semantic::ComponentTest>& tests) {
    const std::string name = semantic::source_names.at(source);
    const auto write = [&](const std::string& suffix, auto field) {
      std::vector<double> values;
      for (const semantic::ComponentTest& test : tests) values.push_back(test.*field);
      write_labelled(file_, path_of(member, name + suffix), values, "component");
    };
    write("_p_stimulus", &semantic::ComponentTest::p_stimulus);
    write("_p_shift", &semantic::ComponentTest::p_shift);
    write("_significant", &semantic::ComponentTest::significant);
    job::Json& summary = result_.summary()["subjects"][member.name];
    summary["voxels"] = member.pooled.count;
    summary["significant_" + name + "_components"] =
        semantic::leading_passing(std::span(&tests, 1), &semantic::ComponentTest::significant);
  }

  void give_verdict() {
    const Index significant = semantic::leading_passing(group_tests_, &semantic::ComponentTest::significant);
    const Index by_paper = semantic::leading_passing(group_tests_, &semantic::ComponentTest::beats_stimulus);
    const auto if_group = [&](Index count) { return group_.size() > 1 ? job::Json(count) : job::Json(); };
    result_.summary().update({{"significant_group_components", if_group(significant)},
                              {"group_components_by_paper_test", if_group(by_paper)}});
    if (group_.size() == 1) return result_.finding("There is one subject, so no group component was tested.");
    result_.finding(
        fmt::format("{} of the first {} group components are significant in most of the {} subjects.",
                    significant, group_.components, group_.size()));
    if (settings_.paper_verdict)
      result_.finding(
          "That is by the paper's test alone, which can also pass components of pure noise. See p_shift.");
  }

  void write_voxels(const Member& member) {
    const MatrixF coordinates = found_.members[member.pooled.index].voxels.matrix<float>("coordinates");
    const MatrixF colours = semantic::colours_of(coordinates);
    write_labelled(file_, path_of(member, "coordinates"), coordinates, "voxel, component");
    write_labelled(file_, path_of(member, "colours"), colours, "voxel, red green blue");
    for (const char* name : {"r", "p", "q"})
      if (const io::Hdf5File& encoding = member.subject.result().hdf5; encoding.has(name))
        file_.copy(encoding, name, path_of(member, name));
    const voxelwise::Layout& layout = member.experiment.layout;
    if (layout.kind == voxelwise::Layout::Kind::matrix) return;
    layout.write_maps(result_.file(member.name + "_coordinates" + layout.map_extension()),
                      coordinates.transpose());
    layout.write_maps(result_.file(member.name + "_colours" + layout.map_extension()), colours.transpose());
  }

  void write_categories(const semantic::Categories& categories) {
    const MatrixF coordinates = categories.responses(axes()).transpose();
    const MatrixF colours = semantic::colours_of(coordinates);
    write_labelled(file_, "categories/coordinates", coordinates, "feature, component");
    write_labelled(file_, "categories/colours", colours, "feature, red green blue");
    if (const MatrixOf<Index> links = categories.links(); links.rows() > 0)
      write_labelled(file_, "categories/links", links, "link, child parent");
    result_.summary()["ancestors_added"] = categories.adds_ancestors();
    std::vector<std::string> header{"category"};
    for (Index axis = 1; axis <= group_.dimensions; ++axis) header.push_back(fmt::format("pc{}", axis));
    header.insert(header.end(), {"red", "green", "blue"});
    io::TableWriter table(header);
    for (Index feature = 0; feature < group_.features(); ++feature) {
      table.cell(group_.feature_names()[feature]);
      for (const MatrixF* values : {&coordinates, &colours})
        for (const float value : values->row(feature)) table.cell(value);
    }
    table.save(result_.file("categories.tsv"));
  }

  void write_hypotheses(const Hypotheses& hypotheses) {
    const MatrixF explained = hypotheses.categories.explained_by(hypotheses.values, axes());
    MatrixF errors = semantic::standard_errors(found_.explained.matrix<float>("explained"));
    errors.resize(explained.rows(), explained.cols());
    file_.write("hypotheses/names", hypotheses.names);
    write_labelled(file_, "hypotheses/values", hypotheses.values, "dimension, feature");
    write_labelled(file_, "hypotheses/explained", explained, "component, dimension");
    write_labelled(file_, "hypotheses/standard_error", errors, "component, dimension");
    io::TableWriter table({"component", "dimension", "explained", "standard_error"});
    for (Index axis = 0; axis < explained.rows(); ++axis) {
      for (Index at = 0; at < explained.cols(); ++at)
        table.row(axis + 1, hypotheses.names[at], explained(axis, at), errors(axis, at));
      Index best = 0;
      const float most =
          explained.row(axis).array().isNaN().select(-1.0F, explained.row(axis)).maxCoeff(&best);
      if (most >= 0)
        result_.summary()["best_hypotheses"].push_back(
            {{"dimension", hypotheses.names[best]}, {"explained", most}});
    }
    table.save(result_.file("hypotheses.tsv"));
  }

  job::Result& result_;
  io::Hdf5File& file_;
  const SpaceSettings& settings_;
  const Group& group_;
  const SpaceFindings& found_;
  io::TableWriter variance_{{"subject", "source", "component", "share", "low", "high",
                             "matched_stimulus_share", "p_stimulus", "p_shift", "significant"}};
  std::vector<std::vector<semantic::ComponentTest>> group_tests_;
};

}  // namespace

void publish_space(job::Result& result, const SpaceSettings& settings, const Group& group,
                   const Hypotheses& hypotheses, const SpaceFindings& found) {
  SpacePublisher(result, settings, group, found).publish(hypotheses);
}

}  // namespace semcortex::mapping
