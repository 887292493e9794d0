#pragma once

#include <string>

#include "semcortex/brain/graph.hpp"

namespace semcortex::brain {

/// A picture of the brain in which each pixel is a voxel's number, so that any map can be drawn by look-up.
struct Chart {
  static constexpr std::int32_t background = -2;

  enum class Kind { flat_map, surface, slices };

  /// Text that stands just above a point.
  struct Note {
    std::string text;
    double column = 0;
    double row = 0;
  };

  struct Region {
    std::string name;
    std::vector<std::int32_t> pixels;  ///< Counted row by row, and ascending.
  };

  Kind kind = Kind::flat_map;
  MatrixOf<std::int32_t> voxels = {};  ///< The top row first. Cortex that lies in no voxel is `no_voxel`.
  MatrixOf<std::uint8_t> shade = {};   ///< The grey of the folds or, on a surface, the light.
  double pixel_mm = not_a_number;
  std::vector<Note> notes = {};
  std::vector<Region> regions = {};

  /// All background.
  static Chart blank(Kind kind, Index rows, Index columns);
  static constexpr std::uint8_t gyrus = 200;
  static constexpr std::uint8_t sulcus = 150;

  void add_region(std::string name, std::span<const Index> its_voxels);
};

enum class Side { left, right, unknown };

struct Hemisphere {
  Mesh shown;                 ///< Flat, inflated or folded.
  Mesh anatomy = {};          ///< The same vertices, folded, if they are known.
  std::vector<Index> voxels;  ///< Of each vertex.
  Side side = Side::unknown;
};

/// Flat hemispheres lie side by side, the left on the left; with their anatomy, they are turned so that the
/// occipital poles meet, and are shaded by their folds. Others are seen from both sides and from below.
Chart chart_of(std::vector<Hemisphere> hemispheres);

/// Up to 24 slices, with the subject's left on the left. They are axial unless the mask is a slab that lies
/// another way.
Chart chart_of(const Mask& mask);

}  // namespace semcortex::brain
