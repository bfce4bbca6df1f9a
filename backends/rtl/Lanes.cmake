# The electrode lanes. Sets lane_design, lane_files, lane_package and lane_models.
set(WAVELANE_RTL_LANE_BITS "64;40;32" CACHE STRING "The widths of the floats that electrode lanes can have")

file(GLOB lane_generator_sources CONFIGURE_DEPENDS generator/lanes/*.cpp)
file(GLOB lane_design CONFIGURE_DEPENDS generator/lanes/*pp)
list(APPEND lane_design ${here}/driver/lane_layout.hpp ${SOURCES}/kernels/electrode/math.hpp
                        ${SOURCES}/kernels/electrode/rules.hpp)
add_executable(wavelane-lane-generator ${lane_generator_sources})
target_link_libraries(wavelane-lane-generator PRIVATE wavelane_rtl_flags)
target_compile_options(wavelane-lane-generator PRIVATE -O0)
set_target_properties(wavelane-lane-generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY . UNITY_BUILD ON
                                                         UNITY_BUILD_BATCH_SIZE 0)

set(lane_package ${generated}/lanes_pkg.sv)
set(lane_files ${lane_package} ${generated}/lane_terms.sv)
add_custom_command(OUTPUT ${lane_files} ${generated}/circuit_models.cpp
                   COMMAND wavelane-lane-generator ${generated} ${WAVELANE_RTL_LANE_BITS}
                   DEPENDS wavelane-lane-generator VERBATIM)

add_library(wavelane_circuit_models OBJECT ${generated}/circuit_models.cpp)
add_dependencies(wavelane_circuit_models rtl-sources)
target_include_directories(wavelane_circuit_models PRIVATE ..)
set_target_properties(wavelane_circuit_models PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set(lane_models wavelane_lane_models)
add_library(wavelane_lane_models STATIC simulation/lane_model.cpp $<TARGET_OBJECTS:wavelane_circuit_models>)
target_include_directories(wavelane_lane_models PUBLIC ..)
target_link_libraries(wavelane_lane_models PRIVATE wavelane_flags)
foreach(target wavelane_circuit_models wavelane_lane_models)
  target_compile_options(${target} PRIVATE -O3 -fvisibility=hidden)
endforeach()
