semcortex_module(features PUBLIC semcortex::stats)
