// Makes from each new tile the ghosts that its neighbours need in the next sweep, a quad a cycle.
// The host lists a job for each face that a block shows to another, or to itself at the boundary.
module ghost_maker
  import types_pkg::*;
  import interface_pkg::*;
#(
    parameter int MostOctets = 4096,
    localparam int Bits = $clog2(MostOctets) + 1
) (
    input logic clock,
    input logic start,
    input logic enable,
    input logic [Bits-1:0] octets,
    input logic [2:0][Bits-1:0] tops,
    input logic [2:0][Bits-1:0] strides,
    input logic [2:0][Bits-1:0] spans,
    input count_t first_line,
    input count_t lines_of_variable,
    // The tiles.
    output logic has_room,
    input logic reserve,
    input logic push,
    input beat_t in,
    // The jobs, once for each variable.
    input logic jobs_valid,
    output logic jobs_pop,
    input beat_t jobs,
    // The ghosts.
    input logic out_has_room,
    output logic out_valid,
    output count_t out_address,  // In quads.
    output quad_t out,
    output logic [3:0] out_words,
    output logic out_ends_face,
    output logic out_ends_tile
);
  localparam int RingLatency = 3;
  localparam word_t One = 64'h3ff0_0000_0000_0000;
  typedef logic [Bits-1:0] place_t;
  // As GhostJob in driver/interface.hpp.
  typedef struct packed {
    logic [7:0] ends;  // Bit 0 ends a tile, and bit 1 the list.
    logic [7:0] quarter;
    logic [7:0] reader;
    logic [7:0] face;
    count_t line;
  } job_t;
  // What a quad takes along.
  typedef struct packed {
    count_t address;
    logic [1:0] reader;
    logic [1:0] quarter;
    logic ends_face;
  } label_t;

  // Stage 0 counts through the quads of a job. Index 1 is the face's axis u, and 0 its axis v.
  job_t next;
  label_t label;
  logic [2:0] in_beat, face;
  logic [1:0][Bits-1:0] place, top, stride;
  count_t variable_line, address;
  logic [1:0] reader, quarter;
  logic has_job, job_ends_tile, has_tile, step, ends_job, take, unused_bits;

  assign next = jobs[in_beat];
  assign unused_bits = ^{next.ends[7:2], next.quarter[7:2], next.reader[7:2], next.face[7:3]};
  assign step = enable && has_job && has_tile && out_has_room;
  assign ends_job = reader == ReaderNone || place == top;
  assign take = jobs_valid && (!has_job || (step && ends_job));
  assign jobs_pop = take && (&in_beat || next.ends[1]);
  assign label = '{address, reader, quarter, ends_job};

  always_ff @(posedge clock) begin
    if (step) begin
      address  <= address + 1;
      place[0] <= place[0] == top[0] ? '0 : place[0] + 1'b1;
      if (place[0] == top[0]) place[1] <= place[1] + 1'b1;
      if (ends_job) has_job <= 1'b0;
    end
    if (take) begin
      automatic logic [1:0] u = next.face[2:1] == 0 ? 1 : 0;
      automatic logic [1:0] v = next.face[2:1] == 2 ? 1 : 2;

      {has_job, job_ends_tile, face} <= {1'b1, next.ends[0], next.face[2:0]};
      {reader, quarter} <= {next.reader[1:0], next.quarter[1:0]};
      {top, stride} <= {tops[u], tops[v], strides[u], strides[v]};
      place <= '0;
      address <= (variable_line + next.line) << 3;
      in_beat <= next.ends[1] ? '0 : in_beat + 1'b1;
      if (next.ends[1]) variable_line <= variable_line + lines_of_variable;
    end
    if (start) {has_job, in_beat, variable_line} <= {4'b0, first_line};
  end

  // Stage 1 has the two cells that the quad needs along each axis: the half, and the place in it.
  // Stage 2 has the octet and the octant of each of the four.
  logic [1:0][1:0][Bits-1:0] cell_place;
  logic [1:0][1:0] cell_half;
  logic [1:0][Bits-1:0] cell_stride;
  logic [2:0] cell_face;
  logic [3:0][Bits-1:0] offsets;
  logic [3:0][2:0] octants, fetched_octants;
  logic [1:0] frees;

  always_ff @(posedge clock) begin
    {cell_face, cell_stride} <= {face, stride};
    for (int axis = 0; axis < 2; axis++)
      for (int side = 0; side < 2; side++) begin
        automatic place_t half = top[axis] + 1'b1;
        automatic place_t fine = {place[axis][Bits-2:0], 1'(side)};

        case (reader)
          ReaderFiner: begin
            cell_half[axis][side]  <= quarter[axis];
            cell_place[axis][side] <= (place[axis] + (side != 0 ? half : '0)) >> 1;
          end
          ReaderCoarser: begin
            cell_half[axis][side]  <= fine >= half;
            cell_place[axis][side] <= fine >= half ? fine - half : fine;
          end
          default: {cell_half[axis][side], cell_place[axis][side]} <= {1'(side), place[axis]};
        endcase
      end
    for (int word = 0; word < 4; word++) begin
      automatic logic u = cell_half[1][word/2], v = cell_half[0][word%2], high = cell_face[0];

      offsets[word] <= (high ? spans[cell_face[2:1]] : '0) +
          cell_place[1][word/2] * cell_stride[1] + cell_place[0][word%2] * cell_stride[0];
      octants[word] <= cell_face[2] ? {u, v, high} : cell_face[1] ? {u, high, v} : {high, u, v};
    end
    frees <= start ? '0 : {frees[0], step && ends_job && job_ends_tile};
  end

  beat_t fetched[4];
  quad_t cells;
  word_t [4:0] made;  // The four cells, shared out if the reader is finer, and their sum.
  label_t of_cells, of_made;

  tile_ring #(.MostOctets(MostOctets), .Reads(4)) ring (
      .clock, .start, .octets, .has_room, .reserve, .push, .in, .has_tile,
      .claim(step && ends_job && job_ends_tile), .free(frees[1]), .offsets, .out(fetched));
  delay #(.Width($bits(octants)), .Cycles(RingLatency)) beside_ring (
      .clock, .enable, .in(octants), .out(fetched_octants));
  delay #(.Width($bits(label_t)), .Cycles(2 + RingLatency)) to_cells (
      .clock, .enable, .in(label), .out(of_cells));
  always_comb
    for (int word = 0; word < 4; word++) cells[word] = fetched[word][fetched_octants[word]];

  ghost_lane pipeline (
      .clock, .enable, .scalars(of_cells.reader == ReaderFiner ? CoarseShare : One), .inputs(cells),
      .outputs(made));
  delay #(.Width($bits(label_t)), .Cycles(GhostLatency)) beside_lane (
      .clock, .enable, .in(of_cells), .out(of_made));
  flag_delay #(.Cycles(2 + RingLatency + GhostLatency)) of_valid (
      .clock, .clear(start), .in(step && reader != ReaderNone), .out(out_valid));
  flag_delay #(.Cycles(RingLatency + GhostLatency)) of_end (
      .clock, .clear(start), .in(frees[1]), .out(out_ends_tile));

  // A coarser reader gets each quarter of its face from another block.
  assign out = of_made.reader == ReaderCoarser ? {4{made[4]}} : made[3:0];
  assign out_words = of_made.reader == ReaderCoarser ? 4'b1 << of_made.quarter : '1;
  assign {out_address, out_ends_face} = {of_made.address, of_made.ends_face};
endmodule
