"""From chart data to pictures: laid out on a canvas, then rendered by matplotlib as SVG or PNG."""
