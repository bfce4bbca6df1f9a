find_package(nlohmann_json REQUIRED)

# The adder again, but blind to the sticky bit when it rounds a sum that has carried.
set(adder ${RTL_FOLDER}/hardware/operators/fp_add.sv)
file(READ ${adder} text)
string(REPLACE "module fp_add" "module faulty_add" text "${text}")
string(REPLACE "normal7[2:0] != 0" "normal7[2:1] != 0 || 1'b0 && normal7[0]" text "${text}")
file(CONFIGURE OUTPUT faulty_add.sv CONTENT "${text}" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${adder})

set(bench ${CMAKE_CURRENT_SOURCE_DIR}/operator_bench.sv)
set(EXTRA_RTL_FILES ${bench})
set(bench_design ${RTL_DESIGN} -y ${CMAKE_CURRENT_BINARY_DIR} ${bench} --top-module operator_bench)
wavelane_verilate(operator_bench -O1 ${bench_design})
wavelane_add_test(operator_tests operator_test.cpp)
target_link_libraries(operator_tests PRIVATE operator_bench)
target_compile_options(operator_tests PRIVATE -O2)

# Three channels are no power of two, and so cover more than two would.
set(small -GMatrixChannels=3 -GWindowLines=8 -GHeatSteps=2 -GHeatBeats=4)
wavelane_add_model(small_quick_model -O1 ${small} -y ${RTL_FOLDER}/simulation/operators)
wavelane_add_model(small_exact_model -O1 ${small})
set(small_amr -GImage=1 -GTileOctets=32)
wavelane_add_model(small_quick_amr_model -O1 ${small_amr} -y ${RTL_FOLDER}/simulation/operators)
wavelane_add_model(small_exact_amr_model -O1 ${small_amr})
# Only the pair lanes are real in the exact one.
set(small_electrode -GImage=4 -GMatrixChannels=1 -GZeroWaveLanes=3 -GShortRangeLanes=2 -GWaveLanes=1
    -GWideZeroWaveLanes=0 -GWideShortRangeLanes=0 -GWideWaveLanes=0 -y ${RTL_FOLDER}/simulation/operators)
wavelane_add_model(small_quick_electrode_model -O0 ${small_electrode})
configure_file(${RTL_FOLDER}/hardware/engines/pair_lane.sv real_lane/pair_lane.sv COPYONLY)
wavelane_add_model(small_exact_electrode_model -O0 -y ${CMAKE_CURRENT_BINARY_DIR}/real_lane ${small_electrode})
wavelane_add_test(rtl_tests amr_test.cpp driver_test.cpp electrode_test.cpp engine_test.cpp solve_test.cpp)
target_link_libraries(rtl_tests PRIVATE wavelane_rtl_driver small_quick_model small_exact_model
                                        small_quick_amr_model small_exact_amr_model
                                        small_quick_electrode_model small_exact_electrode_model
                                        wavelane_rtl_images nlohmann_json::nlohmann_json)
target_compile_definitions(rtl_tests PRIVATE VITIS_FOLDER="${RTL_FOLDER}/vitis")
add_dependencies(rtl_tests wavelane_rtl)

# The tests that every other device runs.
add_test(NAME kernel_tests_in_simulation COMMAND kernel_tests --gtest_filter=*/fpga_sim)
# Recorded results of other programs.
add_test(NAME amr_tests_in_simulation COMMAND amr_tests --gtest_filter=*OnTheEngines)
add_test(NAME electrode_tests_in_simulation COMMAND electrode_files_tests --gtest_filter=*OnTheEngines)
set_tests_properties(kernel_tests_in_simulation amr_tests_in_simulation electrode_tests_in_simulation
                     PROPERTIES ENVIRONMENT WAVELANE_TEST_SIMULATION=1)

set(lint ${WAVELANE_VERILATOR} --lint-only -Wall --assert)
foreach(image IN LISTS RTL_IMAGES)
  list(FIND RTL_IMAGES ${image} number)
  # The benches lint the real pair lanes; 59 of them would take half a minute.
  set(stand_ins)
  if(image MATCHES electrode)
    set(stand_ins -y ${RTL_FOLDER}/simulation/operators)
  endif()
  add_test(NAME rtl_lint_of_${image} COMMAND ${lint} -GImage=${number} ${stand_ins} ${RTL_DESIGN}
           ${RTL_FOLDER}/vitis/wavelane_kernel.sv --top-module wavelane_kernel)
endforeach()
add_test(NAME rtl_lint_of_quick_operators
         COMMAND ${lint} ${small} -y ${RTL_FOLDER}/simulation/operators ${RTL_DESIGN}
                 ${RTL_FOLDER}/hardware/wavelane_core.sv --top-module wavelane_core)
add_test(NAME rtl_lint_of_bench COMMAND ${lint} -Wno-UNUSEDPARAM ${bench_design})

include(Lanes.cmake)
