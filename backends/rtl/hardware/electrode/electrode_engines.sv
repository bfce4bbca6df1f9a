// The engines of the three Ewald sums, by their numbers in lanes_pkg. An instruction starts one and
// does not wait for it, so they run side by side until another instruction joins them.
module electrode_engines
  import types_pkg::*;
  import interface_pkg::*;
#(
    parameter int Bits = 40,
    parameter count_t [2:0] Lanes = {32'd4, 32'd16, 32'd32},
    parameter count_t [2:0] WideLanes = {32'd1, 32'd2, 32'd4}
) (
    input logic clock,
    input logic reset,
    input word_t [23:0] settings,
    input logic launch,
    input logic [3:0] operation,
    input logic [2:0] chosen,  // A bit for each engine.
    output logic finished,
    output logic [8:0] read_valid,
    input logic [8:0] read_ready,
    output burst_t reads[9],
    input logic [8:0] data_valid,
    input line_t data,
    output logic [2:0] write_valid,
    input logic [2:0] write_pop,
    output burst_t writes[3],
    output logic [2:0] line_valid,
    input logic [2:0] line_pop,
    output line_t lines[3],
    output logic [3:0][7:0] line_words[3],
    input logic writing
);
  logic [2:0] busy;
  logic starts, joining, has_joined;

  assign starts = launch && operation == OperationPairs;
  assign has_joined = joining && (busy & chosen) == 0 && !writing;
  always_ff @(posedge clock) begin
    joining  <= !reset && (joining ? !has_joined : launch && operation == OperationJoin);
    finished <= starts || has_joined;
  end

  for (genvar k = 0; k < 3; k++) begin : engines
    pair_engine #(.Kernel(k), .Bits(Bits), .Lanes(Lanes[k]), .WideLanes(WideLanes[k])) engine (
        .clock, .reset, .launch(starts && chosen[k]), .settings, .busy(busy[k]),
        .read_valid(read_valid[3*k+:3]), .read_ready(read_ready[3*k+:3]), .reads(reads[3*k:3*k+2]),
        .data_valid(data_valid[3*k+:3]), .data, .burst_valid(write_valid[k]),
        .burst_pop(write_pop[k]), .burst(writes[k]), .line_valid(line_valid[k]),
        .line_pop(line_pop[k]), .line(lines[k]), .line_words(line_words[k]));
  end
endmodule
