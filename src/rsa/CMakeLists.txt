semcortex_module(rsa PUBLIC semcortex::stats semcortex::brain)
