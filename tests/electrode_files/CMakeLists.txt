find_package(PNG REQUIRED)

wavelane_add_device_test(electrode_files_tests readers_test.cpp frames_test.cpp)
target_link_libraries(electrode_files_tests PRIVATE PNG::PNG)
