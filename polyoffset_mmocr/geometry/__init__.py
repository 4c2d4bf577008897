"""Free functions on polygons and maps. Nothing here imports OpenMMLab."""
