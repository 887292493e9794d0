semcortex_module(encoding PUBLIC semcortex::stats)
