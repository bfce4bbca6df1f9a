find_package(nlohmann_json REQUIRED)

add_library(bench_fakes MODULE fakes.cpp)
target_include_directories(bench_fakes PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(bench_fakes PRIVATE -O0)
target_link_libraries(bench_fakes PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(bench_fakes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

wavelane_add_device_test(bench_tests command_test.cpp faults_test.cpp kernels_test.cpp
                         load_test.cpp)
target_compile_definitions(bench_tests PRIVATE PROGRAM_FOLDER="$<TARGET_FILE_DIR:wavelane_cli>"
                                               FAKES="$<TARGET_FILE:bench_fakes>"
                                               HAS_MPI=$<TARGET_EXISTS:wavelane_mpi>
                                               HAS_RTL=$<TARGET_EXISTS:wavelane_rtl>)
target_link_libraries(bench_tests PRIVATE wavelane_studies nlohmann_json::nlohmann_json)
add_dependencies(bench_tests wavelane_cli bench_fakes)

add_executable(wavelane-timing-cost EXCLUDE_FROM_ALL timing_cost.cpp)
target_link_libraries(wavelane-timing-cost PRIVATE wavelane wavelane_results wavelane_flags fmt::fmt)
