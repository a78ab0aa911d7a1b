// A plain script, so that it runs before the first paint and a dark page never flashes white.
{
  const root = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const preferred = () => (prefersDark.matches ? "dark" : "light");
  const apply = () => (root.dataset.theme = localStorage.getItem("theme") ?? preferred());
  prefersDark.addEventListener("change", apply);
  document.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element && target.closest("#theme"))) return;
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    if (other === preferred()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", other);
    apply();
  });
  apply();
}
