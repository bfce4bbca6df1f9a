target_sources(
  wavelane
  PRIVATE couplings.cpp
          dense.cpp
          direct_sums.cpp
          engine.cpp
          fast_sums.cpp
          inverse.cpp
          iterative.cpp
          layout.cpp
          long_cell.cpp
          mesh.cpp
          refinement.cpp
          solver.cpp
          split.cpp
          system.cpp
          tree.cpp
          warnings.cpp)
