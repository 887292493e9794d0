semcortex_module(brain PUBLIC semcortex::core)
