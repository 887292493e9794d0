semcortex_module(simulation PUBLIC semcortex::rsa semcortex::encoding semcortex::features)
