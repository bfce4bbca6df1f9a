// The lanes' units at 64, 40 and 32 bits, and their accumulator.
module unit_bench
  import types_pkg::*;
(
    input logic clock,
    input logic clear,
    input logic enable,
    input logic valid,
    input logic last,
    input word_t a[3][7],  // By width and unit.
    input word_t b[3][2],
    output word_t results[3][8],
    input word_t term,
    output logic sum_done,
    output word_t sum
);
  // The order of the units is that of lane_samples.hpp. The last result is the sine.
  `define PORTS(W, BITS, K) .clock, .enable, .a(a[W][K][BITS-1:0]), .result(results[W][K][BITS-1:0])
  `define UNITS(W, BITS) \
    add_``BITS add``W (`PORTS(W, BITS, 0), .b(b[W][0][BITS-1:0])); \
    multiply_``BITS multiply``W (`PORTS(W, BITS, 1), .b(b[W][1][BITS-1:0])); \
    exp_``BITS exp``W (`PORTS(W, BITS, 2)); \
    erfc_``BITS erfc``W (`PORTS(W, BITS, 3)); \
    scaled_erfc_``BITS scaled_erfc``W (`PORTS(W, BITS, 4)); \
    inverse_root_``BITS inverse_root``W (`PORTS(W, BITS, 5)); \
    phase_``BITS phase``W (.clock, .enable, .a(a[W][6][BITS-1:0]), \
        .cosine(results[W][6][BITS-1:0]), .sine(results[W][7][BITS-1:0]));
  `UNITS(0, 64)
  `UNITS(1, 40)
  `UNITS(2, 32)

  wide_sum accumulator (.*, .done(sum_done));
endmodule
