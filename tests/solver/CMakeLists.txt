find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
wavelane_add_device_test(solver_tests ${sources})
target_link_libraries(solver_tests PRIVATE nlohmann_json::nlohmann_json)
