#include "semcortex/job/result.hpp"

#include "job/output_folder.hpp"

namespace semcortex::job {
namespace {

io::Hdf5File open_finished(const io::Path& folder) {
  if (std::filesystem::exists(folder / "result.h5")) return io::Hdf5File::open(folder / "result.h5");
  if (std::filesystem::exists(OutputFolder::checkpoint_in(folder))) {
    throw InputError("{}: is not finished\nRun its command again to resume it.", folder.string());
  }
  throw InputError("{}: is not the --out folder of a finished command: it has no result.h5", folder.string());
}

/// Parsed into a sorted map first, since adding keys one by one to an ordered one takes quadratic time.
template <class Parsed>
Json stored_json(const io::Hdf5File& file, const char* name) {
  const Parsed value = Parsed::parse(file.text_attribute("/", name).value_or(""), nullptr, false);
  if (!value.is_object()) throw InputError("{}: is damaged, or is not from semcortex", file.path().string());
  return Json(value);
}

}  // namespace

io::Path Result::file(const io::Path& name) const {
  io::Path path = folder_ / name;
  std::filesystem::create_directories(path.parent_path());
  return path;
}

StoredResult::StoredResult(const io::Path& folder, const std::string& expected_command)
    : hdf5(open_finished(folder)), command(hdf5.text_attribute("/", "command").value_or("")) {
  if (hdf5.number_attribute("/", "format_version") > format_version) {
    throw InputError("{}: was written by a newer semcortex", hdf5.path().string());
  }
  settings = stored_json<Json>(hdf5, "settings");
  inputs = stored_json<nlohmann::json>(hdf5, "inputs");
  summary = stored_json<Json>(hdf5, "summary");
  if (!expected_command.empty() && command != expected_command) {
    throw InputError("{}: is a result of semcortex {}, where one of semcortex {} is needed", folder.string(),
                     command, expected_command);
  }
}

bool StoredResult::is_from_this_version() const {
  return hdf5.text_attribute("/", "program_version") == SEMCORTEX_VERSION;
}

}  // namespace semcortex::job
