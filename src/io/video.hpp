#pragma once

#include "semcortex/io/film.hpp"

namespace semcortex::io {

/// The first video stream of a local file, through the programs ffprobe and ffmpeg.
std::unique_ptr<Film> open_video(const Path& path, const FilmSettings& settings);

}  // namespace semcortex::io
