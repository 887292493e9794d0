#pragma once

#include <deque>
#include <functional>
#include <limits>
#include <map>

#include "semcortex/cli/values.hpp"

namespace semcortex::cli {

/// One word as it was given, with the folder that its relative paths start from.
struct Word {
  std::string text;
  io::Path folder;
};

/// The one definition of an option, which gives its parser, its help and its line in the reference.
struct Option {
  enum class Arity { flag, one, many };

  std::string name;
  std::string help;
  std::string placeholder;
  Arity arity = Arity::one;
  bool changes_result = true;
  std::function<void(const std::vector<Word>&)> assign;
  std::function<Resolved()> resolve;

  bool is_required = false;
  bool is_positional = false;
  bool is_extendable = false;
  bool given = false;  ///< on the command line or in the config file
  double lowest = -std::numeric_limits<double>::infinity();
  bool lowest_excluded = false;
  double highest = std::numeric_limits<double>::infinity();

  Option& required();
  Option& positional();  ///< also takes the words that follow the command's name
  Option& extendable();  ///< raising it continues a finished result; see Job::extended_result
  Option& above(double bound);
  Option& at_least(double bound);
  Option& at_most(double bound);
  Option& shown_as(std::string text);  ///< the placeholder in the help
};

/// A command's options. Each is bound to a variable, whose initial value is the default. A variable may be a
/// bool (a flag), Index, double, string, Path, MatrixSource, ByteCount, an enum with Choices, Named, or an
/// optional or a vector of those. A vector's option may be repeated or take several words; numbers and
/// choices may also be joined by commas.
class Options {
 public:
  /// An option that shapes the result: it is recorded, its files are digested, and changing it makes a
  /// checkpoint stale.
  template <class T>
  Option& analysis(std::string name, T& target, std::string help) {
    Option& option = options_.emplace_back();
    option.name = std::move(name);
    option.help = std::move(help);
    bind(option, target);
    return option;
  }

  /// An option that may change between a stop and its resume.
  template <class T>
  Option& execution(std::string name, T& target, std::string help) {
    Option& option = analysis(std::move(name), target, std::move(help));
    option.changes_result = false;
    return option;
  }

  /// Values by option name, which the config file and the command line override.
  using Preset = std::map<std::string, std::string>;
  void preset(const std::string& name, Preset values) { presets_[name] = std::move(values); }

  [[nodiscard]] bool given(std::string_view name) const;
  [[nodiscard]] std::deque<Option>& all() { return options_; }
  [[nodiscard]] const std::deque<Option>& all() const { return options_; }
  [[nodiscard]] const std::map<std::string, Preset>& presets() const { return presets_; }

 private:
  template <class T>
  static void bind(Option& option, T& target) {
    option.placeholder = Value<T>::placeholder();
    option.arity = std::is_same_v<T, bool> ? Option::Arity::flag : Option::Arity::one;
    option.assign = [&target](const std::vector<Word>& words) {
      target = Value<T>::parse(words.back().text, words.back().folder);
    };
    option.resolve = [&target] {
      Resolved resolved;
      Value<T>::resolve(target, resolved);
      return resolved;
    };
  }

  template <class T>
  static void bind(Option& option, std::vector<T>& target) {
    constexpr bool by_commas = std::is_arithmetic_v<T> || std::is_enum_v<T>;
    option.placeholder = Value<T>::placeholder() + (by_commas ? ",..." : " ...");
    option.arity = Option::Arity::many;
    option.assign = [&target](const std::vector<Word>& words) {
      target.clear();
      for (const Word& word : by_commas ? split_at_commas(words) : words) {
        target.push_back(Value<T>::parse(word.text, word.folder));
      }
    };
    option.resolve = [&target] {
      Resolved resolved;
      for (const T& value : target) Value<T>::resolve(value, resolved);
      return resolved;
    };
  }

  static std::vector<Word> split_at_commas(const std::vector<Word>& words);

  std::deque<Option> options_;
  std::map<std::string, Preset> presets_;
};

}  // namespace semcortex::cli
