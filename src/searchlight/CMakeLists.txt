semcortex_module(searchlight PUBLIC semcortex::rsa semcortex::inputs semcortex::job)
