// A text field's maxlength counts UTF-16 units, but a game's strings are bounded in bytes of UTF-8.

const encoder = new TextEncoder();

/**
 * limitBytes keeps a field to what fits in a string of that bound. As with maxlength, it is the end of what was
 * just typed or pasted that is turned away.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {number} max
 */
export function limitBytes(field, max) {
  const fit = () => {
    const { value } = field;
    if (encoder.encode(value).length <= max) return;
    const caret = field.selectionEnd ?? value.length;
    const after = cut(value.slice(caret), max);
    const before = cut(value.slice(0, caret), max - encoder.encode(after).length);
    field.value = before + after;
    field.setSelectionRange(before.length, before.length);
  };
  // An edit in the middle of a composition would break it off.
  field.addEventListener('input', (event) => (event instanceof InputEvent && event.isComposing) || fit());
  field.addEventListener('compositionend', fit);
  fit();
}

/**
 * cut returns as many whole graphemes from the start of a text as fit.
 * @param {string} text
 * @param {number} max is in bytes.
 */
function cut(text, max) {
  const { read } = encoder.encodeInto(text, new Uint8Array(max));
  return text.slice(0, new Intl.Segmenter().segment(text).containing(read)?.index);
}
