semcortex_module(motion PUBLIC semcortex::core)
