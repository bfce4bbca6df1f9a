wavelane_add_test(io_tests files_test.cpp finite_elements_test.cpp generators_test.cpp
                  matrix_formats_test.cpp muelu_test.cpp)
target_link_libraries(io_tests PRIVATE OpenMP::OpenMP_CXX ZLIB::ZLIB)
