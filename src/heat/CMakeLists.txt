target_sources(
  wavelane
  PRIVATE cell_table.cpp
          elements.cpp
          grid.cpp
          matrix_steps.cpp
          mesh.cpp
          output.cpp
          stepping.cpp)
