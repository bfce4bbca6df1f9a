// The sum of a stream of doubles, with the same bits in any order. It is the binned summation of
// Demmel and Nguyen in fixed point. The exponents are divided into bins of 32, and a term's digits
// are cut at the bins' borders. The bin of the largest term and the next two are added exactly,
// and lower ones are dropped, so a term loses less than 2^-64 of the largest. A sum may have 2^27
// terms. It takes 13 cycles. An infinite term gives a NaN, and subnormals count as zero.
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

  typedef struct packed {
    index_t top;  // The bin of the largest term so far.
    logic spoilt;
    logic negative;
  } side_t;

  // Each name ends in the stage that holds it. A shift takes two bits of its count in each stage,
  // which is what one LUT can do.
  logic [12:1] lasts;
  logic fresh, fresh1, valid1;
  side_t side1, side2, side3, side4;
  logic [6:0] state5, state6, state7;  // The top bin, and whether the sum is spoilt.
  logic [62:0] term1;
  index_t index;
  logic [1:0] rise2, rise3, rise4, drop2, drop3;
  logic [2:0] fours2;
  logic [55:0] digits2;
  logic [2:0][31:0] digits3, digits4;
  bin_t [2:0] bins5, kept;

  assign index = valid ? term[62:57] : '0;
  always_comb
    case (rise4)
      0: kept = bins5;
      1: kept = bins5 >> $bits(bin_t);
      2: kept = bins5 >> 2 * $bits(bin_t);
      default: kept = '0;
    endcase

  always_ff @(posedge clock)
    if (clear) {lasts, done, fresh} <= 1;
    else if (enable) {done, lasts, fresh} <= {lasts, last, last};

  always_ff @(posedge clock)
    if (enable) begin
      {side1.negative, term1, fresh1} <= {term, fresh};
      valid1 <= valid && term[62:52] != 0;
      if (fresh || index > side1.top) side1.top <= index;
      side1.spoilt <= (side1.spoilt && !fresh) || (valid && &term[62:52]);

      {side2, fours2} <= {side1, term1[56:54]};
      rise2 <= fresh1 ? 2'd3 : distance(side2.top, side1.top);
      drop2 <= valid1 ? distance(term1[62:57], side1.top) : 2'd3;
      digits2 <= {4'b1, term1[51:0]} << term1[53:52];

      {side3, rise3, drop3} <= {side2, rise2, drop2};
      digits3 <= {28'b0, digits2, 12'b0} << {fours2, 2'b0};

      {side4, rise4} <= {side3, rise3};
      digits4 <= digits3 >> {drop3, 5'b0} ^ {96{side3.negative}};

      state5 <= {side4.top, side4.spoilt};
      for (int k = 0; k < 3; k++)
        bins5[k] <= kept[k] + {{Carries{side4.negative}}, digits4[k]} +
            bin_t'({1'b0, side4.negative});
    end

  // The rest rounds a finished sum to the nearest double. A negative sum is not negated but
  // inverted, with the endless zeros that follow it, so ties go upward.
  typedef struct packed {
    logic spoilt;
    logic negative;
    logic signed [12:0] exponent;
  } outline_t;

  logic [31:0] low6;
  bin_t middle6, high6;
  logic [123:0] total7, total8;
  logic [3:1][31:0] size;
  logic [1:0] empty_words, empty_words8;
  outline_t outline8, outline9, outline10, outline11, outline12;
  logic [180:0] padded;
  logic [84:0] leading9, leading10;
  logic [56:0] leading11;
  logic [52:0] digits12;
  logic [6:0] zeros, zeros10;
  logic [1:0] zeros11;
  logic is_zero10;

  assign size = total7[123-:96] ^ {96{total7[123]}};
  assign empty_words = size[3] != 0 ? 0 : size[2] != 0 ? 1 : size[1] != 0 ? 2 : 3;
  assign padded = {total8, 57'b0};
  leading_zeros #(.Width(32)) counter (
      .in(leading9[84-:32] ^ {32{outline9.negative}}), .count(zeros));

  always_ff @(posedge clock)
    if (enable) begin
      if (lasts[5]) begin
        {state6, high6, low6} <= {state5, bins5[2], bins5[0][31:0]};
        middle6 <= bins5[1] + {{32{bins5[0][31+Carries]}}, bins5[0][32+:Carries]};
      end
      if (lasts[6]) {state7, total7} <= {state6, high6 + (middle6 >>> 32), middle6[31:0], low6};
      if (lasts[7]) begin
        {total8, empty_words8} <= {total7, empty_words};
        outline8 <= {state7[0], total7[123], 8'(state7[6:1]) + 8'd1, 5'd27};
      end
      if (lasts[8]) begin
        outline9 <= outline8;
        outline9.exponent <= outline8.exponent - 13'({empty_words8, 5'b0});
        case (empty_words8)
          0: leading9 <= padded[96+:85];
          1: leading9 <= padded[64+:85];
          2: leading9 <= padded[32+:85];
          default: leading9 <= padded[0+:85];
        endcase
      end
      if (lasts[9]) begin
        {outline10, leading10, zeros10} <= {outline9, leading9, zeros};
        is_zero10 <= leading9[84-:32] == 0 && !outline9.negative;
      end
      if (lasts[10]) begin
        {outline11, zeros11} <= {outline10, zeros10[1:0]};
        outline11.exponent <= is_zero10 ? '0 : outline10.exponent - 13'(zeros10);
        leading11 <= leading10[{2'b0, ~zeros10[4:2], 2'b0}+:57];
      end
      if (lasts[11]) begin
        outline12 <= outline11;
        digits12  <= leading11[{4'b0, ~zeros11}+:53];
      end
      if (lasts[12]) begin
        automatic logic [52:0] digits = digits12 ^ {53{outline12.negative}};
        sum[63] <= outline12.negative && !outline12.spoilt;
        if (outline12.spoilt || outline12.exponent > 2046)
          sum[62:0] <= {11'h7ff, outline12.spoilt, 51'b0};
        else if (outline12.exponent < 1) sum[62:0] <= '0;
        else sum[62:0] <= {outline12.exponent[10:0], digits[52:1]} + 63'(digits[0]);
      end
    end
endmodule
