// Applies the stencil to an octet a cycle. Its neighbours along an axis are an octet too. At the
// edge of the octants, four of them are in the octet at the other edge, and four are ghosts.
module stencil_stage
  import types_pkg::*;
  import interface_pkg::*;
#(
    parameter int MostOctets = 4096,
    localparam int Bits = $clog2(MostOctets) + 1
) (
    input logic clock,
    input logic start,
    input logic enable,
    input logic [2:0] uses,  // By axis.
    input word_t scale,
    input logic [Bits-1:0] octets,
    input logic [2:0][Bits-1:0] tops,  // The last place along each axis.
    input logic [2:0][Bits-1:0] strides,
    input logic [2:0][Bits-1:0] spans,  // From the first place to the last.
    input logic in_valid,
    output logic in_pop,
    input beat_t in,
    input logic [5:0] ghost_valid,
    output logic [5:0] ghost_pop,
    output logic [5:0] ghost_ends_face,
    input quad_t [5:0] ghosts,
    input logic has_room,
    output logic step,  // A result is on its way.
    output logic out_valid,
    output logic out_ends_tile,
    output beat_t out
);
  localparam int RingLatency = 3;
  localparam int Centre = 6;

  logic [2:0][Bits-1:0] place;
  logic [6:0][Bits-1:0] offsets;  // Of the neighbours by face, and of the centre.
  logic [Bits-1:0] octet;
  logic [5:0] at_edge, was_at_edge, wanted;
  logic ring_has_room, has_tile, ends_tile;
  beat_t fetched[7];
  quad_t [5:0] fetched_ghosts;

  assign offsets[Centre] = octet;
  for (genvar axis = 0; axis < 3; axis++) begin : axes
    assign at_edge[2*axis+:2] = {place[axis] == tops[axis], place[axis] == 0};
    assign offsets[2*axis] = at_edge[2*axis] ? octet + spans[axis] : octet - strides[axis];
    assign offsets[2*axis+1] = at_edge[2*axis+1] ? octet - spans[axis] : octet + strides[axis];
    assign wanted[2*axis+:2] = uses[axis] ? at_edge[2*axis+:2] : '0;
    assign ghost_ends_face[2*axis+:2] = {2{at_edge[(2*axis+3)%6] && at_edge[(2*axis+5)%6]}};
  end
  assign ends_tile = at_edge[1] && at_edge[3] && at_edge[5];
  assign step = enable && has_tile && has_room && (wanted & ~ghost_valid) == 0;
  assign ghost_pop = step ? wanted : '0;
  assign in_pop = in_valid && ring_has_room;

  always_ff @(posedge clock)
    if (start) {place, octet} <= '0;
    else if (step) begin
      octet <= ends_tile ? '0 : octet + 1'b1;
      place[2] <= at_edge[5] ? '0 : place[2] + 1'b1;
      if (at_edge[5]) place[1] <= at_edge[3] ? '0 : place[1] + 1'b1;
      if (at_edge[5] && at_edge[3]) place[0] <= at_edge[1] ? '0 : place[0] + 1'b1;
    end

  tile_ring #(.MostOctets(MostOctets), .Reads(7)) ring (
      .clock, .start, .octets, .has_room(ring_has_room), .reserve(in_pop), .push(in_pop), .in,
      .has_tile, .claim(step && ends_tile), .free(step && ends_tile), .offsets, .out(fetched));
  delay #(.Width(6 * ($bits(quad_t) + 1)), .Cycles(RingLatency)) beside_ring (
      .clock, .enable, .in({at_edge, ghosts}), .out({was_at_edge, fetched_ghosts}));

  for (genvar lane = 0; lane < 8; lane++) begin : lanes
    word_t [6:0] cells;

    assign cells[Centre] = fetched[Centre][lane];
    for (genvar face = 0; face < 6; face++) begin : faces
      localparam int Bit = 4 >> face / 2;
      localparam bit IsOuter = ((lane & Bit) != 0) == (face % 2 != 0);
      localparam int Quarter = lane / (2 * Bit) * Bit + lane % Bit;

      assign cells[face] = !uses[face/2] ? '0 : !was_at_edge[face] ? fetched[face][lane] :
          IsOuter ? fetched_ghosts[face][Quarter] : fetched[face][lane^Bit];
    end
    sweep_lane pipeline (.clock, .enable, .scalars(scale), .inputs(cells), .outputs(out[lane]));
  end

  flag_delay #(.Cycles(RingLatency + SweepLatency)) of_valid (
      .clock, .clear(start), .in(step), .out(out_valid));
  flag_delay #(.Cycles(RingLatency + SweepLatency)) of_end (
      .clock, .clear(start), .in(step && ends_tile), .out(out_ends_tile));
endmodule
