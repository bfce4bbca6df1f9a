set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)

add_executable(run-wavelane run_wavelane.cpp)
target_link_libraries(run-wavelane PRIVATE wavelane wavelane_flags)

add_executable(run-hypre run_hypre.cpp)
target_include_directories(run-hypre PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(run-hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
target_link_libraries(run-hypre PRIVATE ${HYPRE_LIBRARY} MPI::MPI_CXX wavelane_flags)

add_executable(wavelane-vs-hypre main.cpp results.cpp trial.cpp)
set_source_files_properties(main.cpp results.cpp PROPERTIES COMPILE_OPTIONS -Og)
target_compile_definitions(wavelane-vs-hypre PRIVATE
  MPIEXEC="${MPIEXEC_EXECUTABLE}"
  RUN_HYPRE="$<TARGET_FILE:run-hypre>"
  RUN_WAVELANE="$<TARGET_FILE:run-wavelane>")
add_dependencies(wavelane-vs-hypre run-hypre run-wavelane)
target_link_libraries(wavelane-vs-hypre PRIVATE wavelane wavelane_flags CLI11::CLI11 fmt::fmt
                                                nlohmann_json::nlohmann_json)
