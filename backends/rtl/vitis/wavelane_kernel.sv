// The design under the port names of a Vitis RTL kernel (UG1393), which kernel.xml describes.

// One AXI4 master: 64-bit addresses, beats of 64 bytes, and no IDs.
`define WAVELANE_PORT(n) \
    output wire m_axi_hbm``n``_awvalid, \
    input wire m_axi_hbm``n``_awready, \
    output wire [63:0] m_axi_hbm``n``_awaddr, \
    output wire [7:0] m_axi_hbm``n``_awlen, \
    output wire [2:0] m_axi_hbm``n``_awsize, \
    output wire [1:0] m_axi_hbm``n``_awburst, \
    output wire m_axi_hbm``n``_wvalid, \
    input wire m_axi_hbm``n``_wready, \
    output wire [511:0] m_axi_hbm``n``_wdata, \
    output wire [63:0] m_axi_hbm``n``_wstrb, \
    output wire m_axi_hbm``n``_wlast, \
    input wire m_axi_hbm``n``_bvalid, \
    output wire m_axi_hbm``n``_bready, \
    input wire [1:0] m_axi_hbm``n``_bresp, \
    output wire m_axi_hbm``n``_arvalid, \
    input wire m_axi_hbm``n``_arready, \
    output wire [63:0] m_axi_hbm``n``_araddr, \
    output wire [7:0] m_axi_hbm``n``_arlen, \
    output wire [2:0] m_axi_hbm``n``_arsize, \
    output wire [1:0] m_axi_hbm``n``_arburst, \
    input wire m_axi_hbm``n``_rvalid, \
    output wire m_axi_hbm``n``_rready, \
    input wire [511:0] m_axi_hbm``n``_rdata, \
    input wire m_axi_hbm``n``_rlast, \
    input wire [1:0] m_axi_hbm``n``_rresp,

`define WAVELANE_READS(n) \
  assign m_axi_hbm``n``_arvalid = arvalid[n]; \
  assign m_axi_hbm``n``_araddr = araddr[n]; \
  assign m_axi_hbm``n``_arlen = arlen[n]; \
  assign m_axi_hbm``n``_rready = rready[n]; \
  assign arready[n] = m_axi_hbm``n``_arready; \
  assign rvalid[n] = m_axi_hbm``n``_rvalid; \
  assign rdata[n] = m_axi_hbm``n``_rdata; \
  assign rlast[n] = m_axi_hbm``n``_rlast; \
  assign rfailed[n] = m_axi_hbm``n``_rresp != 0; \
  assign {m_axi_hbm``n``_arsize, m_axi_hbm``n``_arburst} = Incrementing; \
  assign {m_axi_hbm``n``_awsize, m_axi_hbm``n``_awburst} = Incrementing; \
  assign m_axi_hbm``n``_bready = 1'b1;

`define WAVELANE_VECTOR_PORT(n) \
  `WAVELANE_READS(n) \
  assign m_axi_hbm``n``_awvalid = awvalid[n]; \
  assign m_axi_hbm``n``_awaddr = awaddr[n]; \
  assign m_axi_hbm``n``_awlen = awlen; \
  assign m_axi_hbm``n``_wvalid = wvalid[n]; \
  assign m_axi_hbm``n``_wdata = wdata[n]; \
  assign m_axi_hbm``n``_wstrb = wstrb[n]; \
  assign m_axi_hbm``n``_wlast = wlast; \
  assign awready[n] = m_axi_hbm``n``_awready; \
  assign wready[n] = m_axi_hbm``n``_wready; \
  assign bvalid[n] = m_axi_hbm``n``_bvalid; \
  assign bfailed[n] = m_axi_hbm``n``_bresp != 0;

`define WAVELANE_MATRIX_PORT(n) \
  `WAVELANE_READS(n) \
  assign {m_axi_hbm``n``_awvalid, m_axi_hbm``n``_awaddr, m_axi_hbm``n``_awlen} = '0; \
  assign {m_axi_hbm``n``_wvalid, m_axi_hbm``n``_wdata} = '0; \
  assign {m_axi_hbm``n``_wstrb, m_axi_hbm``n``_wlast} = '0; \
  wire unused_``n = ^{m_axi_hbm``n``_awready, m_axi_hbm``n``_wready, \
                     m_axi_hbm``n``_bvalid, m_axi_hbm``n``_bresp};

