// Light or dark: the system's choice, until the reader makes one.

export function followTheme(toggle) {
  const system = matchMedia("(prefers-color-scheme: dark)");

  function paint() {
    const dark = localStorage.theme ? localStorage.theme === "dark" : system.matches;
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    toggle.textContent = dark ? "Light" : "Dark";
  }

  system.addEventListener("change", paint);
  toggle.addEventListener("click", () => {
    localStorage.theme = toggle.textContent.toLowerCase();
    paint();
  });
  paint();
}
