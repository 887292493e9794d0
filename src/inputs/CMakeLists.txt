semcortex_module(inputs PUBLIC semcortex::cli semcortex::io semcortex::rsa semcortex::vision)
