#pragma once

#include <sys/types.h>

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "semcortex/core/index.hpp"

namespace semcortex::io {

/// A program found on the PATH and started without a shell, whose output is read as it comes.
class ChildProcess {
 public:
  /// Throws std::system_error if it cannot be started.
  explicit ChildProcess(std::vector<std::string> arguments);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Returns the number of bytes read, which is short only at the end.
  Index read(std::span<std::byte> out);

  /// The next line without its end. Returns false when there is none.
  bool read_line(std::string& line);

  struct Outcome {
    bool succeeded = false;
    std::string complaint;  ///< The first line of its standard error.
  };

  /// Call once all the output has been read.
  Outcome wait();

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
  File errors_;
  File output_;
  pid_t id_ = 0;
};

}  // namespace semcortex::io
