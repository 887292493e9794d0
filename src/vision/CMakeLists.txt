semcortex_module(vision PUBLIC semcortex::numeric PkgConfig::hwy)
