// Streams records out of the striped memory. A list of them starts on a beat, and may be repeated.
module record_reader
  import types_pkg::*;
#(
    parameter int Words = 4  // Of a record: 1, 2 or 4.
) (
    input logic clock,
    input logic reset,
    input logic start,
    input count_t first_beat,
    input count_t records,
    input count_t repeats,
    output logic burst_valid,
    input logic burst_ready,
    output burst_t burst,
    input logic data_valid,
    input line_t data,
    output logic valid,
    input logic pop,
    input logic ends_beat,  // What else the beat holds is dropped, as after the last record.
    output word_t [Words-1:0] record,
    output beat_t beat
);
  localparam int Bits = $clog2(8 / Words);

  logic [Bits-1:0] place;

  vector_reader reader (
      .*, .pattern('{first_beat, (records + 2 ** Bits - 1) >> Bits, repeats, 0}),
      .pop(pop && (ends_beat || &place)), .out(beat));

  assign record = beat[Words*place+:Words];
  always_ff @(posedge clock)
    if (start || (pop && ends_beat)) place <= '0;
    else if (pop) place <= place + 1'b1;
endmodule
