// What the page tells the reader: a fault stays until they act again, and a notice fades.

const banner = document.querySelector("#fault");
const toast = document.querySelector("#notice");
let fading;

export function fault(text) {
  banner.textContent = text;
  banner.hidden = !text;
}

/** A call that was cut short because the reader left the screen is no fault. */
export function report(error) {
  if (error.name !== "AbortError") fault(error.message);
}

/** For work in the background, whose failure must not cover up an unsaved judgement. */
export function reportIfClear(error) {
  if (banner.hidden) report(error);
}

export function notice(text) {
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), Math.max(2500, 60 * text.length));
}
