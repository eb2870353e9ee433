// Every point of the survey: a strip for each component, and a column for each group.
// Cells go on a canvas, for speed. Text and lines are SVG, so that they follow the theme.

function makeOverview(view) {
  const { sheet, data } = view;
  const canvas = html('canvas');
  const plot = svg('svg', {
    tabindex: 0,
    role: 'application',
    'aria-label': `Every ${sheet.key}. The keys act on the chosen one.`
  });
  const node = html('div', { class: 'geonb-overview' }, canvas, plot);
  const [left, right, top, foot, gap] = [58, 10, 18, 66, 20];
  const cells = cellEdges(data);
  const range = extent([...cells.low, ...cells.high], 0, 0.001); // one stray must not set it
  let column = 1;
  let strips = new Map();

  function draw(width, height) {
    const lanes = lanesOf(view);
    const tall = (height - top - foot + gap) / lanes.length - gap;
    const limits = view.colour.span ?? extent(data.columns[view.colour.column], 1e-9, 0.02);
    column = (width - left - right) / sheet.groups.length;
    strips = new Map();
    const parts = lanes.flatMap((lane, row) => {
      const box = {
        x: left,
        y: top + row * (tall + gap),
        width: width - left - right,
        height: tall
      };
      const y = at => scale(range, box.y, box.y + tall)(clamp(at, ...range));
      // A component that lacks the chosen quantity is coloured by the first that it has.
      const holds = ({ column }) =>
        data.all.some(
          point => lane.includes(data.component[point]) && !isNaN(data.columns[column][point])
        );
      const quantity = [view.colour, ...sheet.panels].find(holds) ?? view.colour;
      const span =
        quantity === view.colour
          ? limits
          : (quantity.span ?? extent(data.columns[quantity.column], 1e-9, 0.02));
      const shade = scale(span, 0, sheet.colours.length);
      for (const index of lane)
        strips.set(index, { y, shade, values: data.columns[quantity.column] });
      const ends = span.map(end => short(quantity.log ? 10 ** end : end)).join(' to ');
      const name = lane.map(index => sheet.components[index].label).join(' or ');
      return [
        label(
          left,
          box.y - 5,
          quantity === view.colour ? name : `${quantity.label}, ${ends}`,
          'start'
        ),
        svg('rect', { class: 'geonb-frame', ...box }),
        ...ticks(range, sheet.axis.log, tall / 30).map(([at, text]) =>
          label(left - 4, y(at) + 4, text, 'end')
        ),
        svg('rect', { class: 'geonb-chosen', ...box, x: left + view.group * column, width: column })
      ];
    });
    paint(width, height);
    const longest = Math.max(...sheet.groups.map(name => Math.min(name.length, 16)));
    const every = Math.ceil((7 * longest + 10) / column);
    sheet.groups.forEach((name, index) => {
      const x = left + (index + 0.5) * column;
      if (index % every === 0 && x + 3.5 * longest < width) {
        parts.push(label(x, height - foot + 14, name.slice(0, 16)));
      }
    });
    const title = label(0, 0, sheet.axis.label);
    title.setAttribute('transform', `translate(10 ${(top + height - foot) / 2}) rotate(-90)`);
    filled(plot, { width, height }, []).replaceChildren(
      title,
      ...parts,
      ...key(width, height, limits)
    );
  }

  function paint(width, height) {
    const ratio = window.devicePixelRatio || 1;
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const pen = canvas.getContext('2d');
    const snap = position => Math.round(position * ratio);
    for (let point = 0; point < data.size; point++) {
      const { y, shade, values } = strips.get(data.component[point]) ?? {};
      if (!y) continue;
      const [x0, x1] = [0, 1].map(side => snap(left + (data.group[point] + side) * column));
      const [y0, y1] = [cells.low, cells.high].map(edge => snap(y(edge[point])));
      const colour =
        sheet.colours[Math.floor(clamp(shade(values[point]), 0, sheet.colours.length - 1))];
      pen.fillStyle = view.kept[point] ? (colour ?? '#8a8f98') : '#8a8f9830';
      pen.fillRect(x0, y0, Math.max(1, x1 - x0), Math.max(1, y1 - y0));
      if (view.marked.has(point)) {
        pen.fillStyle = '#ff5fb0';
        pen.fillRect(x0 + (x1 - x0) / 4, y0, Math.max(1, (x1 - x0) / 2), Math.max(1, y1 - y0));
      }
    }
  }

  function key(width, height, limits) {
    const [y, wide] = [height - 34, Math.min(220, width - left - 110)];
    const [x, step] = [scale(limits, left, left + wide), wide / sheet.colours.length];
    return [
      ...sheet.colours.map((fill, n) =>
        svg('rect', { x: left + n * step, y, width: step + 0.5, height: 9, fill })
      ),
      ...ticks(limits, view.colour.log, 4).map(([at, text]) => label(x(at), y + 22, text)),
      svg('rect', {
        x: left + wide + 20,
        y,
        width: 14,
        height: 9,
        fill: '#8a8f9830',
        class: 'geonb-swatch'
      }),
      label(left + wide + 39, y + 9, 'Rejected', 'start')
    ];
  }

  const groupAt = x => Math.floor((x - left) / column);
  const within = ({ x, y, width, height }) =>
    data.all.filter(point => {
      const [place, group] = [strips.get(data.component[point])?.y, data.group[point]];
      const across = group >= groupAt(x) && group <= groupAt(x + width);
      return (
        across && place && place(cells.high[point]) >= y && place(cells.low[point]) <= y + height
      );
    });
  const at = (x, y) => within({ x, y, width: 0, height: 0 })[0];
  draggable(plot, {
    clicked: (x, y) => view.choose(groupAt(x), at(x, y)),
    dragged: (box, event) => view.sweep(within(box), event),
    hovered: (x, y) => view.describe(at(x, y))
  });
  return { node, draw };
}

/** The components shown, by strip. Those that no group holds together share one. */
function lanesOf({ data, shown }) {
  const held = data.curves.map(curves => curves.map(curve => data.component[curve[0]]));
  const apart = (a, b) => !held.some(each => each.includes(a) && each.includes(b));
  const lanes = [];
  for (const index of [...shown.keys()].filter(each => shown[each])) {
    const lane = lanes.find(members => members.every(other => apart(index, other)));
    if (lane) lane.push(index);
    else lanes.push([index]);
  }
  return lanes;
}

/** A cell reaches half-way to its neighbours, but does not bridge a gap in its curve. */
function cellEdges({ size, position, curves }) {
  const [low, high] = [new Float64Array(size), new Float64Array(size)];
  for (const curve of curves.flat()) {
    const steps = curve.slice(1).map((point, n) => position[point] - position[curve[n]]);
    const usual = [...steps].sort((a, b) => a - b)[steps.length >> 1] ?? 0.2;
    const half = step => (step <= 1.9 * usual ? step : usual) / 2;
    curve.forEach((point, n) => {
      low[point] = position[point] - half(steps[n - 1]);
      high[point] = position[point] + half(steps[n]);
    });
  }
  return { low, high };
}
