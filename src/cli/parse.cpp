#include "semcortex/cli/parse.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "semcortex/cli/ini.hpp"

namespace semcortex::cli {
namespace {

namespace po = boost::program_options;

/// The words that one source gives to each option.
struct Layer {
  std::string origin;
  std::map<std::string, std::vector<Word>> words;
};

InputError unknown_option(const Options& options, const std::string& name) {
  std::vector<std::string> names;
  for (const Option& option : options.all()) names.push_back(option.name);
  std::vector<std::string> near = nearest_names(name, names);
  std::ranges::copy_if(names, std::back_inserter(near),
                       [&](const std::string& known) { return known.starts_with(name); });
  if (near.empty()) return InputError("there is no option --{}\nUse --help to list the options.", name);
  return InputError("there is no option --{}\nDid you mean --{}?", name, near[0]);
}

const Option& find_option(const Options& options, const std::string& name) {
  const auto found = std::ranges::find(options.all(), name, &Option::name);
  if (found == options.all().end()) throw unknown_option(options, name);
  return *found;
}

po::options_description describe_to_boost(const Options& options) {
  po::options_description description;
  for (const Option& option : options.all()) {
    auto* const value = po::value<std::vector<std::string>>();
    if (option.arity == Option::Arity::many) value->multitoken();
    description.add_options()(option.name.c_str(), value);
  }
  return description;
}

const std::string& positional_name(const Options& options, const std::string& word) {
  const auto found = std::ranges::find_if(options.all(), &Option::is_positional);
  if (found == options.all().end()) throw InputError("\"{}\" belongs to no option", word);
  return found->name;
}

/// One hyphen, or the dash that a word processor makes of two.
void check_hyphens(const Options& options, std::string_view word) {
  for (const std::string_view dash : {"-", "\u2013", "\u2014"}) {
    if (!word.starts_with(dash)) continue;
    const std::string_view name = split(word.substr(dash.size()), '=')[0];
    if (std::ranges::contains(options.all(), name, &Option::name))
      throw InputError("there is no option {}\nDid you mean --{}?", word, name);
  }
}

Layer read_command_line(const Options& options, std::vector<std::string> words) {
  for (std::string& word : words) {
    check_hyphens(options, word);
    if (!word.starts_with("--")) continue;
    const std::string name = word.substr(2, word.find('=') - 2);
    const Option& option = find_option(options, name);
    if (option.arity == Option::Arity::flag && word == "--" + option.name) word += "=true";
  }
  // Without short options, -1 is a value.
  constexpr int style = po::command_line_style::allow_long | po::command_line_style::long_allow_adjacent |
                        po::command_line_style::long_allow_next;
  const po::options_description description = describe_to_boost(options);
  Layer layer;
  for (const po::option& given :
       po::command_line_parser(words).options(description).style(style).run().options) {
    for (const std::string& text : given.value) {
      if (text.starts_with("--")) throw InputError("--{} needs a value", given.string_key);
      layer.words[given.string_key.empty() ? positional_name(options, text) : given.string_key].push_back(
          {text, {}});
    }
  }
  return layer;
}

/// A key under the command's own section overrides one that is for every command.
Layer read_config(const Options& options, const Commands& commands, const io::Path& path) {
  Layer layer{path.string() + ": ", {}};
  Layer own_section;
  for (const IniEntry& entry : read_ini(path)) {
    in_context(path.string(), [&] {
      if (!entry.section.empty() && !std::ranges::contains(commands.known, entry.section))
        throw InputError("the section [{}] is not a command\nName it [{}], or leave it out.", entry.section,
                         commands.running);
      if (!entry.section.empty() && entry.section != commands.running) return;
      if (entry.key == "config") throw InputError("a config file cannot name another");
      Layer& target = entry.section.empty() ? layer : own_section;
      target.words[find_option(options, entry.key).name].push_back({entry.value, path.parent_path()});
    });
  }
  for (auto& [name, words] : own_section.words) layer.words[name] = std::move(words);
  return layer;
}

Layer preset_layer(const Options& options, const std::string& name) {
  const auto found = options.presets().find(lower_case(name));
  if (found == options.presets().end()) {
    std::vector<std::string> known;
    for (const auto& preset : options.presets()) known.push_back(preset.first);
    throw InputError("--preset: \"{}\" is not one of {}", name, some_of(known));
  }
  Layer layer{"the preset's ", {}};
  for (const auto& [option, text] : found->second)
    layer.words[find_option(options, option).name] = {{text, {}}};
  return layer;
}

void check_range(const Option& option) {
  for (const double value : option.resolve().numbers) {
    if (value < option.lowest || (option.lowest_excluded && value == option.lowest)) {
      throw InputError("must be {} {}, not {}", option.lowest_excluded ? "above" : "at least", option.lowest,
                       value);
    }
    if (value > option.highest) throw InputError("must be at most {}, not {}", option.highest, value);
  }
}

void assign(const Option& option, const Layer& layer) {
  const std::vector<Word>& words = layer.words.at(option.name);
  in_context(layer.origin + "--" + option.name, [&] {
    if (words.size() > 1 && option.arity != Option::Arity::many) {
      throw InputError("is given twice, as \"{}\" and \"{}\"", words[0].text, words[1].text);
    }
    option.assign(words);
    check_range(option);
  });
}

const Layer* first_with(const std::vector<Layer>& layers, const std::string& name) {
  const auto found =
      std::ranges::find_if(layers, [&](const Layer& layer) { return layer.words.contains(name); });
  return found == layers.end() ? nullptr : &*found;
}

}  // namespace

void parse(Options& options, const Commands& commands, const std::vector<std::string>& words) {
  std::vector<Layer> layers;
  try {
    layers.push_back(read_command_line(options, words));
  } catch (const po::error& error) {
    throw InputError("{}", error.what());
  }
  if (const Layer* layer = first_with(layers, "config")) {
    layers.push_back(read_config(options, commands, layer->words.at("config").back().text));
  }
  for (Option& option : options.all()) option.given = first_with(layers, option.name) != nullptr;
  if (const Layer* layer = first_with(layers, "preset")) {
    layers.push_back(preset_layer(options, layer->words.at("preset").back().text));
  }
  for (const Option& option : options.all()) {
    if (const Layer* layer = first_with(layers, option.name)) assign(option, *layer);
  }
  for (const Option& option : options.all()) {
    if (option.is_required && first_with(layers, option.name) == nullptr) {
      throw InputError("--{} {} is required\n{}", option.name, option.placeholder, option.help);
    }
  }
}

}  // namespace semcortex::cli
