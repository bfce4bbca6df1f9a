target_sources(wavelane PRIVATE
  diffusion.cpp
  elasticity.cpp
  generators.cpp
  grid.cpp
  groundwater.cpp)
target_link_libraries(wavelane PRIVATE OpenMP::OpenMP_CXX)
