#pragma once

#include "pipeline/plan.hpp"

namespace semcortex::pipeline {

/// What `semcortex submit` was asked to do.
struct Request {
  Plan plan;
  bool local = false;
  bool dry_run = false;
  bool status = false;
  bool wait = false;
};

/// From the words after "submit", the config file and the site file. Throws InputError.
Request read_request(const Words& words);

}  // namespace semcortex::pipeline
