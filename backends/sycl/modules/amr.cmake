set(WAVELANE_FPGA_AMR_UNROLL 2 CACHE STRING "Variables that a single task updates side by side")
set(WAVELANE_FPGA_AMR_ON_CHIP 1 CACHE STRING "Variables of a block on chip at once: 1, or all")
set(WAVELANE_FPGA_AMR_SIDE 10 CACHE STRING "Cells along each side of the on-chip copy of a block")

set(amr_definitions)
foreach(count UNROLL ON_CHIP SIDE)
  if(NOT WAVELANE_FPGA_AMR_${count} MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "WAVELANE_FPGA_AMR_${count} is '${WAVELANE_FPGA_AMR_${count}}'; "
                        "give a whole number from 1.")
  endif()
  list(APPEND amr_definitions WAVELANE_AMR_${count}=${WAVELANE_FPGA_AMR_${count}})
endforeach()
list(APPEND modules amr)
