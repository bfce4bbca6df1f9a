// Stands for hardware/engines/pair_lane.sv in the quick simulation, with simulation/lane_model.hpp.
module pair_lane
  import types_pkg::*;
  import lanes_pkg::*;
#(
    parameter int Kernel = ZeroWave,
    parameter int Bits = 64
) (
    input logic clock,
    input logic clear,
    input logic enable,
    input logic valid,
    input logic last,
    input word_t [ScalarWords[Kernel]-1:0] scalars,
    input word_t [RowWords[Kernel]-1:0] row,
    input word_t [ColumnWords[Kernel]-1:0] column,
    output logic done,
    output word_t [SumWords[Kernel]-1:0] sums
);
  localparam int Latency = lane_latency(Kernel, Bits);
  localparam int Places = $clog2(Latency);
  typedef bit [17*64-1:0] words_t;
  typedef bit [8*64-1:0] sums_t;

  import "DPI-C" function chandle wavelane_lane_open(int kernel, int bits);
  import "DPI-C" function void wavelane_lane_add(chandle lane, words_t words);
  import "DPI-C" function void wavelane_lane_close(chandle lane, output sums_t results);
  import "DPI-C" function void wavelane_lane_free(chandle lane);

  chandle model;
  initial model = wavelane_lane_open(Kernel, Bits);
  final wavelane_lane_free(model);

  always_ff @(posedge clock) begin : ring
    static sums_t results[2**Places];
    static logic [Places:0] oldest, waiting;  // Of the results.
    static count_t cycle, due[2**Places];
    if (clear) begin
      wavelane_lane_close(model, results[0]);
      waiting = '0;
      done <= 1'b0;
    end else if (enable) begin
      cycle++;
      if (valid) wavelane_lane_add(model, words_t'({column, row, scalars}));
      if (last) begin
        wavelane_lane_close(model, results[Places'(oldest+waiting)]);
        due[Places'(oldest+waiting)] = cycle + count_t'(Latency - 1);
        waiting++;
      end
      done <= 1'b0;
      if (waiting != 0 && due[Places'(oldest)] == cycle) begin
        done <= 1'b1;
        sums <= $bits(sums)'(results[Places'(oldest)]);
        oldest++;
        waiting--;
      end
    end
  end
endmodule
