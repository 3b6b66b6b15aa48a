// The one owner of the keys and the focus. Nothing else listens to the keyboard outside a box.

// A letter waits this long to see whether it starts a word; longer if a class's name starts with it.
const [MILLISECONDS_IN_A_WORD, MILLISECONDS_IN_A_NAME] = [220, 400];

// Slower keys that spell the start of a class's name were typing too, and their steps are taken back.
const MILLISECONDS_WHEN_SPELLING = 1200;

let waiting = null;
let spelling = null; // Its text so far, the time of its last key, and how to go back to before it.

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
 * quickly as a word's go to `type(text)`, and not to their own actions. `bookmark()` gives a
 * function that takes back the steps since, if the view can.
 */
export function listen({ actionFor, takesTyping, startsAName, type, bookmark, onchange }) {
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if ((event.metaKey && key !== "z") || event.altKey || event.isComposing || target.closest("dialog") || key === "Shift") return;
    if (isBox(target)) return key === "Escape" && target.blur();
    if ([" ", "Enter"].includes(key) && target.matches("button, a, summary, input")) return;
    const action = actionFor(event);
    const isTyped = key.length === 1 && !event.ctrlKey && !event.metaKey && !event.repeat && takesTyping();
    const isLetter = isTyped && /\p{L}/u.test(key);
    const spelt = isTyped && event.timeStamp - spelling?.time < MILLISECONDS_WHEN_SPELLING && startsAName(spelling.text + key) && spelling;
    const spellsAName = spelt && isLetter && (spelt.text.length > 1 || !action);
    const goesOnWithAWord = waiting && waiting.key !== key && (!event.shiftKey || startsAName(waiting.key + key));
    if (spellsAName || (isLetter && goesOnWithAWord) || (!action && (isLetter || (isTyped && startsAName(key))))) {
      const text = (spellsAName ? spelt.text : (waiting?.key ?? "")) + key;
      clearTimeout(waiting?.timer);
      waiting = spelling = null;
      type(text);
      if (spellsAName) spelt.goBack();
    } else {
      settle();
      const goBack = spelt ? spelt.goBack : isTyped && startsAName(key) && bookmark();
      spelling = goBack ? { text: (spelt?.text ?? "") + key, time: event.timeStamp, goBack } : null;
      if (!action) return;
      if (isLetter && (event.shiftKey ? startsAName(key) : key !== "n")) {
        const run = () => [action(event), onchange()];
        waiting = { key, run, timer: setTimeout(settle, startsAName(key) ? MILLISECONDS_IN_A_NAME : MILLISECONDS_IN_A_WORD) };
      } else action(event);
    }
    event.preventDefault();
    onchange();
  });

  // A control that the mouse has used gives the keys back, so that Enter does not press it again.
  addEventListener("pointerdown", () => [settle(), (spelling = null)], true);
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
