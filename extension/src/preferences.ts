/** The panel's settings (schema/plugin.json). None of them is secret. */

import { PathExt } from "@jupyterlab/coreutils";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { Signal } from "@lumino/signaling";

export const FIGURE_FORMATS = ["PNG", "SVG", "PDF", "EPS"];

export class Preferences {
  readonly changed = new Signal<this, void>(this);
  private chosenFormat: string | null = null;

  constructor(private readonly settings: ISettingRegistry.ISettings) {
    let defaultFormat = this.figureFormat;
    settings.changed.connect(() => {
      const now = settings.composite.figureFormat as string;
      this.chosenFormat = now === defaultFormat ? this.chosenFormat : null;
      defaultFormat = now;
      this.changed.emit();
    });
  }

  /** The default of the settings, unless another has been chosen since the page was loaded. */
  get figureFormat(): string {
    return this.chosenFormat ?? (this.settings.composite.figureFormat as string);
  }

  chooseFormat(format: string): void {
    this.chosenFormat = FIGURE_FORMATS.includes(format) ? format : null;
    this.changed.emit();
  }

  get sessionFolder(): string {
    return PathExt.join(this.settings.composite.sessionFolder as string, ".");
  }

  get pins(): string[] {
    return [...new Set(this.settings.composite.pinnedPrompts as string[])];
  }

  togglePin(prompt: string): Promise<void> {
    const others = this.pins.filter((pin) => pin !== prompt);
    const pins = others.length < this.pins.length ? others : [...others, prompt];
    return this.settings.set("pinnedPrompts", pins);
  }
}
