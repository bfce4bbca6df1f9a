// One sweep over the tiles of some blocks and variables of the adaptive mesh, in the layout of
// kernels/amr/block.hpp. Tiles and their ghosts stream in while earlier ones are updated. The new
// tiles stream out, with their sums and with the ghosts of the next sweep. A tile is read whole
// before it is written, so the sweep may be in place.
module sweep_engine
  import types_pkg::*;
  import interface_pkg::*;
#(
    parameter int MostOctets = 4096
) (
    input logic clock,
    input logic reset,
    input word_t [23:0] settings,
    input logic launch,
    output logic finished,
    // Reads of the striped memory: tiles, ghosts and jobs.
    output logic [2:0] read_valid,
    input logic [2:0] read_ready,
    output burst_t reads[3],
    input logic [2:0] data_valid,
    input line_t data,
    // Writes to it: tiles, ghosts and sums.
    output logic [2:0] write_valid,
    input logic [2:0] write_pop,
    output burst_t writes[3],
    output logic [2:0] line_valid,
    input logic [2:0] line_pop,
    output line_t lines[3],
    output logic [3:0][7:0] line_words[3],
    input logic writing
);
  localparam int Bits = $clog2(MostOctets) + 1;

  count_t counts[24];  // The low halves of the settings.
  logic [2:0][Bits-1:0] halves, tops, strides, spans, face_quads;
  logic [Bits-1:0] octets;
  logic [2:0] uses, reading, written, launched;
  logic start, clear, running, unused_bits;
  pattern_t patterns[3];

  always_comb for (int k = 0; k < 24; k++) counts[k] = settings[k][31:0];
  always_comb for (int axis = 0; axis < 3; axis++) halves[axis] = Bits'(counts[SweepHalfX+axis]);
  assign unused_bits = ^settings;
  assign {start, clear} = {launched[2], launched[2] || reset};

  // What follows from the settings takes three cycles.
  always_ff @(posedge clock) begin
    launched <= reset ? '0 : {launched[1:0], launch};
    if (launch || launched != 0) begin
      uses <= {<<{counts[SweepAxes][2:0]}};
      written <= counts[SweepOutputs][2:0];
      reading <= {written[1], uses != 0, 1'b1};
      face_quads <= {halves[0] * halves[1], halves[0] * halves[2], halves[1] * halves[2]};
      strides <= {Bits'(1), halves[2], face_quads[0]};
      octets <= halves[0] * face_quads[0];
      spans <= {halves[2] - 1'b1, face_quads[0] - halves[2], octets - face_quads[0]};
      for (int axis = 0; axis < 3; axis++) tops[axis] <= halves[axis] - 1'b1;
    end
  end

  assign patterns[0] = '{counts[SweepFrom], counts[SweepRunOctets], counts[SweepVariables],
                         counts[SweepVariableStride]};
  assign patterns[1] = '{counts[SweepGhosts], counts[SweepGhostBeats], counts[SweepVariables],
                         counts[SweepGhostBeats]};
  assign patterns[2] = '{counts[SweepJobs], counts[SweepJobBeats], counts[SweepVariables], 0};

  logic [2:0] in_valid, in_pop, has_room, writer_busy;
  beat_t in[3], result;
  logic [5:0] ghost_valid, ghost_pop, ghost_ends_face;
  quad_t [5:0] ghosts;
  logic step, result_valid, result_ends_tile, maker_has_room;

  for (genvar k = 0; k < 3; k++) begin : readers
    vector_reader reader (
        .clock, .reset, .start(start && reading[k]), .pattern(patterns[k]),
        .burst_valid(read_valid[k]), .burst_ready(read_ready[k]), .burst(reads[k]),
        .data_valid(data_valid[k]), .data, .valid(in_valid[k]), .pop(in_pop[k]), .out(in[k]));
  end

  ghost_queues #(.MostOctets(MostOctets)) queues (
      .clock, .start(clear), .uses, .face_quads, .in_valid(in_valid[1]), .in_pop(in_pop[1]),
      .in(in[1]), .valid(ghost_valid), .pop(ghost_pop), .ends_face(ghost_ends_face),
      .quads(ghosts));
  stencil_stage #(.MostOctets(MostOctets)) stencil (
      .*, .start(clear), .enable(running), .scale(settings[SweepScale]), .in_valid(in_valid[0]),
      .in_pop(in_pop[0]), .in(in[0]), .has_room(has_room[0] && maker_has_room && has_room[2]),
      .out_valid(result_valid), .out_ends_tile(result_ends_tile), .out(result));
  vector_writer tile_writer (
      .clock, .reset, .start(start && written[0]),
      .pattern('{counts[SweepTo], patterns[0].length, patterns[0].rows, patterns[0].stride}),
      .last_words('1), .has_room(has_room[0]), .push(result_valid && written[0]), .in(result),
      .busy(writer_busy[0]), .burst_valid(write_valid[0]), .burst_pop(write_pop[0]),
      .burst(writes[0]), .line_valid(line_valid[0]), .line_pop(line_pop[0]), .line(lines[0]),
      .line_words(line_words[0]));

  count_t quad_address;
  quad_t quad;
  logic [3:0] quad_words;
  logic quad_valid, quad_ends_face, quad_ends_tile;

  ghost_maker #(.MostOctets(MostOctets)) maker (
      .clock, .start(clear), .enable(running && written[1]), .octets, .tops, .strides, .spans,
      .first_line(counts[SweepNextGhosts]), .lines_of_variable(counts[SweepNextGhostLines]),
      .has_room(maker_has_room), .reserve(step && written[1]), .push(result_valid && written[1]),
      .in(result), .jobs_valid(in_valid[2]), .jobs_pop(in_pop[2]), .jobs(in[2]),
      .out_has_room(has_room[1]), .out_valid(quad_valid), .out_address(quad_address), .out(quad),
      .out_words(quad_words), .out_ends_face(quad_ends_face), .out_ends_tile(quad_ends_tile));
  scatter_writer #(.Words(4)) ghost_writer (
      .clock, .reset, .has_room(has_room[1]), .push(quad_valid), .in_address(quad_address),
      .in(quad), .in_words(quad_words), .in_ends_run(quad_ends_face), .busy(writer_busy[1]),
      .burst_valid(write_valid[1]), .burst_pop(write_pop[1]), .burst(writes[1]),
      .line_valid(line_valid[1]), .line_pop(line_pop[1]), .line(lines[1]),
      .line_words(line_words[1]));

  count_t sum_address, next_variables_sums, blocks_left;
  word_t sum;
  logic sum_valid;

  tile_sums #(.MostOctets(MostOctets)) adders (
      .clock, .start(clear), .enable(running && written[2]), .in_valid(result_valid && written[2]),
      .in_ends_tile(result_ends_tile), .in(result), .out_valid(sum_valid), .out(sum));
  scatter_writer sum_writer (
      .clock, .reset, .has_room(has_room[2]), .push(sum_valid), .in_address(sum_address), .in(sum),
      .in_words(1'b1), .in_ends_run(1'b1), .busy(writer_busy[2]), .burst_valid(write_valid[2]),
      .burst_pop(write_pop[2]), .burst(writes[2]), .line_valid(line_valid[2]),
      .line_pop(line_pop[2]), .line(lines[2]), .line_words(line_words[2]));

  always_ff @(posedge clock)
    if (start || (sum_valid && blocks_left == 1)) begin
      automatic count_t first = start ? counts[SweepSums] : next_variables_sums;

      {sum_address, next_variables_sums} <= {first, first + counts[SweepSumsStride]};
      blocks_left <= counts[SweepBlocks];
    end else if (sum_valid) begin
      sum_address <= sum_address + counts[SweepPieces];
      blocks_left <= blocks_left - 1;
    end

  // The next instruction may read what this one wrote, so it waits for the memory's answer.
  count_t [2:0] tiles_left;  // For each output.
  logic [2:0] ends_tile;
  logic is_done;

  assign ends_tile = {sum_valid, quad_ends_tile, result_ends_tile && written[0]};
  assign is_done = running && tiles_left == 0 && writer_busy == 0 && !writing;
  always_ff @(posedge clock) begin
    for (int k = 0; k < 3; k++)
      if (start) tiles_left[k] <= written[k] ? counts[SweepTiles] : '0;
      else if (ends_tile[k]) tiles_left[k] <= tiles_left[k] - 1;
    running  <= !reset && (start || (running && !is_done));
    finished <= is_done;
  end
endmodule
