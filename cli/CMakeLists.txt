find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(wavelane_cli
  common_flags.cpp
  console.cpp
  devices_command.cpp
  generate_command.cpp
  hpcg/reports.cpp
  hpcg_command.cpp
  json_output.cpp
  main.cpp
  output_file.cpp
  solve/convergence_plot.cpp
  solve/flags.cpp
  solve/json_report.cpp
  solve/outcome.cpp
  solve/system.cpp
  solve/text_report.cpp
  solve_command.cpp
  spelling.cpp
  text_output.cpp
  usage_error.cpp
  xml_text.cpp)
# None of this code is hot, and the parsers' templates take long to optimise.
target_compile_options(wavelane_cli PRIVATE -Og)
set_target_properties(wavelane_cli PROPERTIES OUTPUT_NAME wavelane)
target_include_directories(wavelane_cli PRIVATE .)
target_link_libraries(wavelane_cli PRIVATE wavelane wavelane_flags CLI11::CLI11 fmt::fmt
                                           nlohmann_json::nlohmann_json)
