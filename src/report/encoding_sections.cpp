#include "report/sections.hpp"

namespace semcortex::report {

Sections encoding_sections() { return {}; }

}  // namespace semcortex::report
