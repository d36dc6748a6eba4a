// Keys that work anywhere on the page, except where a control has its own use for them.

function connectKeys(explorer) {
  const actions = {
    " ": () => explorer.togglePlaying(),
    n: () => explorer.goTo(explorer.step + 1),
    b: () => explorer.goTo(explorer.step - 1),
    r: () => explorer.goTo(0),
    e: () => explorer.goTo(explorer.run.steps),
    s: () => explorer.toggleScaling(),
    z: () => explorer.toggleCloseUp(),
    f: () => element("fastest").click(),
    "+": () => nudgeRate(explorer, 1),
    "=": () => nudgeRate(explorer, 1),
    "-": () => nudgeRate(explorer, -1),
  };
  document.addEventListener("keydown", (event) => {
    const action = actions[event.key.toLowerCase()];
    const owners = event.key === " " ? "button, [type=checkbox], [type=text]" : "[type=text]";
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.matches(owners)) return;
    event.preventDefault();
    action();
  });
}