module wavelane_kernel
  import types_pkg::*;
#(
    parameter int Image = interface_pkg::ImageSolver  // package.tcl puts the chosen one here.
) (
    `WAVELANE_PORT(0) `WAVELANE_PORT(1) `WAVELANE_PORT(2) `WAVELANE_PORT(3)
    `WAVELANE_PORT(4) `WAVELANE_PORT(5) `WAVELANE_PORT(6) `WAVELANE_PORT(7)
    `WAVELANE_PORT(8) `WAVELANE_PORT(9) `WAVELANE_PORT(10) `WAVELANE_PORT(11)
    `WAVELANE_PORT(12) `WAVELANE_PORT(13) `WAVELANE_PORT(14) `WAVELANE_PORT(15)
    `WAVELANE_PORT(16) `WAVELANE_PORT(17) `WAVELANE_PORT(18) `WAVELANE_PORT(19)
    input wire s_axi_control_awvalid,
    output wire s_axi_control_awready,
    input wire [11:0] s_axi_control_awaddr,
    input wire s_axi_control_wvalid,
    output wire s_axi_control_wready,
    input wire [31:0] s_axi_control_wdata,
    input wire [3:0] s_axi_control_wstrb,
    output wire s_axi_control_bvalid,
    input wire s_axi_control_bready,
    output wire [1:0] s_axi_control_bresp,
    input wire s_axi_control_arvalid,
    output wire s_axi_control_arready,
    input wire [11:0] s_axi_control_araddr,
    output wire s_axi_control_rvalid,
    input wire s_axi_control_rready,
    output wire [31:0] s_axi_control_rdata,
    output wire [1:0] s_axi_control_rresp,
    input wire ap_clk,
    input wire ap_rst_n
);
  localparam int Ports = 20;
  localparam logic [4:0] Incrementing = {3'd6, 2'b01};  // The size and the kind of all bursts.

  logic [Ports-1:0] arvalid, arready, rvalid, rready, rlast, rfailed;
  word_t araddr[Ports], awaddr[VectorChannels];
  logic [7:0] arlen[Ports], awlen;
  beat_t rdata[Ports], wdata[VectorChannels];
  logic [VectorChannels-1:0] awvalid, awready, wvalid, wready, bvalid, bfailed;
  logic [63:0] wstrb[VectorChannels];
  logic wlast;

  wavelane_core #(.Image(Image)) core (
      .*,
      .clock(ap_clk),
      .reset_n(ap_rst_n),
      .control_awvalid(s_axi_control_awvalid),
      .control_awready(s_axi_control_awready),
      .control_awaddr(s_axi_control_awaddr),
      .control_wvalid(s_axi_control_wvalid),
      .control_wready(s_axi_control_wready),
      .control_wdata(s_axi_control_wdata),
      .control_wstrb(s_axi_control_wstrb),
      .control_bvalid(s_axi_control_bvalid),
      .control_bready(s_axi_control_bready),
      .control_arvalid(s_axi_control_arvalid),
      .control_arready(s_axi_control_arready),
      .control_araddr(s_axi_control_araddr),
      .control_rvalid(s_axi_control_rvalid),
      .control_rready(s_axi_control_rready),
      .control_rdata(s_axi_control_rdata)
  );
  assign {s_axi_control_bresp, s_axi_control_rresp} = '0;

  `WAVELANE_VECTOR_PORT(0) `WAVELANE_VECTOR_PORT(1) `WAVELANE_VECTOR_PORT(2)
  `WAVELANE_VECTOR_PORT(3)
  `WAVELANE_MATRIX_PORT(4) `WAVELANE_MATRIX_PORT(5) `WAVELANE_MATRIX_PORT(6)
  `WAVELANE_MATRIX_PORT(7) `WAVELANE_MATRIX_PORT(8) `WAVELANE_MATRIX_PORT(9)
  `WAVELANE_MATRIX_PORT(10) `WAVELANE_MATRIX_PORT(11) `WAVELANE_MATRIX_PORT(12)
  `WAVELANE_MATRIX_PORT(13) `WAVELANE_MATRIX_PORT(14) `WAVELANE_MATRIX_PORT(15)
  `WAVELANE_MATRIX_PORT(16) `WAVELANE_MATRIX_PORT(17) `WAVELANE_MATRIX_PORT(18)
  `WAVELANE_MATRIX_PORT(19)
endmodule
