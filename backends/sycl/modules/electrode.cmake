# The defaults are the balance of the paper's design in double precision.
set(WAVELANE_FPGA_ZERO_WAVE_LANES 8 CACHE STRING "Pairs in a cycle of the electrodes' zero wave vector")
set(WAVELANE_FPGA_SHORT_RANGE_LANES 4 CACHE STRING "Pairs in a cycle of the electrodes' short range")
set(WAVELANE_FPGA_WAVE_LANES 1 CACHE STRING "Pairs in a cycle of the electrodes' other wave vectors")

set(lanes)
foreach(count ZERO_WAVE_LANES SHORT_RANGE_LANES WAVE_LANES)
  if(NOT WAVELANE_FPGA_${count} MATCHES "^[1-9][0-9]*$")
    message(FATAL_ERROR "WAVELANE_FPGA_${count} is '${WAVELANE_FPGA_${count}}'; give a whole number from 1.")
  endif()
  list(APPEND lanes WAVELANE_${count}=${WAVELANE_FPGA_${count}})
endforeach()

list(APPEND modules electrode)
set(electrode_definitions ${lanes} WAVELANE_SUMS=DirectKernels)

set(images electrode-short-range electrode-zero-wave electrode-waves)
set(sums ShortRangeKernels ZeroWaveKernels WaveKernels)
foreach(image sum IN ZIP_LISTS images sums)
  list(APPEND modules ${image})
  set(${image}_definitions ${lanes} WAVELANE_SUMS=${sum})
  set(${image}_inventory electrode)
  set(${image}_on_request ON)
endforeach()
