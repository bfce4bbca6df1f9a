add_executable(example_solve_csr solve_csr.cpp)
target_link_libraries(example_solve_csr PRIVATE wavelane::wavelane wavelane_flags)

add_executable(example_jacobi_pcg jacobi_pcg.cpp)
target_link_libraries(example_jacobi_pcg PRIVATE wavelane::wavelane wavelane_flags)
