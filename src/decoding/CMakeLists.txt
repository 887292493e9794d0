semcortex_module(decoding PUBLIC semcortex::stats)
