target_sources(
  wavelane
  PRIVATE api/blas.cpp
          api/device.cpp
          api/names.cpp
          api/solver.cpp
          device/capacity.cpp
          device/executor.cpp
          device/profiler.cpp
          device/registry.cpp
          multigrid/aggregation.cpp
          multigrid/coarse_solver.cpp
          multigrid/given_levels.cpp
          multigrid/hierarchy.cpp
          multigrid/modes.cpp
          multigrid/smoother.cpp
          multigrid/transfer.cpp
          solver/joint_pass.cpp
          solver/options.cpp
          solver/plan.cpp
          solver/strategy.cpp
          solver/verdict.cpp
          solver/workshop.cpp
          sparse/cg.cpp
          sparse/direct.cpp
          sparse/front_schedule.cpp
          sparse/gauss_seidel.cpp
          sparse/gmres.cpp
          sparse/iteration.cpp
          sparse/refinement.cpp
          sparse/renumbering.cpp
          sparse/system_matrix.cpp
          sparse/true_residual.cpp)
target_link_libraries(wavelane PRIVATE Eigen3::Eigen wavelane_klu ${CMAKE_DL_LIBS})
target_compile_definitions(wavelane PRIVATE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
