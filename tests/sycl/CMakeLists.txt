find_package(nlohmann_json REQUIRED)

set(sources absent_test.cpp guards_test.cpp)
if(TARGET sycl)
  list(APPEND sources plugins_test.cpp targets_test.cpp)
endif()
wavelane_add_test(sycl_tests ${sources})
target_compile_definitions(sycl_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                              DPCPP_FOLDER="${WAVELANE_DPCPP}")
target_link_libraries(sycl_tests PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(sycl_tests wavelane_cli)
