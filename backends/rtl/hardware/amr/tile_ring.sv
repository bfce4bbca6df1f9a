// Holds the tiles that stream in: two of the largest, or more that are smaller. Any octets of the
// oldest can be read, three cycles later. Each read has a copy of the memory to itself.
module tile_ring
  import types_pkg::*;
#(
    parameter int MostOctets = 4096,
    parameter int Reads = 7,
    localparam int Bits = $clog2(MostOctets) + 1
) (
    input logic clock,
    input logic start,
    input logic [Bits-1:0] octets,  // Of a tile.
    // An octet's place is reserved when it is pushed, or earlier.
    output logic has_room,
    input logic reserve,
    input logic push,
    input beat_t in,
    // A reader claims a whole tile, and frees it with its last read or later.
    output logic has_tile,
    input logic claim,
    input logic free,
    input logic [Reads-1:0][Bits-1:0] offsets,
    output beat_t out[Reads]
);
  logic [Bits:0] reserved, filled;
  logic [Bits-1:0] oldest, newest;
  logic write;
  beat_t written;

  assign has_room = !reserved[Bits];
  assign has_tile = filled >= {1'b0, octets};

  always_ff @(posedge clock) begin
    write <= push;
    if (push) written <= in;
    newest <= newest + Bits'(write);
    if (free) oldest <= oldest + octets;
    reserved <= reserved + (Bits + 1)'(reserve) - (free ? {1'b0, octets} : '0);
    filled <= filled + (Bits + 1)'(write) - (claim ? {1'b0, octets} : '0);
    if (start) {reserved, filled, oldest, newest, write} <= '0;
  end

  for (genvar k = 0; k < Reads; k++) begin : copies
    (* ram_style = "ultra" *) beat_t entries[2**Bits];
    logic [Bits-1:0] place;
    beat_t entry;

    always_ff @(posedge clock) begin
      if (write) entries[newest] <= written;
      place  <= oldest + offsets[k];
      entry  <= entries[place];
      out[k] <= entry;
    end
  end
endmodule
