// Fields and sliders, which always show the value that is in use.

const TOUCH_SLOP = 10; // pixels that a finger may stray and still be tapping

// `accept` acts on the number typed, and says whether it could.
function connectField(id, advice, accept) {
  const field = element(id);
  field.addEventListener("change", () => {
    const text = field.value.trim();
    const value = text ? Number(text.replace("−", "-")) : NaN;
    if (Number.isFinite(value) && accept(value)) return say(`${id}-advice`, "");
    field.value = field.defaultValue;
    say(`${id}-advice`, `${advice} “${text}” was not used.`);
  });
}

// What is being typed stays until the value itself changes.
function showField(id, value) {
  const field = element(id);
  if (field.defaultValue === typed(value)) return;
  field.value = field.defaultValue = typed(value);
  say(`${id}-advice`, "");
}

// A browser moves a slider as soon as a finger lands. That is held back until it taps or moves sideways,
// so that a scroll changes nothing.
function connectSlider(id, act) {
  const slider = element(id);
  const on = (event, listener) => slider.addEventListener(event, listener, { passive: true });
  const placeOf = ({ changedTouches: [finger] }) => [finger.clientX, finger.clientY];
  let touch = null;
  on("touchstart", (event) => (touch = { from: placeOf(event), gesture: "tap", value: null }));
  on("touchmove", (event) => {
    if (touch?.gesture !== "tap") return;
    const [across, down] = placeOf(event).map((at, i) => Math.abs(at - touch.from[i]));
    if (Math.max(across, down) > TOUCH_SLOP) touch.gesture = across > down ? "slide" : "scroll";
  });
  on("touchend", () => {
    if (touch && touch.gesture !== "scroll" && touch.value !== null) act(touch.value);
    touch = null;
  });
  on("touchcancel", () => (touch = null));
  on("input", () => {
    if (touch) touch.value = slider.valueAsNumber;
    if (!touch || touch.gesture === "slide") act(slider.valueAsNumber);
    else slider.value = slider.defaultValue;
  });
}

function showSlider(id, value, spoken) {
  element(id).value = element(id).defaultValue = value;
  element(id).setAttribute("aria-valuetext", spoken);
}
