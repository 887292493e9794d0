// result.h5 and the rsatoolbox files of `semcortex rsa`.
#include "rsa_results.hpp"
#include "semcortex/io/rdm_file.hpp"

namespace semcortex::rsa_command {
namespace {

Matrix stacked_rows(const std::vector<Vector>& rows) {
  Matrix matrix(std::ssize(rows), rows.front().size());
  for (Index row = 0; row < matrix.rows(); ++row) matrix.row(row) = rows[row];
  return matrix;
}

/// Writes one level's arrays, whose first axes are the region and the number of voxels.
struct CellArrays {
  const Report* report;
  const LevelReport* level;
  io::Hdf5File* file;

  template <class Get>
  void write(const std::string& name, Shape inner, const std::string& axes, Get get) const {
    std::vector<double> values;
    for (Index cell = 0; cell < std::ssize(level->cells); ++cell) get(cell, values);
    inner.insert(inner.begin(), {std::ssize(report->layout.regions), std::ssize(report->voxel_counts)});
    file->write(level->name + "/" + name, std::span(values), inner);
    file->label_axes(level->name + "/" + name, "region, voxels, " + axes);
  }

  /// `get` gives the same number of values for each model.
  template <class Get>
  void by_model(const std::string& name, Shape inner, const std::string& axes, Get get) const {
    inner.insert(inner.begin(), std::ssize(report->models));
    write(name, inner, "model" + axes, [&](Index cell, std::vector<double>& values) {
      for (std::size_t model = 0; model < report->models.size(); ++model)
        for (const double value : get(level->cells[cell].associations[model])) values.push_back(value);
    });
  }
};

void write_statistics(const CellArrays& arrays) {
  using Answer = const rsa::Association&;
  const Index subjects = arrays.level->level->rdms().subjects();
  arrays.by_model("rho", {}, "", [](Answer answer) { return std::array{answer.group_rho()}; });
  arrays.by_model("p", {}, "", [](Answer answer) { return std::array{answer.group_p()}; });
  arrays.by_model("q", {}, "", [](Answer answer) { return std::array{answer.q}; });
  arrays.by_model("interval", {2}, ", low and high",
                  [](Answer answer) { return std::array{answer.interval.low, answer.interval.high}; });
  arrays.by_model("subject_rho", {subjects}, ", subject",
                  [&](Answer answer) { return values_of(answer.rho).first(subjects); });
  arrays.by_model("subject_p", {subjects}, ", subject",
                  [&](Answer answer) { return values_of(answer.p).first(subjects); });
  arrays.write("noise_ceiling", {2}, "lower and upper", [&](Index cell, std::vector<double>& values) {
    values.insert(values.end(),
                  {arrays.level->cells[cell].ceiling.lower, arrays.level->cells[cell].ceiling.upper});
  });
}

void write_null(const Report& report, const LevelReport& level, io::Hdf5File& file) {
  const Index models = std::ssize(report.models);
  file.write(level.name + "/null", values_of(level.null),
             {std::ssize(report.layout.regions), std::ssize(report.voxel_counts), models,
              level.null.cols() / models});
  file.label_axes(level.name + "/null", "region, voxels, model, shuffle");
}

/// Returns the group's RDMs, cells x pairs.
Matrix write_rdms(const CellArrays& arrays) {
  const rsa::LevelRdms& rdms = arrays.level->level->rdms();
  const std::string prefix = arrays.level->name + "/";
  io::Hdf5File& file = *arrays.file;
  file.write(prefix + "conditions", arrays.level->conditions);
  file.write(prefix + "rdms", values_of(rdms.brains),
             {rdms.subjects(), std::ssize(arrays.report->layout.regions),
              std::ssize(arrays.report->voxel_counts), rdms.pairs()});
  file.label_axes(prefix + "rdms", "subject, region, voxels, pair");
  file.write(prefix + "model_rdms", stacked_rows(rdms.models));
  file.label_axes(prefix + "model_rdms", "model, pair");
  file.write(prefix + "between_models", rsa::compare_models(*arrays.level->level));
  file.label_axes(prefix + "between_models", "model, model");
  Matrix group(rdms.cells(), rdms.pairs());
  arrays.write("group_rdms", {rdms.pairs()}, "pair", [&](Index cell, std::vector<double>& values) {
    group.row(cell) = rdms.with_group(cell).bottomRows(1);
    std::ranges::copy(row_of(group, cell), std::back_inserter(values));
  });
  return group;
}

io::RdmFileContent rdm_file_of(const Report& report, const LevelReport& level,
                               const std::vector<std::string>& subjects, Matrix rdms) {
  std::vector<std::string> name;
  std::vector<std::string> subject;
  std::vector<std::string> region;
  std::vector<std::string> voxels;
  for (const std::string& owner : subjects)
    for (Index cell = 0; cell < std::ssize(level.cells); ++cell) {
      subject.push_back(owner);
      region.push_back(report.region_of(cell));
      voxels.push_back(report.voxels_of(cell));
      name.push_back(level.cells.size() == 1 ? owner
                                             : fmt::format("{}_{}_{}", owner, region.back(), voxels.back()));
    }
  return {std::move(rdms),
          report.distance,
          level.conditions,
          {{"name", name}, {"subj", subject}, {"region", region}, {"voxels", voxels}}};
}

}  // namespace

void write_voxel_counts(const MatrixOf<Index>& usable, Index left_out, job::Result& result) {
  result.hdf5().write("region_voxels", usable);
  result.hdf5().label_axes("region_voxels", "subject, region");
  result.summary()["voxels_left_out"] = left_out;
  if (left_out > 0)
    result.finding(
        fmt::format("{} of {} voxels, over all subjects and regions, were constant or had missing values and "
                    "were left out.",
                    left_out, left_out + usable.sum()));
}

void write_arrays(const Report& report, job::Result& result) {
  io::Hdf5File& file = result.hdf5();
  file.write("subjects", report.layout.subjects);
  file.write("regions", report.layout.regions);
  file.write("voxels", report.voxel_counts);
  file.write("models", report.models);
  for (const LevelReport& level : report.levels) {
    const CellArrays arrays{&report, &level, &file};
    write_statistics(arrays);
    write_null(report, level, file);
    const rsa::LevelRdms& rdms = level.level->rdms();
    const auto save = [&](const char* owner, const io::RdmFileContent& content) {
      io::write_rdm_file(result.file(fmt::format("rdms/{}_{}.h5", level.name, owner)), content);
    };
    save("group", rdm_file_of(report, level, {"group"}, write_rdms(arrays)));
    save("subjects",
         rdm_file_of(report, level, report.layout.subjects,
                     ConstMapOf<double>(rdms.brains.data(), rdms.subjects() * rdms.cells(), rdms.pairs())));
    save("models", {stacked_rows(rdms.models), "model", level.conditions, {{"name", report.models}}});
  }
}

}  // namespace semcortex::rsa_command
