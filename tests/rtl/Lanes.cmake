# The tests of the electrode lanes and their units.

# The stand-in under another name, so that it can run beside the lane that it stands for.
set(stand_in ${RTL_FOLDER}/simulation/operators/pair_lane.sv)
file(READ ${stand_in} text)
string(REPLACE "module pair_lane" "module quick_lane" text "${text}")
file(CONFIGURE OUTPUT quick_lane.sv CONTENT "${text}" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stand_in})

function(wavelane_add_bench name)
  set(EXTRA_RTL_FILES ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sv)
  set(design ${RTL_DESIGN} ${PROJECT_BINARY_DIR}/backends/rtl/generated/lane_terms.sv
             -y ${CMAKE_CURRENT_BINARY_DIR} ${EXTRA_RTL_FILES} --top-module ${name})
  wavelane_verilate(${name} -O0 -Wall -Wno-UNUSEDPARAM ${ARGN} ${design})
  # The linter of the C++ tests needs the header.
  add_dependencies(operator_bench_sources ${name}_sources)
endfunction()

wavelane_add_bench(unit_bench)
# These options keep one copy of a repeated module's code, which is much quicker to compile.
wavelane_add_bench(lane_bench -fno-inline -fno-gate -fno-dfg -fno-expand)
wavelane_add_test(lane_tests lane_accuracy_test.cpp lane_hardware_test.cpp)
target_link_libraries(lane_tests PRIVATE unit_bench lane_bench)
