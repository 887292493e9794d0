semcortex_module(mapping PUBLIC semcortex::semantic semcortex::voxelwise)
