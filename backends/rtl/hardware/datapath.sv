// Connects the solver's engines to the streams of the striped memory, as the sequencer's operation
// asks.
module datapath
  import types_pkg::*;
  import interface_pkg::*;
#(
    parameter bit VectorsOnly = 0,  // It then has no sparse product and no heat chain.
    parameter int MatrixChannels = 16,
    parameter int WindowLines = 512,
    parameter int HeatSteps = 8,
    parameter int HeatBeats = 512
) (
    input logic clock,
    input logic reset,
    input word_t [31:0] registers,
    input logic launch,
    input logic waiting,
    input logic [3:0] operation,
    input count_t address,
    input word_t operand,
    output logic finished,
    output word_t answer,
    // Reads of the striped memory: three vectors, the schedule of x, and x.
    output logic [4:0] read_valid,
    input logic [4:0] read_ready,
    output burst_t reads[5],
    input logic [4:0] data_valid,
    input line_t data,
    // Writes to it.
    output logic [1:0] write_valid,
    input logic [1:0] write_pop,
    output burst_t writes[2],
    output logic [1:0] line_valid,
    input logic [1:0] line_pop,
    output line_t lines[2],
    output logic [3:0][7:0] line_words[2],
    input logic writing,
    // The matrix's channels.
    output logic [MatrixChannels-1:0] matrix_valid,
    input logic [MatrixChannels-1:0] matrix_ready,
    output burst_t matrix_bursts[MatrixChannels],
    input logic [MatrixChannels-1:0] matrix_data_valid,
    input beat_t matrix_data[MatrixChannels]
);
  count_t counts[32];  // The low halves of the registers.
  always_comb for (int k = 0; k < 32; k++) counts[k] = registers[k][31:0];

  logic loads, stores, on_vectors, on_heat, multiplies, start, started;
  logic [FlagCount-1:0] flags;
  logic [2:0] reading;
  logic [1:0] written;
  logic [7:0] last_words, written_words;
  pattern_t read_patterns[4], write_patterns[2];
  logic unused_bits;

  assign flags = registers[RegisterFlags][FlagCount-1:0];
  assign last_words = registers[RegisterLastWords][7:0];
  assign unused_bits = ^{registers, address[2:0]};

  // The settings are registered, so the work starts a cycle after the launch.
  always_ff @(posedge clock) begin
    start   <= launch;
    started <= waiting && (started || start);
    if (launch) begin
      automatic logic is_scalar = operation == OperationLoad || operation == OperationStore;
      automatic logic is_heat = operation == OperationHeat;
      automatic pattern_t pattern = '{address >> 6, 1, 1, counts[RegisterStride]};

      loads <= operation == OperationLoad;
      stores <= operation == OperationStore;
      on_vectors <= operation == OperationVector;
      on_heat <= is_heat;
      multiplies <= operation == OperationVector && flags[FlagProduct];
      reading <= is_scalar ? 3'(operation == OperationLoad) : flags[FlagReadsFirst+:3];
      written <= is_scalar ? 2'(operation == OperationStore) : flags[FlagWritesFirst+:2];
      written_words <= is_scalar ? 8'b1 << address[5:3] : is_heat ? '1 : last_words;

      if (is_heat) pattern.rows = counts[RegisterRows];
      if (!is_scalar) pattern.length = counts[RegisterRowBeats];
      for (int k = 0; k < 3; k++) begin
        if (!is_scalar) pattern.first = counts[RegisterFirstInput + 5'(k)];
        read_patterns[k] <= pattern;
      end
      if (is_heat) pattern.length = counts[RegisterWrittenBeats];
      for (int k = 0; k < 2; k++) begin
        if (!is_scalar) pattern.first = counts[RegisterFirstOutput + 5'(k)];
        write_patterns[k] <= pattern;
      end
      read_patterns[3] <= '{counts[RegisterSchedule], (counts[RegisterRuns] + 7) >> 3, 1, 0};
    end else if (!waiting) {loads, stores, on_vectors, on_heat, multiplies} <= '0;
    if (reset) {start, loads, stores, on_vectors, on_heat, multiplies} <= '0;
  end

  logic [3:0] in_valid, in_pop, unit_pop;
  beat_t in[4], unit_out[2], sums, heat_out;
  logic [1:0] has_room, writer_busy;
  logic sums_valid, product_busy, unit_valid, unit_done, heat_pop, heat_valid, schedule_pop, loaded;
  word_t unit_result;

  assign loaded = loads && in_valid[0];
  assign in_pop = {schedule_pop, unit_pop[2:1], unit_pop[0] || heat_pop || loaded};

  for (genvar k = 0; k < 4; k++) begin : readers
    vector_reader reader (
        .clock, .reset, .start(start && (k < 3 ? reading[k%3] : multiplies)),
        .pattern(read_patterns[k]), .burst_valid(read_valid[k]), .burst_ready(read_ready[k]),
        .burst(reads[k]), .data_valid(data_valid[k]), .data, .valid(in_valid[k]), .pop(in_pop[k]),
        .out(in[k]));
  end

  for (genvar k = 0; k < 2; k++) begin : writers
    vector_writer writer (
        .clock, .reset, .start(start && written[k]), .pattern(write_patterns[k]),
        .last_words(written_words), .has_room(has_room[k]),
        .push(written[k] && (unit_valid || heat_valid || (stores && start))),
        .in(k > 0 || on_vectors ? unit_out[k] : on_heat ? heat_out : {8{operand}}),
        .busy(writer_busy[k]), .burst_valid(write_valid[k]), .burst_pop(write_pop[k]),
        .burst(writes[k]), .line_valid(line_valid[k]), .line_pop(line_pop[k]), .line(lines[k]),
        .line_words(line_words[k]));
  end

  vector_unit unit (
      .clock, .reset, .start(start && on_vectors), .enable(on_vectors),
      .formula(registers[RegisterFormula][4:0]), .scalars(registers[RegisterFirstScalar+:2]),
      .beats(counts[RegisterRowBeats]), .last_words, .maximum(flags[FlagMaximum]),
      .present({multiplies, reading}), .in_valid({sums_valid, in_valid[2:0]}), .in_pop(unit_pop),
      .in('{in[0], in[1], in[2], sums}), .has_room(&has_room), .out_valid(unit_valid),
      .out(unit_out), .done(unit_done), .result(unit_result));

  if (VectorsOnly) begin : no_matrices
    logic unused_inputs;

    assign {product_busy, schedule_pop, read_valid[4], matrix_valid, sums_valid, sums} = '0;
    assign {heat_pop, heat_valid, heat_out, reads[4]} = '0;
    assign matrix_bursts = '{default: '0};
    always_comb begin
      unused_inputs = ^{read_ready[4], data_valid[4], matrix_ready, matrix_data_valid, in_valid[3],
                        in[3], unit_pop[3]};
      for (int k = 0; k < MatrixChannels; k++) unused_inputs ^= matrix_data[k][0][0];
    end
  end else begin : matrices
    product_engine #(.Channels(MatrixChannels), .WindowLines(WindowLines)) product (
        .clock, .reset, .start(start && multiplies), .enable(multiplies),
        .matrix_beat(counts[RegisterMatrix]), .steps(counts[RegisterSteps]),
        .x_line(counts[RegisterX]), .runs(counts[RegisterRuns]),
        .lines(registers[RegisterLines][29:0]), .magnitudes(flags[FlagMagnitudes]),
        .busy(product_busy), .schedule_valid(in_valid[3]), .schedule_pop, .schedule(in[3]),
        .x_burst_valid(read_valid[4]), .x_burst_ready(read_ready[4]), .x_burst(reads[4]),
        .x_valid(data_valid[4]), .x_data(data), .burst_valid(matrix_valid),
        .burst_ready(matrix_ready), .bursts(matrix_bursts), .data_valid(matrix_data_valid),
        .data(matrix_data), .valid(sums_valid), .pop(unit_pop[3]), .sums);

    heat_chain #(.Steps(HeatSteps), .MostBeats(HeatBeats)) heat (
        .clock, .reset, .start(start && on_heat), .enable(on_heat),
        .active_steps(registers[RegisterSteps][3:0]), .rate(registers[RegisterFirstScalar]),
        .row_beats(registers[RegisterRowBeats][$clog2(HeatBeats):0]), .rows(counts[RegisterRows]),
        .beats(counts[RegisterBeats]), .last_words, .has_west_halo(flags[FlagWestHalo]),
        .has_east_halo(flags[FlagEastHalo]), .in_valid(in_valid[0]), .in_pop(heat_pop), .in(in[0]),
        .has_room(has_room[0]), .out_valid(heat_valid), .out(heat_out));
  end

  // The next instruction may read what this one wrote, so it waits for the memory's answer.
  always_ff @(posedge clock) begin
    finished <= loaded || (started && !finished && !loads && writer_busy == 0 && !writing &&
        !(on_vectors && !unit_done) && !(multiplies && product_busy));
    answer <= loads ? in[0][address[5:3]] : unit_result;
  end
endmodule
