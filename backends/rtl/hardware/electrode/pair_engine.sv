// One of the electrodes' sums over all pairs of a row and a column. Each lane holds a row, and the
// columns stream past all lanes, one a cycle, once for each group of rows. Meanwhile the next group
// is loaded, and the sums of the last are written.
//
// Narrow lanes have a few of 64 bits beside them, for the residuals that refinement needs.
module pair_engine
  import types_pkg::*;
  import interface_pkg::*;
  import lanes_pkg::*;
#(
    parameter int Kernel = ZeroWave,
    parameter int Bits = 40,
    parameter int Lanes = 32,
    parameter int WideLanes = 4  // No more than `Lanes`, and none if those have 64 bits.
) (
    input logic clock,
    input logic reset,
    input logic launch,
    input word_t [23:0] settings,  // They are copied at the launch.
    output logic busy,
    // Reads of the striped memory: rows, columns, and the columns' charges or amplitudes.
    output logic [2:0] read_valid,
    input logic [2:0] read_ready,
    output burst_t reads[3],
    input logic [2:0] data_valid,
    input line_t data,
    // Writes of the sums.
    output logic burst_valid,
    input logic burst_pop,
    output burst_t burst,
    output logic line_valid,
    input logic line_pop,
    output line_t line,
    output logic [3:0][7:0] line_words
);
  localparam int Record = RowWords[Kernel];
  localparam int Scalars = ScalarWords[Kernel];
  localparam int Sums = SumWords[Kernel];
  localparam int AllLanes = Lanes + WideLanes;
  typedef logic [$clog2(Lanes*Sums+2)-1:0] small_t;

  if (WideLanes > Lanes || lane_latency(Kernel, 64) + Lanes * Sums > 290) begin : too_large
    $error("there are more wide lanes than rows, or more sums than the writer's queue allows");
  end

  // The settings. With `amplitudes`, a column has a beat of those in place of a charge.
  word_t [Scalars-1:0] scalars;
  count_t rows_at, columns_at, values_at, rows, columns, groups;
  small_t group_rows, group_sums;
  logic start, wide, amplitudes, all_sums, running, unused_bits;

  assign amplitudes = Kernel == Waves && scalars[0][0];
  assign all_sums = Sums > 1 && !amplitudes;
  assign unused_bits = ^settings;

  always_ff @(posedge clock) begin
    start <= launch && !reset;
    if (launch) begin
      scalars <= settings[PairScalars+:Scalars];
      {rows_at, rows} <= {settings[PairRowsAt][31:0], settings[PairRows][31:0]};
      {columns_at, columns} <= {settings[PairColumnsAt][31:0], settings[PairColumns][31:0]};
      {values_at, groups} <= {settings[PairValuesAt][31:0], settings[PairGroups][31:0]};
      wide <= WideLanes > 0 && settings[PairWide][0];
    end
    if (start) begin
      group_rows <= small_t'(wide ? WideLanes : Lanes);
      group_sums <= small_t'((wide ? WideLanes : Lanes) * (all_sums ? Sums : 1));
    end
  end

  word_t [Record-1:0] next_row, next_column;
  word_t charge;
  beat_t values;
  beat_t [1:0] unused_beats;
  logic [2:0] in_valid;
  logic load, step, ends_columns, has_room, writer_busy;
  count_t rows_to_load;

  record_reader #(.Words(Record)) row_reader (
      .clock, .reset, .start, .first_beat(rows_at), .records(rows), .repeats(1),
      .burst_valid(read_valid[0]), .burst_ready(read_ready[0]), .burst(reads[0]),
      .data_valid(data_valid[0]), .data, .valid(in_valid[0]), .pop(load),
      .ends_beat(rows_to_load == 1), .record(next_row), .beat(unused_beats[0]));
  record_reader #(.Words(Record)) column_reader (
      .clock, .reset, .start, .first_beat(columns_at), .records(columns), .repeats(groups),
      .burst_valid(read_valid[1]), .burst_ready(read_ready[1]), .burst(reads[1]),
      .data_valid(data_valid[1]), .data, .valid(in_valid[1]), .pop(step),
      .ends_beat(ends_columns), .record(next_column), .beat(unused_beats[1]));
  record_reader #(.Words(1)) value_reader (
      .clock, .reset, .start, .first_beat(values_at), .records(amplitudes ? columns << 3 : columns),
      .repeats(groups), .burst_valid(read_valid[2]), .burst_ready(read_ready[2]), .burst(reads[2]),
      .data_valid(data_valid[2]), .data, .valid(in_valid[2]), .pop(step),
      .ends_beat(ends_columns || amplitudes), .record(charge), .beat(values));

  word_t [Lanes-1:0][Record-1:0] waiting_rows, held_rows;
  word_t [11:0] column;
  count_t columns_left, own_column, own_lane;
  small_t waiting, held, pause;
  logic is_loaded, starts_group, valid, last;

  assign is_loaded = waiting == group_rows || rows_to_load == 0;
  assign load = in_valid[0] && !is_loaded;
  assign ends_columns = columns_left == 1;
  // A group may end only when the sums of the last have been taken from the lanes.
  assign step = &in_valid[2:1] && (!starts_group || is_loaded) &&
      (!ends_columns || (pause == 0 && has_room));

  always_ff @(posedge clock) begin
    {valid, last} <= {step, step && ends_columns};
    if (pause != 0) pause <= pause - 1'b1;
    if (load) begin
      for (int lane = 0; lane < Lanes; lane++)
        if (waiting == small_t'(lane)) waiting_rows[lane] <= next_row;
      waiting <= waiting + 1'b1;
      rows_to_load <= rows_to_load - 1;
    end
    if (step) begin
      column[0+:Record] <= next_column;
      column[Kernel==Waves?3 : Record] <= charge;
      if (Kernel == Waves) column[11:4] <= values;
      own_lane <= starts_group ? -own_column : own_lane + 1;
      starts_group <= ends_columns;
      columns_left <= ends_columns ? columns : columns_left - 1;
      if (ends_columns) pause <= group_sums;
      if (starts_group) begin
        {held_rows, held, waiting} <= {waiting_rows, waiting, small_t'(0)};
        own_column <= own_column + 32'(group_rows);
      end
    end
    if (launch) own_column <= settings[PairOwnColumn][31:0];
    if (start) begin
      {rows_to_load, columns_left, starts_group} <= {rows, columns, 1'b1};
      {waiting, pause} <= '0;
    end
    if (reset) {valid, last} <= '0;
  end

  word_t [AllLanes-1:0][Sums-1:0] sums;
  logic [AllLanes-1:0] done;
  logic unused_lane_bits;

  assign unused_lane_bits = ^{done, column, values, unused_beats};
  for (genvar k = 0; k < AllLanes; k++) begin : lanes
    localparam int Row = k % Lanes;
    logic enable;

    assign enable = running && wide == (k >= Lanes);
    pair_lane #(.Kernel(Kernel), .Bits(k < Lanes ? Bits : 64)) lane (
        .clock, .clear(reset), .enable,
        .valid(valid && held > small_t'(Row) && !(Kernel == ShortRange && own_lane == Row)), .last,
        .scalars, .row(held_rows[Row]), .column(column[ColumnWords[Kernel]-1:0]), .done(done[k]),
        .sums(sums[k]));
  end

  // The sums leave a word a cycle.
  count_t sums_left, address;
  small_t to_take;
  logic [$clog2(AllLanes+1)-1:0] from_lane;
  logic [2:0] from_word;
  logic takes, push, ends_run;
  word_t sum;

  assign takes = to_take != 0 && sums_left != 0;
  always_ff @(posedge clock) begin
    push <= takes;
    if (push) address <= address + 1;
    if (takes) begin
      for (int k = 0; k < AllLanes; k++)
        for (int word = 0; word < Sums; word++)
          if (int'(from_lane) == k && int'(from_word) == word) sum <= sums[k][word];
      ends_run <= to_take == 1 || sums_left == 1;
      {to_take, sums_left} <= {to_take - 1'b1, sums_left - 32'd1};
      from_word <= all_sums ? from_word + 1'b1 : '0;
      if (!all_sums || &from_word) from_lane <= from_lane + 1'b1;
    end
    if (running && (wide ? done[AllLanes-1] : done[0]))
      {to_take, from_lane, from_word} <= {group_sums, $bits(from_lane)'(wide ? Lanes : 0), 3'b0};
    if (sums_left == 0) running <= 1'b0;
    if (launch) address <= settings[PairSumsAt][31:0];
    if (start) {running, to_take, sums_left} <= {1'b1, small_t'(0), all_sums ? rows * Sums : rows};
    if (reset) {running, push, sums_left} <= '0;
  end

  scatter_writer writer (
      .*, .in_address(address), .in(sum), .in_words(1'b1), .in_ends_run(ends_run),
      .busy(writer_busy));
  assign busy = start || running || writer_busy;
endmodule
