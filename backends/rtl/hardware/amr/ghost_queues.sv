// Deals a stream of ghosts out to a queue for each face. The stream has, for each tile, the two
// faces of each axis that the stencil uses. A face is its quads, padded to whole lines.
module ghost_queues
  import types_pkg::*;
#(
    parameter int MostOctets = 4096,
    localparam int Bits = $clog2(MostOctets) + 1
) (
    input logic clock,
    input logic start,
    input logic [2:0] uses,  // By axis.
    input logic [2:0][Bits-1:0] face_quads,
    input logic in_valid,
    output logic in_pop,
    input beat_t in,
    output logic [5:0] valid,
    input logic [5:0] pop,
    input logic [5:0] ends_face,
    output quad_t [5:0] quads
);
  logic [1:0] axis, first_axis, next_axis;
  logic high, is_padding, ends_line;
  logic [Bits:0] taken, quads_in_face;
  logic [5:0] is_full;

  assign first_axis = uses[0] ? 0 : uses[1] ? 1 : 2;
  assign next_axis = axis == 0 && uses[1] ? 1 : axis != 2 && uses[2] ? 2 : first_axis;
  assign quads_in_face = {1'b0, face_quads[axis]};
  assign is_padding = taken >= quads_in_face;
  assign ends_line = &taken[2:1];
  assign in_pop = in_valid && (is_padding || !is_full[{axis, high}]);

  always_ff @(posedge clock) begin
    if (in_pop) begin
      taken <= taken + 2;
      if (ends_line && taken + 2 >= quads_in_face) begin
        {taken, high} <= {$bits(taken)'(0), !high};
        if (high) axis <= next_axis;
      end
    end
    if (start) {taken, high, axis} <= {$bits(taken)'(0), 1'b0, first_axis};
  end

  // A queue holds the largest face, since the faces after it must get in too.
  for (genvar face = 0; face < 6; face++) begin : queues
    quad_t [1:0] pair;
    logic [Bits-2:0] count;
    logic second;

    fifo #(.Width($bits(beat_t)), .Depth(MostOctets / 2)) queue (
        .clock, .clear(start), .push(in_pop && !is_padding && {axis, high} == face), .in,
        .pop(pop[face] && (second || ends_face[face])), .valid(valid[face]), .out(pair), .count);
    assign is_full[face] = count >= $bits(count)'(MostOctets / 2);
    assign quads[face] = pair[second];
    always_ff @(posedge clock)
      if (start) second <= 1'b0;
      else if (pop[face]) second <= !second && !ends_face[face];
  end
endmodule
