# The libraries under the commands. They see only wavelane's public headers.

find_package(nlohmann_json REQUIRED)

# None of this code is hot, and the parsers' templates take long to optimise, or to parse for each
# file anew.
function(add_tool name)
  add_library(wavelane_${name} STATIC ${ARGN})
  target_compile_options(wavelane_${name} PRIVATE -Og)
  set_target_properties(wavelane_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(wavelane_${name} PUBLIC . ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(wavelane_${name} PRIVATE wavelane_flags fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

foreach(folder IN ITEMS results support report studies estimate)
  file(GLOB_RECURSE ${folder}_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
endforeach()

add_tool(results ${results_sources})
target_compile_definitions(wavelane_results PRIVATE WAVELANE_VERSION="${PROJECT_VERSION}")

# The tests and the fuzzer call the readers of boards directly, without the rest.
set(board_sources estimate/board.cpp estimate/lanes.cpp)
list(REMOVE_ITEM estimate_sources ${board_sources})
list(REMOVE_ITEM support_sources support/spelling.cpp)
add_tool(spelling support/spelling.cpp)
add_tool(boards ${board_sources})
target_link_libraries(wavelane_boards PUBLIC wavelane_spelling)

# The shipped boards are compiled in, so that the program needs no files beside it.
file(GLOB board_files CONFIGURE_DEPENDS estimate/boards/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${board_files})
set(shipped_boards)
foreach(file IN LISTS board_files)
  cmake_path(GET file STEM LAST_ONLY name)
  file(READ ${file} text)
  string(APPEND shipped_boards "{\"${name}\", R\"board(${text})board\"},\n")
endforeach()
file(CONFIGURE OUTPUT shipped_boards.inc CONTENT "@shipped_boards@" @ONLY)
target_include_directories(wavelane_boards PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_tool(support ${support_sources})
target_link_libraries(wavelane_support PUBLIC wavelane wavelane_spelling)

add_tool(report ${report_sources})
# A page takes milliseconds even so.
target_compile_options(wavelane_report PRIVATE -O0)
target_link_libraries(wavelane_report PUBLIC wavelane_results wavelane_support)

add_tool(studies ${studies_sources})
target_link_libraries(wavelane_studies PUBLIC wavelane_report)

# The clock and the watts that turn simulated cycles into seconds and joules.
if(NOT WAVELANE_RTL_BOARD)
  set(WAVELANE_RTL_BOARD ${CMAKE_CURRENT_SOURCE_DIR}/estimate/boards/u280.json)
endif()
file(READ ${WAVELANE_RTL_BOARD} board)
string(JSON simulated_product GET "${board}" description)
string(JSON simulated_megahertz GET "${board}" megahertz value)
string(JSON simulated_watts ERROR_VARIABLE no_watts GET "${board}" watts value)
if(no_watts)
  set(simulated_watts 0)
endif()
configure_file(studies/simulated_board.hpp.in simulated_board.hpp @ONLY)
target_include_directories(wavelane_studies PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_tool(estimate ${estimate_sources})
target_link_libraries(wavelane_estimate PUBLIC wavelane_boards wavelane_studies)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS estimate/rtl_area.json)
file(READ estimate/rtl_area.json rtl_area)
file(CONFIGURE OUTPUT rtl_area.inc CONTENT "R\"area(@rtl_area@)area\"\n" @ONLY)
target_include_directories(wavelane_estimate PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
