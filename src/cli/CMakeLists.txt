find_package(Boost REQUIRED CONFIG COMPONENTS program_options)
semcortex_module(cli PUBLIC semcortex::io PRIVATE Boost::program_options)
