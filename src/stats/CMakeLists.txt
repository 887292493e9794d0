find_package(Boost REQUIRED CONFIG)
semcortex_module(stats PUBLIC semcortex::numeric PRIVATE Boost::headers)
