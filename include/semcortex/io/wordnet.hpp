#pragma once

#include <string>

#include "semcortex/features/hierarchy.hpp"
#include "semcortex/io/files.hpp"

namespace semcortex::io {

/// Where WordNet's database is: `named` or its subfolder dict, or else $WNSEARCHDIR, or else Debian's place.
/// Throws InputError if it is not there.
Path wordnet_folder(const std::optional<Path>& named = std::nullopt);

/// The files that `read_wordnet` reads, for digests.
std::vector<Path> wordnet_files(const Path& folder);

/// "3.0", from the licence at the head of the files; empty if it does not say.
std::string wordnet_version(const Path& folder);

/// Every synset, named as NLTK names it (`wolf.n.01`), with its hypernyms and instance hypernyms as parents.
/// Any sense of any of its words finds it too: `canis_familiaris.n.01` is `dog.n.01`.
features::Hierarchy read_wordnet(const Path& folder);

}  // namespace semcortex::io
