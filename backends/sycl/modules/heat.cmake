set(WAVELANE_FPGA_HEAT_LANES 4 CACHE STRING "Grid points in a cycle, in either launch form")
set(WAVELANE_FPGA_HEAT_STEPS 4 CACHE STRING "Heat steps that a single task chains")
set(WAVELANE_FPGA_HEAT_WIDTH 256 CACHE STRING "Columns of a single task's line buffers")

if(NOT WAVELANE_FPGA_HEAT_LANES MATCHES "^(1|2|4|8|16)$")
  message(FATAL_ERROR "WAVELANE_FPGA_HEAT_LANES must be 1, 2, 4, 8 or 16.")
endif()
if(NOT WAVELANE_FPGA_HEAT_STEPS MATCHES "^[1-9][0-9]*$")
  message(FATAL_ERROR "WAVELANE_FPGA_HEAT_STEPS must be a whole number from 1.")
endif()

list(APPEND modules heat)
set(heat_definitions WAVELANE_HEAT_LANES=${WAVELANE_FPGA_HEAT_LANES}
                     WAVELANE_HEAT_STEPS=${WAVELANE_FPGA_HEAT_STEPS}
                     WAVELANE_HEAT_WIDTH=${WAVELANE_FPGA_HEAT_WIDTH})
