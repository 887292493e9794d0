#pragma once

#include "semcortex/io/hdf5.hpp"
#include "semcortex/rsa/map_inference.hpp"

// How result.h5 holds a map.
namespace semcortex::searchlight {

std::string map_path(const std::string& map, std::string_view dataset = "");

template <class Values>
void store_labelled(io::Hdf5File& file, const std::string& name, const Values& values,
                    const char* axes = "sphere") {
  file.write(name, values);
  file.label_axes(name, axes);
}

Vector stored_vector(const io::Hdf5File& file, const std::string& name);

void store_null(io::Hdf5File& file, const std::string& map, const rsa::MapNull& null);
rsa::MapNull stored_null(const io::Hdf5File& file, const std::string& map);

}  // namespace semcortex::searchlight
