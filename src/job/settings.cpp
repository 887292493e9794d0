#include "semcortex/job/settings.hpp"

#include "job/common_settings.hpp"
#include "semcortex/cli/parse.hpp"

namespace semcortex::job {

Settings::Settings(const std::string& command)
    : name_(command), command_(commands().at(command).make()), common_(std::make_unique<CommonSettings>()) {
  command_->define(options_);
  common_->define(options_);
}

Settings::~Settings() = default;

void Settings::parse(const std::vector<std::string>& words) { cli::parse(options_, {name_, {name_}}, words); }

const cli::Option* Settings::find(std::string_view option) const {
  const auto found = std::ranges::find(options(), option, &cli::Option::name);
  return found == options().end() ? nullptr : &*found;
}

}  // namespace semcortex::job
