#include "semcortex/searchlight/shards.hpp"

#include "searchlight/stored_maps.hpp"
#include "semcortex/searchlight/settings.hpp"

namespace semcortex::searchlight {
namespace {

std::string words_of(const job::Json& settings, const std::string& option) {
  const auto words = settings.value(option, std::vector<std::string>());
  return words.empty() ? "not set" : some_of(words);
}

/// What makes one result's shuffles unfit to join another's; empty if nothing does.
std::string mismatch(const job::StoredResult& one, const job::StoredResult& other) {
  const auto version = [](const job::StoredResult& result) {
    return result.summary.value("program_version", "");
  };
  if (version(one) != version(other))
    return fmt::format("semcortex was {} and {}", version(one), version(other));
  const bool both_shards = one.summary.contains("shard") && other.summary.contains("shard");
  for (const auto& [option, words] : one.settings.items()) {
    const bool may_differ =
        option == "shard" || (!both_shards && (option == "shuffles" || option == "skip-shuffles"));
    if (!may_differ && other.settings.value(option, job::Json()) != words)
      return fmt::format("--{} was {} and {}", option, words_of(one.settings, option),
                         words_of(other.settings, option));
  }
  if (one.inputs == other.inputs) return "";
  for (const auto& [file, digest] : one.inputs.items())
    if (other.inputs.value(file, job::Json()) != digest) return file + " changed between them";
  return "they read different files";
}

Shard shard_in(const std::string& text) { return cli::Value<Shard>::parse(text, {}); }

/// Puts an option back to its default `word`, in a result's settings and in its command line.
void reset_option(job::Json& settings, std::string& line, const std::string& option,
                  const std::string& word) {
  const std::string old = fmt::format(" --{} {}", option, words_of(settings, option));
  if (const std::size_t at = line.rfind(old); at != std::string::npos) line.erase(at, old.size());
  settings[option] = word.empty() ? job::Json::array() : job::Json::array({word});
}

}  // namespace

Shards::Shards(const std::vector<io::Path>& folders) {
  const job::StoredResult model(folders.at(0), "searchlight");
  for (const io::Path& folder : folders) {
    const job::StoredResult stored(folder, "searchlight");
    // Each shard is held against another, where there is one, and not just against a finished result.
    if (const std::string cause = mismatch(first_ ? *first_ : model, stored); !cause.empty())
      throw InputError("{} and {} are not shards of one run\n{}",
                       (first_ ? *first_ : model).hdf5.path().parent_path().string(), folder.string(), cause);
    const Index count = stored.hdf5.shape(map_path(stored.hdf5.children("models").at(0), "null_max")).at(0);
    shares_.push_back({folder,
                       stored.summary.value("shard", ""),
                       {0, stored.summary.value("first_shuffle", Index{0}), count}});
    const std::string& shard = shares_.back().shard;
    if (!shard.empty() && (!first_ || shard_in(shard).index == 0)) first_.emplace(folder);
  }
  if (!first_)
    throw InputError("{}: is a whole result, not a shard\nShards are made by searchlight --shard I/N.",
                     folders[0].string());
  std::ranges::stable_sort(shares_, {}, [](const Share& share) { return share.shuffles.first; });
  check_cover();
}

void Shards::check_cover() const {
  const Index count = shard_in(first_->summary.at("shard").get<std::string>()).count;
  std::map<std::string, const Share*> found;
  for (const Share& share : shares_) {
    if (!share.shard.empty() && shard_in(share.shard).count != count)
      throw InputError("{}: is shard {}, but another is one of {}", share.folder.string(), share.shard,
                       count);
    if (const auto [earlier, fresh] = found.emplace(share.shard, &share); !fresh)
      throw InputError("{} is repeated: {} and {}",
                       share.shard.empty() ? "the finished result" : "shard " + share.shard,
                       earlier->second->folder.string(), share.folder.string());
  }
  std::vector<std::string> missing;
  for (Index index = 0; index < count; ++index)
    if (const std::string shard = Shard{index, count}.text(); !found.contains(shard))
      missing.push_back(shard);
  if (!missing.empty())
    throw InputError("{} of {} shards {} missing: {}", missing.size(), count,
                     missing.size() == 1 ? "is" : "are", some_of(missing));
  const Index skipped = first_->summary.at("first_shuffle").get<Index>();
  const Index held = found.contains("") ? found.at("")->shuffles.count : 0;
  if (held == skipped) return;
  if (held == 0)
    throw InputError(
        "the first {} shuffles are missing\nAlso give the finished result that --skip-shuffles left them to.",
        skipped);
  throw InputError("{}: holds {} shuffles, but the shards have --skip-shuffles {}",
                   found.at("")->folder.string(), held, skipped);
}

job::Needs Shards::announce(job::Job& job) const {
  const job::StoredResult& first = *first_;
  std::string line = first.hdf5.text_attribute("/", "command_line").value();
  job::Json settings = first.settings;
  reset_option(settings, line, "shard", "");
  reset_option(settings, line, "skip-shuffles", "0");
  job.stand_in_for(first, settings, line);
  for (const auto& [label, size] : first.summary.at("sizes").items()) job.size(label, size.get<Index>());
  for (const job::Json& warning : first.summary.at("warnings")) job.warn(warning.get<std::string>());
  const Index maps = first.hdf5.shape("maps").at(0);
  const Index map_bytes =
      8 * (4 * shares_.back().shuffles.end() + 40 * first.hdf5.shape("sphere_size").at(0));
  return {.memory_per_rank = 3 * map_bytes,
          .disk = maps * map_bytes + static_cast<Index>(std::filesystem::file_size(first.hdf5.path())),
          .core_seconds = 2e-8 * static_cast<double>(maps * map_bytes * std::ssize(shares_)) / 40};
}

void Shards::record(job::Result& result) const {
  result.summary() = first_->summary;
  for (const char* key : {"shard", "first_shuffle", "sizes", "findings", "warnings"})
    result.summary().erase(key);
  io::Hdf5File& file = result.hdf5();
  for (const std::string& name : first_->hdf5.children("/")) file.copy(first_->hdf5, name, name);
  for (const std::string& map : file.read_strings("maps")) {
    rsa::MapNull null;
    for (const Share& share : shares_)
      null.append(stored_null(io::Hdf5File::open(share.folder / "result.h5"), map));
    store_null(file, map, null);
  }
}

}  // namespace semcortex::searchlight
