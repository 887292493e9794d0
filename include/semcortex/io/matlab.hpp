#pragma once

#include <memory>
#include <string>
#include <vector>

#include "semcortex/io/array.hpp"
#include "semcortex/io/files.hpp"

struct matvar_t;

namespace semcortex::io {

/// A MATLAB variable of any file version, read whole, or a part of one. Elements count from 0, in MATLAB's
/// order. Asking for what it does not hold is an InputError.
class MatlabValue {
 public:
  static std::vector<std::string> variables(const Path& file);
  static MatlabValue read(const Path& file, const std::string& variable);

  [[nodiscard]] Shape shape() const;
  [[nodiscard]] bool is_struct() const;
  [[nodiscard]] bool is_cell() const;
  [[nodiscard]] bool is_numeric() const;

  [[nodiscard]] std::vector<std::string> fields() const;
  [[nodiscard]] MatlabValue field(const std::string& name, Index element = 0) const;
  [[nodiscard]] MatlabValue cell(Index element) const;

  [[nodiscard]] std::unique_ptr<Array> array() const;
  [[nodiscard]] std::vector<double> numbers() const;  ///< last axis fastest
  [[nodiscard]] std::string text() const;

  /// Such as "rdms.mat:RDMs[2].RDM".
  [[nodiscard]] const std::string& place() const { return place_; }

 private:
  MatlabValue(std::shared_ptr<matvar_t> value, std::string place)
      : value_(std::move(value)), place_(std::move(place)) {}
  void check_element(Index element) const;
  [[nodiscard]] MatlabValue part(matvar_t* value, const std::string& suffix) const;

  std::shared_ptr<matvar_t> value_;
  std::string place_;
};

}  // namespace semcortex::io
