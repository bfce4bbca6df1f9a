// Writes items to the striped memory, in runs that may start anywhere.
module scatter_writer
  import types_pkg::*;
#(
    parameter int Words = 1  // Of an item.
) (
    input logic clock,
    input logic reset,
    // Pipelines cannot stop, so this many more items fit whenever `has_room` is set: 300.
    output logic has_room,
    input logic push,
    input count_t in_address,  // In items.
    input word_t [Words-1:0] in,
    input logic [Words-1:0] in_words,  // Which are written.
    input logic in_ends_run,
    output logic busy,
    output logic burst_valid,
    input logic burst_pop,
    output burst_t burst,
    output logic line_valid,
    input logic line_pop,
    output line_t line,
    output logic [3:0][7:0] line_words
);
  word_t [Words-1:0] item;
  logic [Words-1:0] item_words;
  count_t address;
  logic [9:0] items;
  logic valid, ready, step, ends_run, gathering;

  fifo #(.Width(33 + 65 * Words), .Depth(512)) queue (
      .clock, .clear(reset), .push, .in({in_address, in_ends_run, in_words, in}), .pop(step),
      .valid, .out({address, ends_run, item_words, item}), .count(items));
  line_writer #(.Words(Words)) writer (.*, .busy(gathering));

  assign step = valid && ready;
  assign busy = items != 0 || valid || gathering;
  always_ff @(posedge clock) has_room <= items < 200;
endmodule
