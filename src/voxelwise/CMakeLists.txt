semcortex_module(voxelwise PUBLIC semcortex::encoding semcortex::inputs semcortex::job)
