#include "job/output_folder.hpp"

#include <fmt/ranges.h>
#include <sys/file.h>

#include <cstring>
#include <fstream>
#include <thread>

#include "semcortex/core/packing.hpp"
#include "semcortex/io/input_stream.hpp"
#include "semcortex/job/result.hpp"

namespace semcortex::job {
namespace {

namespace fs = std::filesystem;

/// Waits a little, since the ranks of a job whose launcher was killed take a moment to die. A file system
/// without locks fails in another way, and is let through.
bool take_lock(std::FILE* file) {
  for (int attempt = 0; attempt < 120; ++attempt) {
    if (flock(fileno(file), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

/// The "files" of a JSON file, without any that would lie outside its result's folder.
std::vector<std::string> files_listed_in(const io::Path& path) {
  if (!fs::is_regular_file(path)) return {};
  const Json content = Json::parse(io::read_file(path), nullptr, false);
  if (!content.is_object() || !content.contains("format_version")) return {};
  std::vector<std::string> names;
  for (const Json& entry : content.value("files", Json::array())) {
    const io::Path name = io::Path(entry.is_string() ? entry.get<std::string>() : "").lexically_normal();
    if (name.is_relative() && name.has_filename() && *name.begin() != "..") names.push_back(name.string());
  }
  return names;
}

bool is_input(const io::Path& file, const std::set<io::Path>& inputs) {
  std::error_code ignored;
  return std::ranges::any_of(inputs, [&](const io::Path& input) {
    return input.filename() == file.filename() && fs::equivalent(input, file, ignored);
  });
}

bool are_alike(const io::Path& one, const io::Path& other) {
  return fs::is_regular_file(one) && fs::is_regular_file(other) &&
         std::ranges::equal(io::MappedFile(one).bytes(), io::MappedFile(other).bytes());
}

}  // namespace

std::vector<std::string> files_below(const io::Path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_directory()) names.push_back(entry.path().lexically_relative(folder).string());
  }
  std::ranges::sort(names);
  return names;
}

OutputFolder::OutputFolder(io::Path folder, bool force) : folder_(std::move(folder)), force_(force) {
  std::error_code fault;
  fs::create_directories(folder_, fault);
  if (!fault) lock_.reset(std::fopen((folder_ / ".lock").c_str(), "ae"));
  if (!lock_)
    throw InputError("{}: cannot write there: {}", folder_.string(),
                     fault ? fault.message() : std::strerror(errno));
  if (!take_lock(lock_.get()))
    throw InputError("{}: another job is writing there\nWait for it, or choose another --out.",
                     folder_.string());
}

std::optional<Fingerprint> OutputFolder::result_fingerprint() const {
  try {
    const io::Hdf5File file = io::Hdf5File::open(folder_ / "result.h5");
    const auto text = [&](const char* name) { return file.text_attribute("/", name).value_or(""); };
    return Fingerprint::from_json(fmt::format(R"({{"command":"{}","settings":{},"inputs":{}}})",
                                              text("command"), text("settings"), text("inputs")));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<Fingerprint> OutputFolder::checkpoint_fingerprint() const {
  const io::Path file = checkpoint() / "fingerprint.json";
  return fs::exists(file) ? Fingerprint::from_json(io::read_file(file)) : std::nullopt;
}

void OutputFolder::refuse_unless_forced(std::string_view what,
                                        const std::vector<std::string>& changes) const {
  constexpr std::size_t most_shown = 5;
  if (changes.empty() || force_) return;
  throw InputError(
      "{}: holds {} that was made with other settings or inputs\n{}\nUse --force to replace it, or choose "
      "another --out.",
      folder_.string(), what,
      fmt::join(std::span(changes).first(std::min(changes.size(), most_shown)), "\n"));
}

bool OutputFolder::has_all_files() const {
  const std::vector<std::string> files = files_listed_in(folder_ / "summary.json");
  return !files.empty() &&
         std::ranges::all_of(files, [&](const std::string& name) { return fs::exists(folder_ / name); });
}

OutputFolder::Start OutputFolder::prepare(const Fingerprint& fingerprint,
                                          const std::set<std::string>& extendable) const {
  const std::optional<Fingerprint> unfinished = checkpoint_fingerprint();
  const bool resuming = unfinished && fingerprint.changes_since(*unfinished).empty();
  Start start = Start::compute;
  if (fs::exists(folder_ / "result.h5")) {
    const std::optional<Fingerprint> finished = result_fingerprint();
    const auto changes = finished
                             ? fingerprint.changes_since(*finished, extendable)
                             : std::vector<std::string>{"result.h5 is damaged, or is from another program"};
    // A matching checkpoint shows that the replacement was allowed when it began.
    if (!resuming) refuse_unless_forced("a result", changes);
    if (finished && changes.empty() && !fingerprint.changes_since(*finished).empty()) start = Start::extend;
    if (changes.empty() && start != Start::extend && !force_ && has_all_files()) {
      if (resuming) remove_checkpoint();
      return Start::already_done;
    }
  }
  const bool dead_end = fs::exists(checkpoint() / "dead-end");
  if (resuming) {
    fs::remove(checkpoint() / "dead-end");
    return start;
  }
  if (unfinished && !dead_end)
    refuse_unless_forced("a checkpoint", fingerprint.changes_since(*unfinished, extendable));
  fs::remove_all(checkpoint());
  fs::create_directory(checkpoint());
  io::replace_file(checkpoint() / "fingerprint.json", bytes_of(fingerprint.json()));
  return start;
}

io::Path OutputFolder::new_draft() const {
  io::Path draft = checkpoint() / "draft";
  fs::remove_all(draft);
  fs::create_directory(draft);
  return draft;
}

std::set<std::string> OutputFolder::own_files() const {
  std::set<std::string> names;
  for (const io::Path& list : {folder_ / "summary.json", checkpoint() / "installing.json"}) {
    for (std::string& name : files_listed_in(list)) names.insert(std::move(name));
  }
  return names;
}

void OutputFolder::check_replaceable(const std::vector<std::string>& files,
                                     const std::set<io::Path>& inputs) const {
  const std::set<std::string> own = own_files();
  for (const std::string& name : files) {
    const io::Path target = folder_ / name;
    if (!fs::exists(target)) continue;
    if (is_input(target, inputs))
      throw InputError("{}: is an input, and the result would replace it\nChoose another --out.",
                       target.string());
    if (!force_ && !own.contains(name) && name != "result.h5" && !fs::exists(folder_ / "result.h5") &&
        !are_alike(target, checkpoint() / "draft" / name)) {
      throw InputError(
          "{}: is not from semcortex, and the result would replace it\n"
          "Move it or use --force, and run the command again; the work is kept.",
          target.string());
    }
  }
}

void OutputFolder::install(const std::vector<std::string>& files, const io::Path& hdf5,
                           const std::set<io::Path>& inputs) const {
  const io::Path draft = checkpoint() / "draft";
  const std::vector<std::string> drafted = files_below(draft);
  for (const std::string& name : drafted) io::start_sync_to_disk(draft / name);
  for (const std::string& name : drafted) io::sync_to_disk(draft / name);
  io::sync_to_disk(hdf5);

  std::set<std::string> own = own_files();
  own.insert(files.begin(), files.end());
  const Json list{{"format_version", format_version}, {"files", own}};
  io::replace_file(checkpoint() / "installing.json",
                   bytes_of(list.dump(-1, ' ', false, Json::error_handler_t::replace)));
  fs::remove(folder_ / "result.h5");
  for (const std::string& name : own) {
    if (fs::is_regular_file(folder_ / name) && !is_input(folder_ / name, inputs)) fs::remove(folder_ / name);
  }
  for (const std::string& name : drafted) {
    if (name == "result.h5") continue;
    fs::create_directories((folder_ / name).parent_path());
    fs::rename(draft / name, folder_ / name);
  }
  fs::rename(hdf5, folder_ / "result.h5");
  io::sync_to_disk(folder_);
}

bool OutputFolder::is_disk_full() const {
  std::error_code unknown;  // The room is then given as the largest number.
  return fs::space(folder_, unknown).available == 0;
}

void OutputFolder::mark_dead_end() const { std::ofstream(checkpoint() / "dead-end").close(); }

void OutputFolder::remove_checkpoint() const {
  std::error_code ignored;  // The result is safe, so what is left is only litter.
  fs::remove_all(checkpoint(), ignored);
}

}  // namespace semcortex::job
