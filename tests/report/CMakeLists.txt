# Part of the command line's tests, since a program of their own would parse the same headers again.
target_sources(cli_tests PRIVATE format_test.cpp opening_test.cpp page_test.cpp verdict_test.cpp)
target_link_libraries(cli_tests PRIVATE wavelane_results)
target_compile_definitions(cli_tests PRIVATE
                           RESULTS_OF_VERSION_1="${CMAKE_CURRENT_SOURCE_DIR}/version-1.json"
                           RESULTS_OF_THE_RELEASE="${CMAKE_CURRENT_SOURCE_DIR}/written-by-0.1.0.json")
