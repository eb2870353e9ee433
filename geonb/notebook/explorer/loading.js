// plotly.js comes from the kernel, once for a page. So it needs no network, and no notebook
// stores its 5 MB with the state of a widget.

const PLOTLY = Symbol.for('geonb.plotly');

function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** The kernel's answer to a request, which reaches every view and so carries a token. */
function ask(model, action) {
  const token = Math.random();
  return new Promise((resolve) => {
    const hear = (answer, buffers) => {
      if (answer.token === token) {
        model.off('msg:custom', hear);
        resolve({ ...answer, buffers });
      }
    };
    model.on('msg:custom', hear);
    model.send({ action, token });
  });
}

async function loadPlotly(model) {
  if (!globalThis[PLOTLY]) {
    const { buffers } = await ask(model, 'plotly');
    globalThis[PLOTLY] ??= imported(buffers[0]);
  }
  return globalThis[PLOTLY];
}

async function imported(source) {
  // These names catch what the script would otherwise leave on the page for other plots to find.
  const before = 'const module = { exports: {} }, theirs = window.Plotly;\n';
  const after = '\nwindow.Plotly = theirs; export default module.exports;';
  const url = URL.createObjectURL(new Blob([before, source, after], { type: 'text/javascript' }));
  try {
    return (await import(url)).default;
  } finally {
    URL.revokeObjectURL(url);
  }
}
