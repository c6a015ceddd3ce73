// What the page tells the reader.

export function fault(text) {
  const banner = document.querySelector("#fault");
  banner.textContent = text;
  banner.hidden = !text;
}

let fading;
export function notice(text) {
  const box = document.querySelector("#notice");
  box.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => (box.textContent = ""), 2500);
}
