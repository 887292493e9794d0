#include "report/sections.hpp"

namespace semcortex::report {

Sections similarity_sections() { return {}; }

}  // namespace semcortex::report
