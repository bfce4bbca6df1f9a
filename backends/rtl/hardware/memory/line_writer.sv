// Gathers items with consecutive addresses into lines and bursts for the striped memory.
module line_writer
  import types_pkg::*;
#(
    parameter int Words = 8  // Of an item: 1, 2, 4 or 8.
) (
    input logic clock,
    input logic reset,
    output logic ready,
    input logic step,
    input count_t address,  // In items.
    input word_t [Words-1:0] item,
    input logic [Words-1:0] item_words,  // Which are written.
    input logic ends_run,  // The next item may be anywhere.
    output logic busy,
    // A burst is offered only after all its lines.
    output logic burst_valid,
    input logic burst_pop,
    output burst_t burst,
    output logic line_valid,
    input logic line_pop,
    output line_t line,
    output logic [3:0][7:0] line_words
);
  localparam int Lines = 32;
  localparam int Bits = $clog2(32 / Words);

  word_t [2**Bits-1:0][Words-1:0] gathered;
  logic [2**Bits-1:0][Words-1:0] words;
  logic [5:0] lines, bursts;
  logic [7:0] extra;
  count_t line_number;
  logic line_done, burst_done;

  fifo #(.Width($bits(line_t) + 32), .Depth(Lines)) line_queue (
      .clock, .clear(reset), .push(line_done), .in({words, gathered}), .pop(line_pop),
      .valid(line_valid), .out({line_words, line}), .count(lines));
  fifo #(.Width($bits(burst_t)), .Depth(Lines)) burst_queue (
      .clock, .clear(reset), .push(burst_done), .in({line_number - 32'(extra), extra}),
      .pop(burst_pop), .valid(burst_valid), .out(burst), .count(bursts));

  assign ready = lines < 6'(Lines - 3);
  assign busy = line_done || bursts != 0 || burst_valid || line_valid;

  always_ff @(posedge clock) begin
    line_done <= step && (ends_run || &address[Bits-1:0]);
    // Bursts end on multiples of 16 lines, so none crosses a page of 4 kB.
    burst_done <= step && (ends_run || &address[Bits+3:0]);
    if (line_done) begin
      words <= '0;
      extra <= burst_done ? '0 : extra + 1'b1;
    end
    if (step) begin
      gathered[address[Bits-1:0]] <= item;
      words[address[Bits-1:0]] <= item_words;
      line_number <= address >> Bits;
    end
    if (reset) {line_done, burst_done, words, extra} <= '0;
  end
endmodule
