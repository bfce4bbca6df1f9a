// Shares the write channels of the four vector ports among several writers.
module striped_writes
  import types_pkg::*;
#(
    parameter int Writers = 2
) (
    input logic clock,
    input logic reset,
    input logic [Writers-1:0] burst_valid,
    output logic [Writers-1:0] burst_pop,
    input burst_t bursts[Writers],
    input logic [Writers-1:0] line_valid,
    output logic [Writers-1:0] line_pop,
    input line_t lines[Writers],
    input logic [3:0][7:0] line_words[Writers],
    output logic busy,  // Until every burst has been acknowledged.
    // The ports.
    output logic [VectorChannels-1:0] awvalid,
    input logic [VectorChannels-1:0] awready,
    output burst_t burst,
    output logic [VectorChannels-1:0] wvalid,
    input logic [VectorChannels-1:0] wready,
    output logic wlast,
    output line_t wdata,
    output logic [3:0][7:0] words,
    input logic [VectorChannels-1:0] bvalid
);
  logic [$clog2(Writers)-1:0] owner, chosen;
  logic take, send;
  logic [7:0] lines_left;
  logic [VectorChannels-1:0][7:0] unanswered;

  round_robin #(.Requests(Writers)) arbiter (.requests(burst_valid), .last(owner), .chosen);

  always_comb begin
    take = burst_valid != 0 && awvalid == 0 && lines_left == 0;
    for (int k = 0; k < VectorChannels; k++) take &= !unanswered[k][7];
  end
  assign send = lines_left != 0 && line_valid[owner] && (wvalid & ~wready) == 0;
  assign burst_pop = Writers'(take) << chosen;
  assign line_pop = Writers'(send) << owner;
  assign busy = unanswered != 0;

  always_ff @(posedge clock) begin
    awvalid <= take ? '1 : awvalid & ~awready;
    wvalid  <= send ? '1 : wvalid & ~wready;
    if (take) begin
      {burst, owner} <= {bursts[chosen], chosen};
      lines_left <= bursts[chosen].extra + 1'b1;
    end
    if (send) begin
      {wdata, words} <= {lines[owner], line_words[owner]};
      wlast <= lines_left == 1;
      lines_left <= lines_left - 1'b1;
    end
    for (int k = 0; k < VectorChannels; k++)
      unanswered[k] <= unanswered[k] + 8'(take) - 8'(bvalid[k]);
    if (reset) {awvalid, wvalid, lines_left, unanswered, owner} <= '0;
  end
endmodule
