find_package(nlohmann_json REQUIRED)

wavelane_add_device_test(solver_tests accuracy_test.cpp methods_test.cpp pitfalls_test.cpp
                         precondition_test.cpp preparation_test.cpp reference_test.cpp)
target_link_libraries(solver_tests PRIVATE nlohmann_json::nlohmann_json)
