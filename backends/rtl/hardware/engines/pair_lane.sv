// A lane of an electrode sum, which adds a term in each cycle that is `valid`. It computes in
// floats of `Bits` bits, but its ports are the doubles of driver/lane_layout.hpp. `last` closes the
// sums, with or without a term; they appear with `done`, and stay until the next. The scalars must
// not change while terms are on their way. `clear` forgets all that is unfinished.
module pair_lane
  import types_pkg::*;
  import lanes_pkg::*;
#(
    parameter int Kernel = ZeroWave,
    parameter int Bits = 64
) (
    input logic clock,
    input logic clear,
    input logic enable,
    input logic valid,
    input logic last,
    input word_t [ScalarWords[Kernel]-1:0] scalars,
    input word_t [RowWords[Kernel]-1:0] row,
    input word_t [ColumnWords[Kernel]-1:0] column,
    output logic done,
    output word_t [SumWords[Kernel]-1:0] sums
);
  localparam int Latency = term_latency(Kernel, Bits);

  word_t [SumWords[Kernel]-1:0] terms;
  logic [Latency:1] valids, lasts;
  logic [SumWords[Kernel]-1:0] finished;

  lane_terms #(.Kernel(Kernel), .Bits(Bits)) of_terms (
      .clock, .enable, .words({column, row, scalars}), .terms);

  always_ff @(posedge clock)
    if (clear) {valids, lasts} <= '0;
    else if (enable) {valids, lasts} <= {valids[Latency-1:1], valid, lasts[Latency-1:1], last};

  // The second half of the waves has only the first sum.
  for (genvar k = 0; k < SumWords[Kernel]; k++) begin : each
    wide_sum accumulator (
        .clock, .clear, .enable, .valid(valids[Latency] && (k == 0 || !scalars[0][0])),
        .last(lasts[Latency]), .term(terms[k]), .done(finished[k]), .sum(sums[k]));
  end
  assign done = &finished;
endmodule
