// Every lane at 64, 40 and 32 bits, beside its stand-in.
module lane_bench
  import types_pkg::*;
  import lanes_pkg::*;
(
    input logic clock,
    input logic clear,
    input logic enable,
    input logic valid,
    input logic last,
    input word_t words[3][17],  // By kernel.
    output logic done[3][3],  // By width and kernel.
    output logic quick_done[3][3],
    output word_t sums[3][3][8],
    output word_t quick_sums[3][3][8]
);
  localparam int Widths[3] = '{64, 40, 32};

  for (genvar width = 0; width < 3; width++) begin : widths
    for (genvar kernel = 0; kernel < 3; kernel++) begin : kernels
      localparam int Scalars = ScalarWords[kernel];
      word_t [Scalars-1:0] scalars;
      word_t [RowWords[kernel]-1:0] row;
      word_t [ColumnWords[kernel]-1:0] column;
      word_t [SumWords[kernel]-1:0] exact, quick;

      always_comb begin
        foreach (scalars[k]) scalars[k] = words[kernel][k];
        foreach (row[k]) row[k] = words[kernel][Scalars+k];
        foreach (column[k]) column[k] = words[kernel][Scalars+RowWords[kernel]+k];
      end
      pair_lane #(kernel, Widths[width]) lane (.*, .done(done[width][kernel]), .sums(exact));
      quick_lane #(kernel, Widths[width]) stand_in (
          .*, .done(quick_done[width][kernel]), .sums(quick));
      for (genvar k = 0; k < 8; k++) begin : each
        assign sums[width][kernel][k] = exact[k%SumWords[kernel]];
        assign quick_sums[width][kernel][k] = quick[k%SumWords[kernel]];
      end
    end
  end
endmodule
