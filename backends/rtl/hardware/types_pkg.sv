// The units in which data moves, and the latencies that the engines are built around.
package types_pkg;
  typedef logic [63:0] word_t;  // A double.
  typedef word_t [7:0] beat_t;  // What an AXI port moves in a cycle.
  typedef beat_t [3:0] line_t;  // A beat from each of the four channels that hold the vectors.
  typedef logic [31:0] count_t;
  typedef word_t [3:0] quad_t;  // The cells at one place in each quarter of a block's face.

  localparam int VectorChannels = 4;
  localparam int AddLatency = 8;
  localparam int MultiplyLatency = 9;

  // Rows of `length` beats. The first starts at beat `first`, and each other `stride` further.
  typedef struct packed {
    count_t first;
    count_t length;
    count_t rows;
    count_t stride;
  } pattern_t;

  // Consecutive beats of one channel, or lines of the four.
  typedef struct packed {
    count_t first;
    logic [7:0] extra;  // How many follow the first, as AXI counts.
  } burst_t;
endpackage
