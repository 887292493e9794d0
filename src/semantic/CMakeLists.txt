semcortex_module(semantic PUBLIC semcortex::encoding semcortex::features)
