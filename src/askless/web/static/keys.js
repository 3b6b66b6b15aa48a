// The one owner of the keys and the focus. Nothing else listens to the keyboard outside a box.

// A letter waits this long to see whether it starts a word; longer if a class's name starts with it.
const [MILLISECONDS_IN_A_WORD, MILLISECONDS_IN_A_NAME] = [220, 400];

let waiting = null;

export const isKeyWaiting = () => waiting !== null;

/** Applies a letter that is waiting, so that steps keep their order. */
function settle() {
  const letter = waiting;
  waiting = null;
  clearTimeout(letter?.timer);
  letter?.run();
}

const isBox = (target) => target.matches("select, textarea, input:not([type=checkbox], [type=color])");

/**
 * `actionFor(event)` gives what a key does, if anything. Where `takesTyping()`, letters that come as
 * quickly as a word's go to `type(text)`, and not to their own actions.
 */
export function listen({ actionFor, takesTyping, startsAName, type, onchange }) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.metaKey || event.altKey || event.isComposing || target.closest("dialog") || key === "Shift") return;
    if (isBox(target)) return key === "Escape" && target.blur();
    if ([" ", "Enter"].includes(key) && target.matches("button, a, summary, input")) return;
    const action = actionFor(event);
    const isLetter = /^\p{L}$/u.test(key) && !event.ctrlKey && !event.repeat && takesTyping();
    const goesOnWithAWord = waiting && waiting.key !== key && (!event.shiftKey || startsAName(waiting.key + key));
    if (isLetter && (goesOnWithAWord || !action)) {
      const text = (waiting?.key ?? "") + key;
      clearTimeout(waiting?.timer);
      waiting = null;
      type(text);
    } else if (isLetter && (event.shiftKey ? startsAName(key) : key !== "n")) {
      settle();
      const run = () => [action(event), onchange()];
      waiting = { key, run, timer: setTimeout(settle, startsAName(key) ? MILLISECONDS_IN_A_NAME : MILLISECONDS_IN_A_WORD) };
    } else {
      settle();
      if (!action) return;
      action(event);
    }
    event.preventDefault();
    onchange();
  });

  // A control that the mouse has used gives the keys back, so that Enter does not press it again.
  addEventListener("pointerdown", settle, true);
  addEventListener("click", (event) => {
    const control = event.target.closest("button, summary, a, input[type=checkbox]");
    if (!control || !event.detail) return;
    control.blur();
    if (event.detail > 1 && control.matches("button:not(.repeats)")) {
      event.stopPropagation(); // The second click would land on something that nobody has seen.
      event.preventDefault();
    }
  }, true);
  addEventListener("change", ({ target }) => target.matches("select:not(form *), input[type=color]") && target.blur());
}
