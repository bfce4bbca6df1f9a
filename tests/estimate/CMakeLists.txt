find_package(nlohmann_json REQUIRED)

# The tests of energy share this program, and so the time to compile its headers.
wavelane_add_device_test(estimate_tests board_test.cpp command_test.cpp papers_test.cpp
                         ../energy/command_test.cpp ../energy/sensor_test.cpp)
target_compile_definitions(estimate_tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(estimate_tests PRIVATE wavelane_boards nlohmann_json::nlohmann_json)
add_dependencies(estimate_tests wavelane_cli)

if(TARGET wavelane_rtl)
  target_sources(estimate_tests PRIVATE simulation_test.cpp)
  add_dependencies(estimate_tests wavelane_rtl)
endif()
