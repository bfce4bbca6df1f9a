# The electrode lanes. Sets lane_design, lane_files, lane_package and lane_models.
