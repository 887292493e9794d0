#pragma once

namespace semcortex::parallel {

/// Makes SIGUSR1 and SIGTERM ask for a clean stop. Call it first of all, since either would otherwise kill.
void listen_for_stop();

[[nodiscard]] bool stop_signalled();

}  // namespace semcortex::parallel
