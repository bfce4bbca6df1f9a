find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(wavelane_cli ${cli_sources})
# None of this code is hot, and the parsers' templates take long to optimise, or to parse for
# each file anew.
target_compile_options(wavelane_cli PRIVATE -Og)
set_target_properties(wavelane_cli PROPERTIES OUTPUT_NAME wavelane
                                              UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(wavelane_cli PRIVATE .)
target_link_libraries(wavelane_cli PRIVATE wavelane wavelane_flags CLI11::CLI11 fmt::fmt
                                           nlohmann_json::nlohmann_json)
target_link_libraries(wavelane_cli PRIVATE wavelane_estimate wavelane_studies)
