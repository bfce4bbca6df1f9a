// The sum of a stream of doubles, with the same bits in any order. It is the binned summation of
// Demmel and Nguyen in fixed point. The exponents are divided into bins of 32, and a term's digits
// are cut at the bins' borders. The bin of the largest term and the next two are added exactly, and
// lower ones are dropped, so a term loses less than 2^-64 of the largest. A sum may have 2^27 terms.
// It takes 11 cycles. An infinite term gives a NaN, and subnormals count as zero.
module wide_sum
  import types_pkg::*;
(
    input logic clock,
    input logic clear,
    input logic enable,
    input logic valid,
    input logic last,
    input word_t term,
    output logic done,
    output word_t sum  // It stays until the next is done.
);
  localparam int Carries = 28;
  typedef logic signed [31+Carries:0] bin_t;
  typedef logic [5:0] index_t;

  // By how many bins a number moves down. Three leave nothing of it.
  function automatic logic [1:0] distance(index_t from, index_t to);
    index_t difference = to - from;
    return difference > 3 ? 2'd3 : difference[1:0];
  endfunction

  // Each name ends in the stage that holds it.
  logic [10:1] lasts;
  logic fresh, fresh1, valid1, negative2, negative3, spoilt1, spoilt2, spoilt3, spoilt4;
  word_t term1;
  index_t index, top1, top2, top3, top4;
  logic [1:0] rise2, rise3, drop2;
  logic [2:0][31:0] digits2, digits3;
  bin_t [2:0] bins4, kept;

  assign index = valid ? term[62:57] : '0;
  always_comb
    case (rise3)
      0: kept = bins4;
      1: kept = bins4 >> $bits(bin_t);
      2: kept = bins4 >> 2 * $bits(bin_t);
      default: kept = '0;
    endcase

  always_ff @(posedge clock)
    if (clear) {lasts, done, fresh} <= 1;
    else if (enable) {done, lasts, fresh} <= {lasts, last, last};

  always_ff @(posedge clock)
    if (enable) begin
      {term1, fresh1} <= {term, fresh};
      valid1 <= valid && term[62:52] != 0;
      if (fresh || index > top1) top1 <= index;
      spoilt1 <= (spoilt1 && !fresh) || (valid && &term[62:52]);

      {top2, spoilt2, negative2} <= {top1, spoilt1, term1[63]};
      rise2 <= fresh1 ? 2'd3 : distance(top2, top1);
      drop2 <= valid1 ? distance(term1[62:57], top1) : 2'd3;
      digits2 <= {32'b1, term1[51:0], 12'b0} << term1[56:52];

      {top3, spoilt3, negative3, rise3} <= {top2, spoilt2, negative2, rise2};
      digits3 <= digits2 >> {drop2, 5'b0} ^ {96{negative2}};

      {top4, spoilt4} <= {top3, spoilt3};
      for (int k = 0; k < 3; k++)
        bins4[k] <= kept[k] + {{Carries{negative3}}, digits3[k]} + bin_t'({1'b0, negative3});
    end

  // The rest rounds a finished sum to a double, with ties away from zero.
  logic [6:0] side5, side6;
  logic [7:0] side7;
  logic [31:0] low5;
  logic [63:0] low6;
  bin_t middle5, high5, high6;
  logic [3:0][31:0] size7;
  logic [1:0] empty_words;
  logic [180:0] padded;
  logic [84:0] leading8, leading9;
  logic [6:0] zeros;
  logic [6:0] zeros9;
  logic [52:0] digits10;
  logic signed [12:0] exponent8, exponent9, exponent10;
  logic [1:0] flags8, flags9, flags10;  // Whether it is spoilt, and its sign.
  logic is_zero9, is_zero10;

  assign empty_words = size7[3] != 0 ? 0 : size7[2] != 0 ? 1 : size7[1] != 0 ? 2 : 3;
  assign padded = {size7, 53'b0};
  leading_zeros #(.Width(32)) counter (.in(leading8[84-:32]), .count(zeros));

  always_ff @(posedge clock)
    if (enable) begin
      if (lasts[4]) begin
        {side5, high5, low5} <= {top4, spoilt4, bins4[2], bins4[0][31:0]};
        middle5 <= bins4[1] + {{32{bins4[0][31+Carries]}}, bins4[0][32+:Carries]};
      end
      if (lasts[5]) begin
        {side6, low6} <= {side5, middle5[31:0], low5};
        high6 <= high5 + (middle5 >>> 32);
      end
      if (lasts[6]) begin
        side7 <= {side6, high6 < 0};
        size7 <= {4'b0, ({high6, low6} ^ {124{high6 < 0}}) + 124'(high6 < 0)};
      end
      if (lasts[7]) begin
        flags8 <= side7[1:0];
        leading8 <= padded[{3'd3-3'(empty_words), 5'b0}+:85];
        exponent8 <= {8'(side7[7:2]) + 8'd1 - 8'(empty_words), 5'd31};
      end
      if (lasts[8]) begin
        {flags9, leading9, zeros9, is_zero9} <= {flags8, leading8, zeros, leading8[84-:32] == 0};
        exponent9 <= exponent8;
      end
      if (lasts[9]) begin
        {flags10, is_zero10} <= {flags9, is_zero9};
        digits10 <= 53'((leading9 << zeros9[4:0]) >> 31);
        exponent10 <= exponent9 - 13'(zeros9);
      end
      if (lasts[10]) begin
        sum[63] <= flags10 == 2'b01;
        if (flags10[1] || exponent10 > 2046) sum[62:0] <= {11'h7ff, flags10[1], 51'b0};
        else if (is_zero10 || exponent10 < 1) sum[62:0] <= '0;
        else sum[62:0] <= {exponent10[10:0], digits10[52:1]} + 63'(digits10[0]);
      end
    end
endmodule
