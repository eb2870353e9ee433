// A plotly figure in the page's theme, at the shape that the kernel asks for.

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: 'reset', typesetMath: false };
const DARK_PAPER = [112, 117, 125]; // fading to black would look like the end of a colour map

function themeOf(node) {
  const { color, fontFamily } = getComputedStyle(node);
  const [red, green, blue] = color.match(/[\d.]+/g).map(Number);
  return { ink: color, fontFamily, dark: red + green + blue > 384 };
}

/** The kernel names two colours that only the page knows: "ink", and "veil" over unseen cells. */
function themed(figure, ink, paper) {
  const colours = { ink, veil: `rgba(${paper},0.72)` };
  const swap = (key, value) => (key.endsWith('color') && colours[value]) || value;
  return JSON.parse(JSON.stringify(figure), swap);
}

/** Axes that would be too tall at their aspect are narrowed. A stated height only follows that. */
function fitted({ margin, height, meta: { aspect, tallest } }, width) {
  if (!aspect) return { width, height };
  const room = width - margin.l - margin.r;
  const tall = Math.max(Math.min(room * aspect, tallest), 60);
  const spare = Math.max(room - tall / aspect, 0) / 2;
  const sides = { l: margin.l + spare, r: margin.r + spare };
  return { width, height: height ?? tall + margin.t + margin.b, margin: { ...margin, ...sides } };
}

function scaleNote(plot) {
  const { xaxis, yaxis } = plot._fullLayout;
  const [across, down] = [xaxis, yaxis].map((axis) => Math.abs(axis.p2d(1) - axis.p2d(0)));
  return `Vertical exaggeration ${+(across / down).toPrecision(2)}×`;
}

function legendOf(entries, ink) {
  const isNote = ({ look }) => look === 'words';
  return entries
    .toSorted((a, b) => isNote(a) - isNote(b))
    .map(({ name, colour, look }) => {
      if (isNote({ look })) return make('span', { className: 'geonb-note' }, name);
      const sample = make('i', { className: `geonb-${look}` });
      sample.style.color = colour === 'ink' ? ink : colour;
      return make('span', {}, sample, name);
    });
}

function present(Plotly, model, el) {
  const plot = make('div');
  const frame = make('div', { className: 'geonb-frame', role: 'img', tabIndex: -1 }, plot);
  frame.dataset.lmSuppressShortcuts = 'true';
  const [legend, scale] = [
    make('div', { className: 'geonb-legend' }),
    make('span', { className: 'geonb-note' }),
  ];
  el.replaceChildren(frame, legend);
  let [pointer, image, width, inked, due] = [null, {}, 0, '', false];

  async function draw() {
    due = false;
    const { ink, fontFamily, dark } = themeOf(el);
    const [cells, tool] = [model.get('cells'), model.get('tool')];
    [width, inked] = [el.clientWidth, ink];
    if (!width || !model.get('figure').layout) return;
    const paper = dark ? DARK_PAPER : Array(3).fill(cells.paper ?? 255);
    const { data, layout } = themed(model.get('figure'), ink, paper);
    if (image.cells !== cells || image.dark !== dark) {
      const downwards = layout.yaxis.range[0] > layout.yaxis.range[1];
      image = { cells, dark, all: cells.edges ? [cellImage(cells, paper, downwards)] : [] };
    }
    const font = { color: ink, family: fontFamily, size: 12 };
    const live = { images: image.all, font, dragmode: tool === 'zoom' && 'zoom' };
    await Plotly.react(plot, data, { ...layout, ...fitted(layout, width), ...live }, CONFIG);
    Object.assign(frame, { ariaLabel: layout.meta.name }).dataset.tool = tool;
    const restate = () => (scale.textContent = plot.layout.meta.section ? scaleNote(plot) : '');
    legend.replaceChildren(...legendOf(layout.meta.legend, ink), scale);
    restate();
    if (!pointer) {
      pointer = new Pointer(model, frame, plot);
      plot.on('plotly_relayout', restate);
    }
  }

  function redraw() {
    due ||= requestAnimationFrame(draw);
  }

  const retool = () => pointer?.clear();
  const resizing = new ResizeObserver(() => el.clientWidth !== width && redraw());
  // No event that all front ends share tells of a new theme.
  const watching = setInterval(() => width && themeOf(el).ink !== inked && redraw(), 500);
  resizing.observe(el);
  model.on('change:figure change:cells change:tool', redraw);
  model.on('change:tool', retool);
  redraw();
  return () => {
    resizing.disconnect();
    clearInterval(watching);
    model.off(null, redraw);
    model.off(null, retool);
    Plotly.purge(plot);
  };
}

export default {
  render({ model, el }) {
    el.classList.add('geonb-canvas');
    el.append('This plot is drawn when the kernel is free.');
    const shown = loadPlotly(model).then((Plotly) => present(Plotly, model, el));
    return () => void shown.then((dispose) => dispose());
  },
};
