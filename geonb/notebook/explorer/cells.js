// Cells in rows that follow the ground. Plotly's heat map has only rectangles, so they are drawn
// as one vector image under the traces, and found under the pointer here.

const floats = ({ buffer, byteOffset, byteLength }) =>
  new Float32Array(buffer.slice(byteOffset, byteOffset + byteLength));

/** The index of the interval of rising `edges` that holds `value`, or -1. */
function intervalOf(edges, value) {
  return value <= edges.at(-1) ? edges.slice(0, -1).findLastIndex((edge) => edge <= value) : -1;
}

/** A plotly image. A colour's fourth byte is how much of it is left when mixed with `paper`. */
function cellImage({ edges, levels, ground, sign, colours }, paper, downwards) {
  const heights = [levels[0], levels.at(-1)].flatMap((at) => ground.map((g) => g + sign * at));
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const [left, width, size] = [edges[0], edges.at(-1) - edges[0], 1000];
  const corner = (row, column) => {
    const share = (ground[column] + sign * levels[row] - low) / (high - low);
    const place = [(edges[column] - left) / width, downwards ? share : 1 - share];
    return place.map((value) => +(size * value).toFixed(3));
  };
  const outlines = new Map();
  for (let row = 0, at = 0; row < levels.length - 1; row++) {
    for (let column = 0; column < edges.length - 1; column++, at += 4) {
      const strength = colours.getUint8(at + 3) / 255;
      if (strength) {
        const mixed = paper.map((p, n) =>
          Math.round(p + (colours.getUint8(at + n) - p) * strength),
        );
        const top = [corner(row, column), corner(row, column + 1)];
        const base = [corner(row + 1, column + 1), corner(row + 1, column)];
        const fill = `rgb(${mixed})`;
        outlines.set(fill, `${outlines.get(fill) ?? ''}M${[...top, ...base].join(' ')}z`);
      }
    }
  }
  const paths = [...outlines].map(([fill, outline]) => `<path fill="${fill}" d="${outline}"/>`);
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${size} ${size}" ` +
    `preserveAspectRatio="none" shape-rendering="crispEdges">${paths.join('')}</svg>`;
  return {
    source: `data:image/svg+xml;base64,${btoa(svg)}`,
    ...{ xref: 'x', yref: 'y', x: left, y: downwards ? low : high },
    ...{ sizex: width, sizey: high - low, sizing: 'stretch', layer: 'below' },
  };
}

function groundAt({ edges, ground }, x) {
  const column = intervalOf(edges, Math.min(Math.max(x, edges[0]), edges.at(-1)));
  const share = (x - edges[column]) / (edges[column + 1] - edges[column]);
  return ground[column] + share * (ground[column + 1] - ground[column]);
}

/** Rows of a label and a text about the cell at a point of the plot; none if there is no cell. */
function readout(cells, [x, y], pixel) {
  const level = cells.sign * (y - groundAt(cells, x));
  const [row, column] = [intervalOf(cells.levels, level), intervalOf(cells.edges, x)];
  const index = row * (cells.edges.length - 1) + column;
  if (row < 0 || column < 0 || !cells.colours.getUint8(4 * index + 3)) return [];
  const values = cells.readings.flatMap(({ label, values, names, prefix, suffix, digits }) => {
    const value = floats(values)[index];
    const rounding = digits ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 2 };
    const text = names.length ? names[value] : value.toLocaleString('en', rounding);
    return Number.isFinite(value) && text ? [[label, prefix + text + suffix]] : [];
  });
  const place = [x, level].map((value, n) => {
    const decimals = Math.min(Math.max(Math.ceil(-Math.log10(2 * pixel[n])), 0), 6);
    return [cells.place[n], `${value.toFixed(decimals)} ${cells.unit}`];
  });
  return [...values, ...place];
}
