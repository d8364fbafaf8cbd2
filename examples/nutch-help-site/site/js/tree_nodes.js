var TREE_NODES = [
  ["Welcome", "../welcome.html", "content"],
  ["Getting Started", null, null,
    ["Mounting the station", "../setup/mounting.html", "content"],
    ["Pairing the display", "../setup/pairing.htm", "content"]
  ],
  ["Sensors", null, null,
    ["The rain gauge", "../products/rain-gauge.html", "content"],
    ["The anemometer", "../products/anemometer.html", "content"]
  ],
  ["No signal", "../troubleshooting/no-signal.html", "_top"]
];
