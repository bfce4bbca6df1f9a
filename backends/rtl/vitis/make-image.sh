#!/usr/bin/env bash
# Builds an image with Vivado and Vitis, after 'make rtl'. That takes hours.
# Usage: [IMAGE=NAME] [PLATFORM=NAME] make-image.sh u280|u55c [BUILD] [MEGAHERTZ]
# The solver's image is the default, and becomes BUILD/wavelane.xclbin. Any other becomes
# BUILD/wavelane-NAME.xclbin.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
case ${1:-} in
u280) part=xcu280-fsvh2892-2L-e platform=xilinx_u280_gen3x16_xdma_1_202211_1 ;;
u55c) part=xcu55c-fsvh2892-2L-e platform=xilinx_u55c_gen3x16_xdma_3_202210_1 ;;
*)
    echo "Usage: make-image.sh u280|u55c [BUILD] [MEGAHERTZ]" >&2
    exit 2
    ;;
esac
build=$(realpath --canonicalize-missing "${2:-build}")
generated=$build/backends/rtl/generated
if [[ ! -f $generated/interface_pkg.sv ]]; then
    echo "$generated has no generated sources; run 'make rtl' first." >&2
    exit 2
fi
image=${IMAGE:-solver}
images=$(sed -nE '/ImageCount/d; s/.*localparam int Image(\w+) =.*/\L\1/p' "$generated/interface_pkg.sv")
if ! grep -qxF -- "$image" <<<"$images"; then
    echo "There is no image '$image'; set IMAGE to one of: ${images//$'\n'/ }" >&2
    exit 2
fi
output=$build/wavelane-$image.xclbin
if [[ $image == solver ]]; then
    output=$build/wavelane.xclbin
fi
for tool in vivado v++; do
    if ! command -v $tool >/dev/null; then
        echo "$tool is not on the PATH; source Vitis' settings64.sh." >&2
        exit 2
    fi
done

work=$build/backends/rtl/vitis/$image
mkdir -p "$work"
cd "$work"
vivado -mode batch -source "$here/package.tcl" -tclargs $part "$generated" "$work" "Image${image^}"
v++ --link --target hw --platform "${PLATFORM:-$platform}" --config "$here/link.cfg" \
    --kernel_frequency "${3:-300}" --output "$output" wavelane_kernel.xo
echo "export WAVELANE_XCLBIN=$output"
