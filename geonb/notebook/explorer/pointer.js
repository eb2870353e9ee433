// What the pointer does on a plot. A gesture is drawn here, and sent to the kernel when it ends.

const SVG = 'http://www.w3.org/2000/svg';
const LEAST_DRAG = 6; // pixels
const MARGIN = 20; // pixels round the axes, so that a drag can begin above the ground
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

class Pointer {
  constructor(model, frame, plot) {
    Object.assign(this, { model, frame, plot, points: [], pressed: null });
    this.tip = make('div', { className: 'geonb-tip', role: 'tooltip', hidden: true });
    const sheet = document.createElementNS(SVG, 'svg');
    sheet.classList.add('geonb-gesture');
    this.strokes = ['geonb-rim', 'geonb-stroke'].map((name) => {
      const path = sheet.appendChild(document.createElementNS(SVG, 'path'));
      path.classList.add(name);
      return path;
    });
    frame.append(sheet, this.tip);
    frame.addEventListener('pointerdown', (event) => this.press(event));
    frame.addEventListener('pointermove', (event) => this.move(event));
    frame.addEventListener('pointerup', (event) => this.release(event));
    frame.addEventListener('pointercancel', () => this.clear());
    frame.addEventListener('pointerleave', () => (this.tip.hidden = true));
    frame.addEventListener('keydown', (event) => this.key(event));
  }

  get tool() {
    return this.model.get('tool');
  }

  get axes() {
    return [this.plot._fullLayout.xaxis, this.plot._fullLayout.yaxis];
  }

  /** The size of a pixel along each axis. */
  get pixel() {
    return this.axes.map((axis) => Math.abs(axis.p2d(1) - axis.p2d(0)));
  }

  /** Where an event is, in pixels from the frame's corner, and that place held within the axes. */
  locate(event) {
    const box = this.frame.getBoundingClientRect();
    const at = [event.clientX - box.left, event.clientY - box.top];
    const held = this.axes.map(({ _offset, _length }, n) =>
      Math.min(Math.max(at[n], _offset), _offset + _length),
    );
    return { at: held, inside: apart(at, held) === 0, near: apart(at, held) < MARGIN };
  }

  onAxes(at) {
    return this.axes.map((axis, n) => axis.p2d(at[n] - axis._offset));
  }

  press(event) {
    const { at, near } = this.locate(event);
    if (near && event.button === 0 && !['', 'zoom'].includes(this.tool)) {
      this.frame.setPointerCapture(event.pointerId);
      this.frame.focus({ preventScroll: true });
      this.pressed = [at];
    }
  }

  move(event) {
    const { at, inside } = this.locate(event);
    this.pressed?.push(at);
    if (this.tool === 'line') this.trace([...this.points, at]);
    else if (this.pressed) this.trace(this.region(), true);
    const cells = inside && this.model.get('cells');
    this.tell(cells?.edges ? readout(cells, this.onAxes(at), this.pixel) : [], at);
  }

  region() {
    const [[x0, y0], [x1, y1]] = [this.pressed[0], this.pressed.at(-1)];
    if (this.tool === 'lasso') return this.pressed;
    return this.tool === 'box'
      ? [
          [x0, y0],
          [x1, y0],
          [x1, y1],
          [x0, y1],
        ]
      : [];
  }

  release(event) {
    if (!this.pressed) return;
    const { at, inside } = this.locate(event);
    const dragged = this.pressed.some((each) => apart(each, this.pressed[0]) > LEAST_DRAG);
    if (this.tool !== 'line') {
      if (!dragged && !inside) return this.clear();
      const region = dragged ? this.region() : [];
      this.send(region.length ? 'region' : 'click', region.length ? region : [at]);
    } else if (this.points.length && apart(at, this.points.at(-1)) < LEAST_DRAG) {
      this.send('line', this.points); // the second half of a double click
    } else {
      this.points.push(...(dragged ? [this.pressed[0], at] : [at]));
      this.pressed = null;
      this.trace(this.points);
    }
  }

  key(event) {
    if (!this.points.length && !this.pressed) return;
    if (event.key === 'Enter') this.send('line', this.points);
    else if (event.key === 'Escape') this.clear();
    else if (event.key === 'Backspace') this.trace((this.points = this.points.slice(0, -1)));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  send(action, points) {
    this.model.send({ action, points: points.map((at) => this.onAxes(at)), pixel: this.pixel });
    this.tip.hidden ||= action !== 'click';
    this.clear();
  }

  clear() {
    Object.assign(this, { points: [], pressed: null });
    this.trace([]);
  }

  trace(points, closed = false) {
    const outline = points.length ? `M${points.join('L')}${closed ? 'z' : ''}` : '';
    this.strokes.forEach((path) => path.setAttribute('d', outline));
  }

  tell(rows, [x, y]) {
    const { tip, frame } = this;
    tip.hidden = !rows.length;
    const row = ([label, text]) => [make('span', {}, label), make('b', {}, text)];
    tip.replaceChildren(...rows.flatMap(row));
    const beside = (at, size, room) => (at + 16 + size > room ? at - 16 - size : at + 16);
    tip.style.left = `${beside(x, tip.offsetWidth, frame.clientWidth)}px`;
    tip.style.top = `${Math.max(beside(y, tip.offsetHeight, frame.clientHeight), 0)}px`;
  }
}
