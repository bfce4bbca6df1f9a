wavelane_add_device_test(electrode_tests hard_cells_test.cpp methods_test.cpp reference.cpp solver_test.cpp)
set_source_files_properties(reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
