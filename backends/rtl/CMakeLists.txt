set(WAVELANE_RTL_TOOLS "" CACHE PATH "The folder that holds bin/verilator and bin/yosys")
set(WAVELANE_RTL_BOARD ${PROJECT_SOURCE_DIR}/tools/estimate/boards/u280.json CACHE FILEPATH
    "The board file whose memory channels fpga-sim has")
set(WAVELANE_RTL_LANES "" CACHE STRING "Other lane counts for fpga-sim's electrode images, such as WaveLanes=8")
find_program(WAVELANE_VERILATOR verilator PATHS ${WAVELANE_RTL_TOOLS}/bin NO_DEFAULT_PATH)
find_path(XRT_INCLUDE_DIR experimental/xrt_ip.h HINTS $ENV{XILINX_XRT}/include PATH_SUFFIXES xrt)
find_library(XRT_LIBRARY xrt_coreutil HINTS $ENV{XILINX_XRT}/lib)
if(NOT WAVELANE_VERILATOR OR NOT XRT_INCLUDE_DIR OR NOT XRT_LIBRARY)
  if(WAVELANE_RTL STREQUAL "REQUIRED")
    message(FATAL_ERROR "Verilator or XRT was not found, and the RTL plugin is required.")
  endif()
  message(NOTICE "Verilator or XRT was not found: building without the RTL plugin.")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(GLOB_RECURSE hardware CONFIGURE_DEPENDS hardware/*.sv)
file(GLOB_RECURSE simulated_parts CONFIGURE_DEPENDS simulation/*.sv)
file(GLOB generator_sources CONFIGURE_DEPENDS generator/*.cpp)
include(Lanes.cmake)

# The driver refuses an image whose digest is not its own. Comments and blanks do not count.
set(design ${hardware} ${lane_design} ${here}/vitis/wavelane_kernel.sv ${generator_sources} ${here}/driver/interface.hpp ${here}/driver/formulas.hpp
           ${SOURCES}/kernels/linalg/rules.hpp ${SOURCES}/kernels/heat/steps.hpp ${SOURCES}/kernels/amr/sweep.hpp
           ${SOURCES}/kernels/amr/block.hpp)
set(code)
foreach(file IN LISTS design)
  file(READ ${file} text)
  string(REGEX REPLACE "//[^\n]*|[ \t\r\n]+" "" text "${text}")
  string(APPEND code "${text}")
endforeach()
string(SHA256 design_digest "${code}")
string(SUBSTRING ${design_digest} 0 8 design_digest)

file(READ ${WAVELANE_RTL_BOARD} board)
string(JSON board_description GET "${board}" description)
string(JSON board_figures GET "${board}" megahertz value)
foreach(key megabytes gigabytes_per_second latency_nanoseconds least_burst_bytes turnaround_nanoseconds)
  string(JSON figure GET "${board}" memory_channel ${key} value)
  string(APPEND board_figures ", ${figure}")
endforeach()
configure_file(constants.cpp.in constants.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${design} ${WAVELANE_RTL_BOARD})

add_library(wavelane_rtl_flags INTERFACE)
target_include_directories(wavelane_rtl_flags INTERFACE ..)
target_link_libraries(wavelane_rtl_flags INTERFACE wavelane_internal)
# A fused multiply-add would spoil the exact splitting of a double.
target_compile_options(wavelane_rtl_flags INTERFACE -ffp-contract=off)

add_executable(wavelane-rtl-generator ${generator_sources} ${CMAKE_CURRENT_BINARY_DIR}/constants.cpp)
target_link_libraries(wavelane-rtl-generator PRIVATE wavelane_rtl_flags)
set_target_properties(wavelane-rtl-generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
set(pipelines ${generated}/interface_pkg.sv ${generated}/vector_lane.sv ${generated}/heat_lane.sv
              ${generated}/sweep_lane.sv ${generated}/ghost_lane.sv)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${pipelines} COMMAND wavelane-rtl-generator ${generated}
                   DEPENDS wavelane-rtl-generator VERBATIM)
add_custom_target(rtl-sources DEPENDS ${pipelines} ${lane_files})

execute_process(COMMAND ${WAVELANE_VERILATOR} --getenv VERILATOR_ROOT OUTPUT_VARIABLE verilator_root
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_library(wavelane_verilated STATIC ${verilator_root}/include/verilated.cpp
                                      ${verilator_root}/include/verilated_threads.cpp)
target_include_directories(wavelane_verilated SYSTEM PUBLIC ${verilator_root}/include
                                                            ${verilator_root}/include/vltstd)
target_link_libraries(wavelane_verilated PUBLIC ${lane_models})
target_compile_options(wavelane_verilated PUBLIC -ffp-contract=off -fvisibility=hidden)
set_target_properties(wavelane_verilated PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Verilator's arguments for the design as it is synthesised. Modules are found by their files' names.
set(RTL_DESIGN ${here}/hardware/types_pkg.sv ${generated}/interface_pkg.sv ${lane_package})
foreach(folder hardware hardware/operators hardware/memory hardware/engines hardware/amr hardware/electrode
               simulation vitis)
  list(APPEND RTL_DESIGN -y ${here}/${folder})
endforeach()
list(APPEND RTL_DESIGN -y ${generated})
set(RTL_DESIGN ${RTL_DESIGN} CACHE INTERNAL "")
set(RTL_FILES ${hardware} ${simulated_parts} ${pipelines} ${lane_files} CACHE INTERNAL "")
set(RTL_FOLDER ${here} CACHE INTERNAL "")

# A library with the class V_NAME, which Verilator makes from the further arguments.
function(wavelane_verilate name optimisation)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(sources ${folder}/fast_0.cpp ${folder}/fast_1.cpp ${folder}/slow.cpp)
  add_custom_command(OUTPUT ${sources} ${folder}/V_${name}.h
    COMMAND ${CMAKE_COMMAND} -DVERILATOR=${WAVELANE_VERILATOR} -DFOLDER=${folder}
            "-DARGUMENTS=--prefix;V_${name};${ARGN}" -P ${RTL_FOLDER}/Verilate.cmake
    DEPENDS rtl-sources ${RTL_FILES} ${RTL_FOLDER}/Verilate.cmake ${EXTRA_RTL_FILES} VERBATIM)
  add_custom_target(${name}_sources DEPENDS ${sources})
  add_library(${name} STATIC ${sources})
  add_dependencies(${name} ${name}_sources)
  target_include_directories(${name} SYSTEM PUBLIC ${folder})
  target_link_libraries(${name} PUBLIC wavelane_verilated)
  target_compile_options(${name} PRIVATE ${optimisation})
  set_source_files_properties(${folder}/slow.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endfunction()

# The same for the whole design, with the function make_NAME of simulation/model.hpp.
function(wavelane_add_model name optimisation)
  wavelane_verilate(${name} ${optimisation} ${ARGN} ${RTL_DESIGN}
                    ${RTL_FOLDER}/hardware/wavelane_core.sv --top-module wavelane_core)
  target_sources(${name} PRIVATE ${RTL_FOLDER}/simulation/model.cpp)
  target_include_directories(${name} PRIVATE ${RTL_FOLDER}/..)
  target_compile_definitions(${name} PRIVATE MODEL=V_${name} MODEL_HEADER="V_${name}.h"
                                             MAKE_MODEL=make_${name})
endfunction()

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.cpp kernels/*.cpp)
add_library(wavelane_rtl_driver STATIC ${driver_sources} simulation/memory_channel.cpp
            simulation/simulator.cpp ${CMAKE_CURRENT_BINARY_DIR}/constants.cpp)
target_link_libraries(wavelane_rtl_driver PUBLIC wavelane_rtl_flags)
target_compile_options(wavelane_rtl_driver PRIVATE -O2)

# The images are numbered as in driver/interface.hpp.
set(RTL_IMAGES solver amr electrode64 electrode40 electrode32 CACHE INTERNAL "")
add_library(wavelane_rtl_images STATIC simulation/images.cpp)
target_link_libraries(wavelane_rtl_images PRIVATE wavelane_rtl_flags)
foreach(image IN LISTS RTL_IMAGES)
  list(FIND RTL_IMAGES ${image} number)
  set(parameters Image=${number})
  if(image MATCHES electrode)
    list(APPEND parameters ${WAVELANE_RTL_LANES})
  endif()
  list(TRANSFORM parameters PREPEND -G)
  wavelane_add_model(${image}_model -O1 ${parameters} -y ${here}/simulation/operators)
  target_link_libraries(wavelane_rtl_images PRIVATE ${image}_model)
endforeach()

add_library(wavelane_rtl MODULE plugin.cpp xrt/xrt_board.cpp)
target_include_directories(wavelane_rtl SYSTEM PRIVATE ${XRT_INCLUDE_DIR})
target_link_libraries(wavelane_rtl PRIVATE wavelane_rtl_driver wavelane_rtl_images ${XRT_LIBRARY})
set_target_properties(wavelane_rtl wavelane_rtl_driver wavelane_rtl_images PROPERTIES CXX_VISIBILITY_PRESET hidden)
set_target_properties(wavelane_rtl PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
