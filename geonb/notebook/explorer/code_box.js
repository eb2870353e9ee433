// The code that repeats the last action. geonb's extension for JupyterLab turns it into a cell.

const NO_NOTEBOOK = 'This front end cannot take a cell from a widget. Copy the code into one.';

export default {
  render({ model, el }) {
    const [text, note] = [make('pre'), make('span', { role: 'status', className: 'geonb-note' })];
    const button = (label, onclick) =>
      make('button', { className: 'jupyter-button widget-button', onclick }, label);

    async function insert() {
      // The user's variables may have changed since the code was shown.
      const { code } = await ask(model, 'code');
      const request = { detail: code, bubbles: true, cancelable: true };
      const unheard = el.dispatchEvent(new CustomEvent('geonb:insert-cell', request));
      note.textContent = unheard ? NO_NOTEBOOK : 'Inserted below, and run.';
    }

    async function copy() {
      getSelection().selectAllChildren(text);
      try {
        await navigator.clipboard.writeText(model.get('code'));
        note.textContent = 'Copied.';
      } catch {
        note.textContent = 'The code is selected. Copy it with the keyboard.';
      }
    }

    function follow() {
      text.textContent = model.get('code');
      note.textContent = '';
      el.style.display = model.get('code') ? '' : 'none';
    }

    el.classList.add('geonb-snippet');
    el.append(text, make('div', {}, button('Insert as cell', insert), button('Copy', copy)), note);
    model.on('change:code', follow);
    follow();
    return () => model.off('change:code', follow);
  },
};
