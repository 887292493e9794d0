semcortex_module(simulation PUBLIC semcortex::encoding semcortex::features)
