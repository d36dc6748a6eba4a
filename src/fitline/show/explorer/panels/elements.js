// Reading and writing the document. Text goes in only as text, so column names are never taken for markup.

const element = (id) => document.getElementById(id);

// Text that has not changed is left alone, or a screen reader would say it again.
function say(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}
