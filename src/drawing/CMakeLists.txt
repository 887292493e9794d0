pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
semcortex_module(drawing PUBLIC semcortex::brain PRIVATE PkgConfig::isal PkgConfig::utf8proc)
