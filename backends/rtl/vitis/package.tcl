# Packages the design as a Vitis kernel object. make-image.sh runs this in Vivado.
# Arguments: the chip, the folder of the generated SystemVerilog, a folder to work in, and the
# image as interface_pkg names it.
lassign $argv part generated work image
set here [file dirname [file normalize [info script]]]
set hardware $here/../hardware

# A packaged kernel has its parameters' defaults, so a copy of the top module gets this image as its.
set source [open $here/wavelane_kernel.sv]
set top [open $work/wavelane_kernel.sv w]
puts -nonewline $top [string map [list ImageSolver $image] [read $source]]
close $source
close $top

create_project -force -part $part wavelane_kernel $work/project
add_files -norecurse [glob $hardware/*.sv $hardware/*/*.sv $generated/*.sv \
    $work/wavelane_kernel.sv $here/../simulation/axi_*.sv]
set_property top wavelane_kernel [current_fileset]
update_compile_order -fileset sources_1

ipx::package_project -root_dir $work/ip -vendor wavelane -library kernel -taxonomy /KernelIP \
    -import_files -set_current true
set core [ipx::current_core]
foreach bus [ipx::get_bus_interfaces -of_objects $core *_axi_*] {
    ipx::associate_bus_interfaces -busif [get_property name $bus] -clock ap_clk $core
}
set_property sdx_kernel true $core
set_property sdx_kernel_type rtl $core
set_property ipi_drc {ignore_freq_hz true} $core
set_property vitis_drc {ctrl_protocol ap_ctrl_hs} $core
set_property supported_families {} $core
set_property auto_family_support_level level_2 $core
ipx::create_xgui_files $core
ipx::update_checksums $core
ipx::save_core $core
close_project

package_xo -force -xo_path $work/wavelane_kernel.xo -kernel_name wavelane_kernel \
    -ip_directory $work/ip -kernel_xml $here/kernel.xml
