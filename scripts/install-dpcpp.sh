#!/usr/bin/env bash
# Installs DPC++, its CPU runtime and the FPGA emulator from conda-forge, unless they are there.
# Usage: install-dpcpp.sh PREFIX
set -euo pipefail

prefix=$(realpath --canonicalize-missing "$1")
emulator_entry=$prefix/etc/OpenCL/vendors/intel-ocl-fpga-emu.icd

# The last version on conda-forge that compiles for FPGAs.
version=2024.2.1
# Later builds of TBB need GCC 14's libstdc++, and fail in a program that has loaded an older one.
packages=("dpcpp_linux-64=$version" "intel-opencl-rt=$version" "intel-sycl-rt=$version"
    gxx_linux-64=12 "tbb=2021.13.0=*_0")

# A prefix that has a compiler but is not conda's, such as Intel's own, is used as it is.
if [[ -x $prefix/bin/icpx && (-f $emulator_entry || ! -d $prefix/conda-meta) ]]; then
    exit 0
fi

without_plugins() {
    echo "No SYCL or FPGA plugins: $1" >&2
    exit 0
}

if [[ $(uname -sm) != "Linux x86_64" ]]; then
    without_plugins "DPC++ exists for x86-64 Linux only."
fi
if [[ ! -x $prefix/bin/icpx ]]; then
    installer=$(type -P micromamba || type -P mamba || type -P conda) ||
        without_plugins "put micromamba, mamba or conda on the PATH, then run 'make sycl'."
    echo "Installing DPC++ $version into $prefix (3 GB)"
    "$installer" create --yes --quiet --prefix "$prefix" --override-channels \
        --channel conda-forge "${packages[@]}" ||
        without_plugins "$installer could not install DPC++; run 'make sycl' to try again."
fi

# The emulator is the CPU runtime with another setting. Links would not do: the two must load
# as separate libraries.
emulator=$prefix/lib/intel-ocl-fpga-emu
rm -rf "$emulator"
cp --archive --reflink=auto "$prefix/lib/intel-ocl-cpu" "$emulator"
sed --in-place 's/^CL_CONFIG_DEVICES *=.*/CL_CONFIG_DEVICES = fpga-emu/' "$emulator/cl.cfg"
echo "$emulator/libintelocl.so" >"$emulator_entry"
