// Writes the beats of a pattern to the striped memory.
module vector_writer
  import types_pkg::*;
(
    input logic clock,
    input logic reset,
    input logic start,
    input pattern_t pattern,
    input logic [7:0] last_words,  // Which words of a row's last beat are written.
    // Pipelines cannot stop, so this many more beats fit whenever `has_room` is set: 768.
    output logic has_room,
    input logic push,
    input beat_t in,
    output logic busy,
    output logic burst_valid,
    input logic burst_pop,
    output burst_t burst,
    output logic line_valid,
    input logic line_pop,
    output line_t line,
    output logic [3:0][7:0] line_words
);
  beat_t beat;
  logic [10:0] beats;
  count_t address;
  logic beat_valid, ready, step, walking, gathering, unused_ends_line, ends_row;

  fifo #(.Width($bits(beat_t)), .Depth(1024)) beat_queue (
      .clock, .clear(reset), .push, .in, .pop(step), .valid(beat_valid), .out(beat), .count(beats));
  beat_walker walker (
      .clock, .reset, .start, .pattern, .step, .busy(walking), .address,
      .ends_line(unused_ends_line), .ends_row);
  line_writer writer (
      .*, .item(beat), .item_words(ends_row ? last_words : '1), .ends_run(ends_row),
      .busy(gathering));

  assign step = beat_valid && ready;
  assign busy = walking || gathering;
  always_ff @(posedge clock) has_room <= beats < 250;
endmodule
