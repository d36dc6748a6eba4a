// Keys that work anywhere on the page, except where a control has its own use for them.

function connectKeys(explorer) {
  const actions = {
    " ": () => explorer.togglePlaying(),
    n: () => explorer.stepForward(),
    b: () => explorer.goTo(explorer.step - 1),
    r: () => explorer.reset(),
    e: () => explorer.goTo(explorer.run.steps),
    o: () => explorer.startOver(),
    p: () => explorer.toggleSlopeOnly(),
    s: () => explorer.toggleScaling(),
    z: () => explorer.toggleCloseUp(),
    f: () => element("fastest").click(),
    "+": () => nudgeRate(explorer, 1),
    "=": () => nudgeRate(explorer, 1),
    "-": () => nudgeRate(explorer, -1),
  };
  // Space presses a button that Tab has reached, but not one that merely keeps the focus after a click.
  let tabbed = true;
  document.addEventListener("pointerdown", () => (tabbed = false));
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    tabbed ||= key === "Tab";
    const action = actions[key.toLowerCase()];
    const typing = target.matches("[type=text]");
    const pressable = target.matches("button, [type=checkbox]");
    const owned = key === " " ? pressable && tabbed : typing;
    if (element("entry").open) return;
    if (!action || owned || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (key === " " && (typing || pressable)) target.blur(); // a field is read as it is left
    action();
  });
}
