// The sum of each tile in a stream of octets, by pairwise summation. Three levels of adders join
// the cells of an octet. Each further level joins two sums that follow each other, so the order
// does not depend on when they come.
module tile_sums
  import types_pkg::*;
#(
    parameter int MostOctets = 4096
) (
    input logic clock,
    input logic start,
    input logic enable,
    input logic in_valid,
    input logic in_ends_tile,
    input beat_t in,
    output logic out_valid,
    output word_t out
);
  localparam int LevelLatency = MultiplyLatency + 1;
  localparam int Levels = $clog2(MostOctets);

  word_t tree[1:15], sums[Levels+1];
  logic [Levels:0] valid, ends_tile;

  for (genvar k = 1; k < 16; k++) begin : nodes
    if (k >= 8) begin : leaf
      assign tree[k] = in[k-8];
    end else begin : branch
      add_level adder (.clock, .enable, .a(tree[2*k]), .b(tree[2*k+1]), .result(tree[k]));
    end
  end
  assign sums[0] = tree[1];
  flag_delay #(.Cycles(3 * LevelLatency)) of_valid (
      .clock, .clear(start), .in(in_valid), .out(valid[0]));
  flag_delay #(.Cycles(3 * LevelLatency)) of_end (
      .clock, .clear(start), .in(in_valid && in_ends_tile), .out(ends_tile[0]));

  for (genvar k = 0; k < Levels; k++) begin : levels
    word_t held;
    logic holds;

    always_ff @(posedge clock)
      if (start) holds <= 1'b0;
      else if (valid[k]) {holds, held} <= {!holds && !ends_tile[k], sums[k]};
    add_level adder (.clock, .enable, .a(holds ? held : '0), .b(sums[k]), .result(sums[k+1]));
    flag_delay #(.Cycles(LevelLatency)) of_valid (
        .clock, .clear(start), .in(valid[k] && (holds || ends_tile[k])), .out(valid[k+1]));
    flag_delay #(.Cycles(LevelLatency)) of_end (
        .clock, .clear(start), .in(ends_tile[k]), .out(ends_tile[k+1]));
  end

  assign out_valid = valid[Levels] && ends_tile[Levels];
  assign out = sums[Levels];
endmodule
